"""`benchcompare calibrate`."""

from __future__ import annotations

from typing import Any

import click

from benchcompare.cli import options as shared


@shared.command
@click.argument("runs", nargs=-1, required=True)
@shared.output("Calibration")
@shared.threshold
@shared.floor
@shared.part
@shared.reading
def command(runs: tuple[str, ...], format: str, output: tuple[str, ...], **options: Any) -> int:
    """From RUNS of unchanged code: how noisy is this machine, and what can it detect?

    Give at least 3 runs; 20 or more make the rates trustworthy.

    \b
    Examples:
      benchcompare calibrate runs/
      benchcompare calibrate runs.csv --threshold 3% -o noise.json
    """
    from benchcompare.analysis.calibration import calibrate
    from benchcompare.cli.console import showing_progress
    from benchcompare.cli.reports import Reports

    reports = Reports("Calibration", format, output)
    with showing_progress(), reports.guarding_inputs():
        result = calibrate(runs, **shared.given(options))
    reports.publish(result)
    return 0
