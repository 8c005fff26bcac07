"""The terminal report."""

from __future__ import annotations

from shlex import quote

from benchcompare.core.phrases import clipped, counted
from benchcompare.render.answer import facts, headline
from benchcompare.render.escaping import printable
from benchcompare.render.names import Names
from benchcompare.render.sections import TOTALS, Section, breakdowns, filled, label, sections
from benchcompare.render.terminal import WIDTH, Terminal
from benchcompare.reports.comparison import Rerun, Result

_ROWS = {"bad": 30, "warn": 15, "good": 10}
_SMALL_SUITE = 20  # kernels; above this, the unchanged ones are only counted
_GROUPS = 25
_FILTER_LENGTH = 2000


def render(result: Result, colour: bool = False) -> str:
    page = Terminal(colour)
    page.answer(headline(result), result.gate, result.notes)
    with_suite = len(result.suites) > 1
    names = Names((label(row, with_suite) for row in result.kernels), WIDTH - 2)
    for section in sections(result):
        profiled = section.rows[0].share is not None
        if section.key != "unchanged" or profiled or len(result.kernels) <= _SMALL_SUITE:
            _section(page, section, names, with_suite, len(result.kernels) <= _SMALL_SUITE)
    for title, groups in breakdowns(result):
        page.heading(f"By {title}")
        columns = filled(TOTALS, shown := groups[:_GROUPS])
        page.table(
            ["", *(column.title for column in columns)],
            [
                [clipped(g.name or "(none)", WIDTH - 2), *(c.cell(g) for c in columns)]
                for g in shown
            ],
        )
        page.left_out(len(groups) - len(shown))
    page.facts(facts(result))
    if result.rerun:
        _rerun(page, result.rerun)
    page.notes(result.notes)
    return str(page)


def _section(page: Terminal, section: Section, names: Names, with_suite: bool, whole: bool) -> None:
    page.heading(f"{section.title} ({len(section.rows):,})", section.tone)
    rows = section.rows if whole else section.rows[: _ROWS[section.tone]]
    columns = filled(section.columns, rows)
    remarks = [section.remark(row) for row in rows]
    shared = len(rows) > 1 and len(set(remarks)) == 1
    page.table(
        ["", *(column.title for column in columns)],
        [[names(label(row, with_suite)), *(c.cell(row) for c in columns)] for row in rows],
        () if shared else remarks,
    )
    if shared and remarks[0]:
        page.paragraph(f"each: {remarks[0]}", "      ", "dim")
    page.left_out(len(section.rows) - len(rows))


def _rerun(page: Terminal, rerun: Rerun) -> None:
    runs = counted(rerun.more_runs, "more run")
    page.heading(f"Next: rerun {counted(len(rerun.kernels), 'kernel')}, about {runs} a side")
    word = printable(quote(rerun.filter))
    if len(word) > _FILTER_LENGTH or (len(word) > WIDTH - 2 and "'" in rerun.filter):
        page.paragraph("The filter is too long to show: it is rerun.filter in --format json.", "  ")
    elif len(word) <= WIDTH - 2:
        page.line(f"  {word}")
    else:
        # A shell joins these lines back into one word.
        size, body = WIDTH - 3, word[1:-1]
        chunks = [f"'{body[start : start + size]}'" for start in range(0, len(body), size)]
        for index, chunk in enumerate(chunks, 1):
            page.line(chunk + "\\" * (index < len(chunks)))
