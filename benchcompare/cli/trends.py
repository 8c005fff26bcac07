"""`benchcompare trends`."""

from __future__ import annotations

from typing import Any

import click

from benchcompare.cli import options as shared


@shared.command
@click.argument("history", nargs=-1, required=True)
@shared.output("Trends")
@shared.threshold
@shared.floor
@click.option(
    "--fail-on-recent",
    metavar="RUNS",
    type=int,
    help="Exit 1 if a kernel became slower, failing or gone within this many runs, and still is.",
)
@shared.part
@shared.reading
def command(history: tuple[str, ...], format: str, output: tuple[str, ...], **options: Any) -> int:
    """List what is slower today than it has been, and since which commit.

    HISTORY is a store (STORE@BRANCH), a folder of result files, a table with the columns run,
    kernel and ns, or github-action-benchmark's data.js. The HTML page has every kernel's chart.

    \b
    Examples:
      benchcompare trends store -o trends.html
      benchcompare trends nightly/ --filter '^gemm' --fail-on-recent 7
    """
    from benchcompare.analysis.trends import trends
    from benchcompare.cli.console import showing_progress
    from benchcompare.cli.reports import Reports

    reports = Reports("Trends", format, output)
    with showing_progress(), reports.guarding_inputs():
        result = trends(history, **shared.given(options))
    reports.publish(result)
    return 0 if result.gate.passed else 1
