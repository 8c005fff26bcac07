"""`benchcompare measure`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click
from click import option

from benchcompare.cli import options as shared


@click.command(context_settings=shared.HELP)
@option("--base", metavar="CMD", help="The shell command that benchmarks base.")
@option("--head", metavar="CMD", required=True, help="The shell command that benchmarks head.")
@option("--max-rounds", metavar="N", type=int, default=15, help="Stop after this many [15].")
@option("--budget", metavar="TIME", help="Start no new round after this long, such as 10m.")
@option("--timeout", metavar="TIME", help="Fail if one command runs longer than this.")
@option(
    "--results",
    metavar="FILE",
    multiple=True,
    help="The fixed path that the commands write. Twice for base's and head's.",
)
@option("--dir", "folder", default=".benchcompare", help="Where rounds are kept [.benchcompare].")
@option("--restart", is_flag=True, help="Do not resume an interrupted job.")
@shared.output("Result")
@shared.gate
@shared.part
@shared.reading
def command(
    base: str | None,
    head: str,
    max_rounds: int,
    budget: str | None,
    timeout: str | None,
    results: tuple[str, ...],
    folder: str,
    restart: bool,
    format: str,
    output: tuple[str, ...],
    **options: Any,
) -> int:
    """Run both sides once, then rerun only the undecided kernels until each is settled.

    Each command writes its results to $BENCHCOMPARE_OUT. It may run just the kernels that match
    the regex $BENCHCOMPARE_FILTER, which are also listed in the file $BENCHCOMPARE_KERNELS.

    \b
    Examples:
      benchcompare measure --budget 10m \\
        --base 'cd ../main && ./bench "$BENCHCOMPARE_FILTER" > "$BENCHCOMPARE_OUT"' \\
        --head './bench "$BENCHCOMPARE_FILTER" > "$BENCHCOMPARE_OUT"'
      benchcompare measure --results results.json --fail-on backfired \\
        --head 'python drive.py --filter "$BENCHCOMPARE_FILTER"'
    """
    from benchcompare.cli.console import showing_progress
    from benchcompare.cli.reports import Reports
    from benchcompare.core import progress
    from benchcompare.core.config import load_settings
    from benchcompare.core.errors import CommandError, InputError
    from benchcompare.core.inputs import note_read
    from benchcompare.measuring.commands import Commands
    from benchcompare.measuring.rounds import Allowance, Session
    from benchcompare.measuring.workspace import open_workspace
    from benchcompare.sources.context import load_context

    commands = {side: text for side, text in (("base", base), ("head", head)) if text is not None}
    if len(results) > len(commands):
        raise click.UsageError("give --results once, or once for each side.")
    fixed = dict(zip(commands, map(Path, results * 2), strict=False))
    reports, typed = Reports("Result", format, output), shared.given(options)
    allowance, seconds = Allowance.parse(max_rounds, budget and _timed(budget)), _seconds(timeout)
    with reports.guarding_inputs():
        history, context = typed.pop("history", None), load_context(typed.pop("context", ()))
        session = Session(
            load_settings(typed.pop("config"), typed), context, list(commands), history
        )
        for path in fixed.values():
            note_read(path)
    with open_workspace(Path(folder), commands, not restart) as workspace:
        bench = Commands(commands, fixed, workspace, seconds)
        try:
            with showing_progress(plain_lines=True):
                if workspace.resumed:
                    progress.report(f"resuming from {folder}; --restart starts over", lasting=True)
                result = session.run(bench, allowance)
        except CommandError as error:
            resume = f"Finished rounds are in {folder}; run the same command to resume."
            raise CommandError(f"{error}\n{resume}" if bench.latest else str(error)) from None
        except InputError:
            if bench.latest:
                workspace.forget(bench.latest)
            raise
        status = reports.publish_comparison(result)
        workspace.finish()
    return status


def _timed(text: str) -> str:
    """A bare number is seconds."""
    return f"{text}s" if text.replace(".", "", 1).isdecimal() else text


def _seconds(timeout: str | None) -> float | None:
    from benchcompare.core.units import parse_duration

    return None if timeout is None else parse_duration(_timed(timeout), "timeout") / 1e9
