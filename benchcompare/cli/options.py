"""Options that several commands share. Their values are checked in `settings`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click
from click import option

from benchcompare.render import formats_of

F = TypeVar("F", bound=Callable[..., Any])
Decorator = Callable[[F], F]

HELP = {"help_option_names": ["-h", "--help"]}


def _all(*decorators: Decorator[Any]) -> Decorator[Any]:
    def apply(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def output(kind: str) -> Decorator[Any]:
    formats = click.Choice(formats_of(kind), case_sensitive=False)
    return _all(
        option("--format", type=formats, default="text", help="What standard output gets."),
        option(
            "-o",
            "--output",
            metavar="FILE",
            multiple=True,
            help="Also write a report, its format from the extension. Repeatable.",
        ),
    )


threshold = option("--threshold", metavar="PERCENT", help="Smallest change that matters [5%].")
floor = option("--floor", metavar="TIME", help="Smallest change in time that matters, such as 2us.")
implausible = option("--implausible", metavar="FACTOR", help="Distrust a larger speedup [50x].")

gate = _all(
    threshold,
    floor,
    option(
        "--fail-on",
        metavar="RULES",
        multiple=True,
        help="Also fail on: inconclusive, backfired, no_gain.",
    ),
    option(
        "--allow",
        metavar="RULES",
        multiple=True,
        help="Do not fail on: regressed, missing, failed, suspect, implausible, or all.",
    ),
    option("--allow-missing", metavar="PATTERN", multiple=True, help="Kernels that may be gone."),
    option("--rename", metavar="OLD=NEW", multiple=True, help="Match a renamed kernel."),
    option("--min-geomean", metavar="SPEEDUP", type=float, help="Least weighted geomean speedup."),
    option("--max-speedup-drop", metavar="PERCENT", help="Most that a kernel's speedup may fall."),
    option("--max-total", metavar="PERCENT", help="Most that the summed time may rise."),
    option("--require-gain", metavar="PERCENT", help="Pass only if head is this much faster."),
    implausible,
    option("--history", metavar="PATH", multiple=True, help="Earlier runs, to learn noise from."),
    option("--context", metavar="FILE", multiple=True, help="A registry, request or build log."),
    option("--group-by", metavar="FIELD", help="Totals for each tile, dtype, backend, ..."),
)

part = _all(
    option("--suite", metavar="NAME", multiple=True, help="Look at this suite only."),
    option("--filter", metavar="REGEX", help="Look at matching kernels only."),
)

reading = _all(
    option("--metric", metavar="NAME", help="What to compare, such as median, mean or min."),
    option("--baseline", metavar="NAME", help="The backend, column or file to audit against."),
    option("--level", metavar="N", help="The KernelBench level."),
    option("--key", metavar="COLUMNS", multiple=True, help="Any table: what names a kernel."),
    option("--value", metavar="COLUMNS", multiple=True, help="Any table: what was measured."),
    option("--unit", metavar="UNIT", help="Any table: the unit, or a column of units."),
    option("--better", type=click.Choice(["higher", "lower"]), help="If the unit does not say."),
    option("--machine", metavar="NAME", help="The machine's name in a store or history."),
    option("--config", metavar="FILE", help="Settings [the nearest benchcompare.toml]."),
)


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user typed, and the configuration file that applies."""
    from benchcompare.core.config import find_config

    typed = {key: value for key, value in options.items() if value is not None and value != ()}
    return typed if "config" in typed else typed | {"config": find_config(Path.cwd())}
