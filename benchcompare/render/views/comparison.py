"""The report of a comparison or an audit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from shlex import join, quote

from benchcompare.core.phrases import counted
from benchcompare.render.view import Html, Page, Step
from benchcompare.render.views.comparison_summary import facts, findings, headline
from benchcompare.render.views.comparison_tables import tables
from benchcompare.reports.comparison import Result, labeller

_ACCEPTED_AT_ONCE = 12


def page(result: Result, saved: str | None = None, again: Sequence[str] = ()) -> Page:
    """`accept` needs the result: from the file `saved`, or from the command line `again`."""
    label = labeller(result.kernels, briefly=True)
    shown = Page(
        headline=headline(result),
        findings=list(findings(result)),
        notes=result.notes,
        tables=tables(result),
        facts=list(facts(result)),
        steps=list(_steps(result, saved, again)),
        names=[label(row) for row in result.kernels[:: 1 + len(result.kernels) // 2000]],
    )
    return replace(shown, html=lambda: _html(result, shown))


def _steps(result: Result, saved: str | None, again: Sequence[str]) -> Iterator[Step]:
    if rerun := result.rerun:
        runs = counted(rerun.more_runs, "more run") + " a side" * bool(result.base)
        yield Step(
            f"Next: rerun {counted(len(rerun.kernels), 'kernel')}, about {runs}",
            rerun.command or quote(rerun.filter),
        )
    regressed = [row for row in result.kernels if "regressed" in row.fails]
    if not regressed:
        return
    kernels = list(map(labeller(result.kernels, briefly=True), regressed))
    if len(kernels) > _ACCEPTED_AT_ONCE or not all(map(str.isprintable, kernels)):
        kernels = ["*"]
    text = "If the slowdown is intended, accept it"
    source, pipe = saved or "result.json", ""
    if again and not saved:
        source, pipe = "-", f"{join([*again, '--format', 'json'])} | "
    elif not saved:
        text += " (-o result.json writes that file)"
    dashes = ["--"] if any(name.startswith("-") for name in kernels) else []
    yield Step(
        text,
        pipe + join(["benchcompare", "accept", source, "--reason", "Say why", *dashes, *kernels]),
    )


def _html(result: Result, shown: Page) -> Html:
    from benchcompare.render.views.comparison_page import extras

    return extras(result, shown)
