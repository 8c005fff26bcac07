"""`benchcompare rank`."""

from __future__ import annotations

from typing import Any

import click

from benchcompare.cli import options as shared


@shared.command
@click.argument("base")
@click.argument("candidates", metavar="[CANDIDATE]...", nargs=-1)
@shared.output("Ranking")
@shared.threshold
@shared.floor
@shared.implausible
@shared.part
@shared.reading
def command(
    base: str, candidates: tuple[str, ...], format: str, output: tuple[str, ...], **options: Any
) -> int:
    """Say which candidate is best, overall and for each kernel.

    BASE and each CANDIDATE is a file, a folder of runs or a quoted glob. Candidates that noise
    or the threshold cannot tell apart are tied. A file with several backends or commands can be
    ranked by itself, against --baseline or else its first.

    \b
    Examples:
      benchcompare rank base.json tile64.json tile128.json tile256.json
      benchcompare rank tritonbench.csv --baseline aten_matmul
    """
    from benchcompare.analysis.ranking import rank
    from benchcompare.cli.console import showing_progress
    from benchcompare.cli.reports import Reports

    reports = Reports("Ranking", format, output)
    with showing_progress(), reports.guarding_inputs():
        result = rank(base, *candidates, **shared.given(options))
    reports.publish(result)
    return 0
