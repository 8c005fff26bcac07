"""`benchcompare measure`."""

from __future__ import annotations

import shlex
import sys
from pathlib import Path
from typing import Any

import click
from click import option

from benchcompare.cli import options as shared
from benchcompare.cli.benchmark_options import benchmark_options, take_recipe, take_resume

_FORMS = """Use one of these forms:
  benchcompare measure --against main [--build CMD] -- COMMAND...
  benchcompare measure [--base CMD] --head CMD"""


@shared.command
@click.argument("words", metavar="[-- COMMAND...]", nargs=-1)
@option("--against", metavar="REF", help="Compare the working tree with where it left REF.")
@option("--base", metavar="CMD", help="Without --against: the shell line that benchmarks base.")
@option("--head", metavar="CMD", help="Without --against: the shell line that benchmarks head.")
@option("--max-rounds", metavar="N", type=int, default=15, help="Stop after this many [15].")
@benchmark_options
@shared.output("Result")
@shared.gate
@shared.part
@shared.reading
def command(
    words: tuple[str, ...],
    against: str | None,
    base: str | None,
    head: str | None,
    max_rounds: int,
    budget: float | None,
    folder: str,
    format: str,
    output: tuple[str, ...],
    **options: Any,
) -> int:
    """Run both sides once, then rerun only the undecided kernels until each is settled.

    With --against, COMMAND is your usual benchmark command, and runs in a checkout of each side.
    With --base and --head, each line writes its results to $BENCHCOMPARE_OUT, and may run just
    the kernels that match the regex $BENCHCOMPARE_FILTER.

    \b
    Examples:
      benchcompare measure --against main -- pytest benchmarks/
      benchcompare measure --against main --build 'cmake --build build' -- build/bench
      benchcompare measure --results results.json --fail-on backfired \\
        --head 'python drive.py --filter "$BENCHCOMPARE_FILTER"'
    """
    lines = {side: line for side, line in (("base", base), ("head", head)) if line is not None}
    _check_form(words, against, lines, options)
    from benchcompare.cli.console import showing_progress
    from benchcompare.cli.reports import Reports
    from benchcompare.core.config import load_settings
    from benchcompare.core.inputs import note_read
    from benchcompare.measuring import jobs
    from benchcompare.measuring.rounds import Allowance, Session
    from benchcompare.sources.context import load_context

    reports, allowance = Reports("Result", format, output), Allowance.parse(max_rounds, budget)
    place = jobs.Place(Path(folder), take_resume(options), [*map(Path, output)])
    results, timeout = [*map(Path, options["results"])], options["timeout"]
    recipe = take_recipe(words, options) if against else None
    typed = shared.given(options | {"results": None, "timeout": None})
    with reports.guarding_inputs():
        history, context = typed.pop("history", None), load_context(typed.pop("context", ()))
        settings = load_settings(typed.pop("config"), typed)
        session = Session(settings, context, list(lines) or ["base", "head"], history)
        for path in results:
            note_read(path)
    with showing_progress(plain_lines=True):
        if against and recipe:
            result = jobs.measure_against(against, recipe, session, allowance, place)
        else:
            result = jobs.measure_lines(lines, results, timeout, session, allowance, place)
    if result.rerun and result.cost:
        rounds = max(max_rounds, result.cost.rounds + 2 * result.rerun.more_runs)
        result.rerun.command = _line_that_settles(rounds, can_resume=bool(against))
    return reports.publish_comparison(result)


def _check_form(
    words: tuple[str, ...], against: str | None, lines: dict[str, str], options: dict[str, Any]
) -> None:
    needs_checkouts = [f"--{name}" for name in ("build", "harness", "carry") if options[name]]
    if against == "":
        problem = "--against is empty; is a variable unset?"
    elif against:
        problem = (
            f"--against makes both sides itself, so leave out --{min(lines)}." if lines else ""
        )
    elif words or needs_checkouts:
        problem = f"{'a command after --' if words else needs_checkouts[0]} needs --against."
    elif "head" not in lines:
        problem = "--base needs --head." if lines else "nothing to measure."
    else:
        too_many = len(options["results"]) > len(lines)
        problem = "give --results once, or once for each side." if too_many else ""
    if problem:
        raise click.UsageError(f"{problem} {_FORMS}")


def _line_that_settles(rounds: int, can_resume: bool) -> str:
    """This command again, with room to finish. It resumes only where changes would be seen."""
    from benchcompare.harnesses.harness import without_option

    arguments = sys.argv[2:]
    end = arguments.index("--") if "--" in arguments else len(arguments)
    kept = without_option(arguments[:end], "--budget", "--max-rounds")
    kept = [word for word in kept if word not in ("--resume", "--restart")]
    room = ["--max-rounds", str(rounds), *["--resume"] * can_resume]
    return shlex.join(["benchcompare", "measure", *room, *kept, *arguments[end:]])
