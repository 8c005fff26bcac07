"""`benchcompare bisect`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click
from click import option

from benchcompare.cli import options as shared
from benchcompare.cli.benchmark_options import benchmark_options, take_recipe, take_resume


@shared.command
@click.argument("span", metavar="GOOD..BAD")
@click.argument("words", metavar="-- COMMAND...", nargs=-1)
@option("--max-runs", metavar="N", type=int, default=200, help="Stop after this many [200].")
@benchmark_options
@shared.output("Bisection")
@shared.threshold
@shared.floor
@shared.part
@shared.reading
def command(
    span: str,
    words: tuple[str, ...],
    max_runs: int,
    budget: float | None,
    folder: str,
    format: str,
    output: tuple[str, ...],
    **options: Any,
) -> int:
    """Find the commits that made kernels slower.

    COMMAND is your usual benchmark command, and runs in a checkout of each commit that is tried.
    Exit status: 0 every culprit is named or nothing slowed, 1 a range remains, 2 anything else.

    \b
    Examples:
      benchcompare bisect v1.2..HEAD -- pytest benchmarks/
      benchcompare bisect main~40..main --build 'cmake --build build' --filter gemm -- build/bench
    """
    good, dots, bad = span.partition("..")
    if not good or not dots or bad.startswith("."):
        raise click.UsageError(f"give the commits as GOOD..BAD, such as v1.2..HEAD, not {span}.")
    from benchcompare.cli.console import showing_progress
    from benchcompare.cli.reports import Reports
    from benchcompare.core.config import load_settings
    from benchcompare.measuring import jobs
    from benchcompare.measuring.rounds import Allowance

    reports = Reports("Bisection", format, output)
    allowance = Allowance.parse(max_runs, budget, "max-runs")
    place = jobs.Place(Path(folder), take_resume(options), [*map(Path, output)])
    recipe, typed = take_recipe(words, options), shared.given(options)
    settings = load_settings(typed.pop("config"), typed)
    with showing_progress(plain_lines=True):
        result = jobs.bisect_range(good, bad or "HEAD", recipe, settings, allowance, place)
    reports.publish(result)
    return 0 if result.conclusive else 1
