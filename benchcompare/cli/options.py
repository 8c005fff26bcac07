"""Options that several commands share. Their values are checked in `settings`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from benchcompare.render import formats_of

F = TypeVar("F", bound=Callable[..., Any])
Decorator = Callable[[F], F]

HELP = {"help_option_names": ["-h", "--help"]}


class _InSection(click.Option):
    def __init__(self, *names: Any, section: str, **settings: Any) -> None:
        super().__init__(*names, **settings)
        self.section = section


class _Command(click.Command):
    """Its help lists the options under headings, with the command's own first."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = defaultdict(list, Options=[])
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections[getattr(parameter, "section", "Options")].append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records)


command = click.command(cls=_Command, context_settings=HELP)


def _section(title: str) -> Callable[..., Decorator[Any]]:
    def option(name: str, metavar: str | None, help: str, **settings: Any) -> Decorator[Any]:
        names = name.split()
        return click.option(
            *names, cls=_InSection, section=title, metavar=metavar, help=help, **settings
        )

    return option


def _all(*decorators: Decorator[Any]) -> Decorator[Any]:
    def apply(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


_report = _section("Reports")
_change = _section("What counts as a change")
_gate = _section("What fails the gate")
_part = _section("Which kernels")
_input = _section("How files are read")


def output(kind: str) -> Decorator[Any]:
    names = formats_of(kind)
    formats = click.Choice(names, case_sensitive=False)
    return _all(
        _report(
            "--format", "NAME", f"What to print: {', '.join(names)}.", type=formats, default="text"
        ),
        _report(
            "-o --output",
            "FILE",
            "Also write a report, such as report.html. Repeatable.",
            multiple=True,
        ),
    )


threshold = _change("--threshold", "PERCENT", "The smallest change that matters [5%].")
floor = _change("--floor", "TIME", "The smallest change in time that matters, such as 2us.")
implausible = _change("--implausible", "FACTOR", "Distrust a larger speedup than this [50x].")

gate = _all(
    _report("--group-by", "FIELD", "Give totals for each dtype, tile, backend or the like."),
    threshold,
    floor,
    implausible,
    _change(
        "--history", "PATH", "Earlier runs, which show how noisy each kernel is.", multiple=True
    ),
    _gate("--fail-on", "RULES", "Also fail on inconclusive, backfired or no_gain.", multiple=True),
    _gate(
        "--allow",
        "RULES",
        "Do not fail on regressed, missing, failed, suspect, implausible or all.",
        multiple=True,
    ),
    _gate("--allow-missing", "PATTERN", "Kernels that were removed on purpose.", multiple=True),
    _gate("--require-gain", "PERCENT", "Pass only if head is shown to be this much faster."),
    _gate(
        "--min-geomean",
        "SPEEDUP",
        "Fail if the recommendations' geomean speedup is lower.",
        type=float,
    ),
    _gate("--max-speedup-drop", "PERCENT", "Fail if a kernel's speedup falls by more."),
    _gate("--max-total", "PERCENT", "Fail if the summed time rises by more."),
    _part("--rename", "OLD=NEW", "Compare a kernel that was renamed.", multiple=True),
    _input(
        "--context",
        "FILE",
        "A registry, analysis report or build log that describes kernels.",
        multiple=True,
    ),
)

part = _all(
    _part("--suite", "NAME", "Look at this suite only.", multiple=True),
    _part("--filter", "REGEX", "Look at matching kernels only."),
)

reading = _all(
    _part("--machine", "NAME", "Name the machine, or choose one of several."),
    _input("--metric", "NAME", "What to compare, such as median, mean or min."),
    _input("--baseline", "NAME", "The backend, column or file that the others should beat."),
    _input("--level", "N", "The KernelBench level."),
    _input("--key", "COLUMNS", "The columns of a table that tell kernels apart.", multiple=True),
    _input("--value", "COLUMNS", "The columns of a table that were measured.", multiple=True),
    _input("--unit", "UNIT", "Their unit, or a column of units, if the header has none."),
    _input(
        "--better",
        "WAY",
        "higher or lower, if the unit does not say.",
        type=click.Choice(["higher", "lower"]),
    ),
    click.option("--config", metavar="FILE", help="Settings [the nearest benchcompare.toml]."),
)


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user typed, and the configuration file that applies."""
    from benchcompare.core.config import find_config

    typed = {key: value for key, value in options.items() if value is not None and value != ()}
    return typed if "config" in typed else typed | {"config": find_config(Path.cwd())}
