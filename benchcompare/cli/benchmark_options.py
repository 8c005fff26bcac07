"""The options of the two commands that run benchmarks."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click import option

from benchcompare.harnesses import NAMES

if TYPE_CHECKING:
    from benchcompare.measuring.recipe import Recipe


def _clear_checkouts(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        from benchcompare.cli.console import show
        from benchcompare.core.phrases import counted
        from benchcompare.measuring import cache

        show(f"Removed {counted(cache.clear(), 'checkout')} from {cache.cache_folder()}.\n")
        context.exit()


def _duration(_: click.Context, parameter: click.Parameter, text: str | None) -> float | None:
    """In seconds, which is also what a bare number means."""
    from benchcompare.core.units import parse_duration

    if text is None or text.replace(".", "", 1).isdecimal():
        return None if text is None else float(text)
    return parse_duration(text, parameter.name or "") / 1e9


_OPTIONS = (
    option("--build", metavar="CMD", help="A shell line that is run once in each checkout."),
    option(
        "--harness",
        type=click.Choice(NAMES),
        metavar="NAME",
        help=f"If it is not recognised: {', '.join(NAMES)}.",
    ),
    option(
        "--carry",
        metavar="PATH",
        multiple=True,
        help="Copy this from the working tree into each checkout. Repeatable.",
    ),
    option(
        "--results", metavar="FILE", multiple=True, help="The fixed path that the command writes."
    ),
    option(
        "--budget",
        metavar="TIME",
        callback=_duration,
        help="Start no new round after this long, such as 10m.",
    ),
    option(
        "--timeout",
        metavar="TIME",
        callback=_duration,
        help="The longest that one benchmark run may take.",
    ),
    option(
        "--dir", "folder", default=".benchcompare", help="Where rounds are kept [.benchcompare]."
    ),
    option("--resume", is_flag=True, help="Go on from the rounds that are kept."),
    option("--restart", is_flag=True, help="Do not resume an interrupted job."),
    option(
        "--clear-checkouts",
        is_flag=True,
        is_eager=True,
        expose_value=False,
        callback=_clear_checkouts,
        help="Remove the kept checkouts, and exit.",
    ),
)


def benchmark_options(function: Any) -> Any:
    for decorator in reversed(_OPTIONS):
        function = decorator(function)
    return function


def take_recipe(words: tuple[str, ...], options: dict[str, Any]) -> Recipe:
    """Removes from `options` those that say what to do in a checkout."""
    from benchcompare.measuring.recipe import Recipe, words_of

    if not words:
        raise click.UsageError(
            "give the benchmark's command after --, such as: -- pytest benchmarks/"
        )
    results, harness = options.pop("results"), options.pop("harness")
    if len(results) > 1:
        raise click.UsageError("give --results once; it is the same path in each checkout.")
    if results and harness not in (None, "plain"):
        raise click.UsageError(f"--harness {harness} finds its own results; leave out --results.")
    return Recipe(
        words=words_of(words),
        build=options.pop("build"),
        harness=harness,
        carry=options.pop("carry"),
        results=Path(results[0]) if results else None,
        timeout=options.pop("timeout"),
    )


def take_resume(options: dict[str, Any]) -> bool | None:
    """None leaves it to the job: it resumes if it was interrupted, and its code is the same."""
    resume, restart = options.pop("resume"), options.pop("restart")
    if resume and restart:
        raise click.UsageError("give --resume or --restart, not both.")
    return resume if resume or restart else None
