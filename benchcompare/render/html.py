"""The HTML report."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterator
from html import escape
from shlex import quote

from markupsafe import Markup

from benchcompare.render import sections as table
from benchcompare.render.answer import facts, headline
from benchcompare.render.charts import charts
from benchcompare.render.escaping import printable
from benchcompare.render.names import Names
from benchcompare.render.page import page
from benchcompare.reports.comparison import Result, Row

_NAME_BYTES = 1_600_000  # for all the names of the full table, to keep the file small
_SHORTEST_NAME = 100
_FULL_TABLE = (
    table.BASE,
    table.HEAD,
    table.CHANGE,
    table.MARGIN,
    table.SHARE,
    table.VERDICT,
    table.SPEEDUP,
    table.PAYOFF,
)
# What a column sorts by, where its text would sort wrongly.
_SORT_KEYS: dict[str, Callable[[Row], float | None]] = {
    "base": lambda row: row.base,
    "head": lambda row: row.head,
    "change": lambda row: row.ratio,
    "speedup": lambda row: row.speedup,
}


def render(result: Result) -> str:
    sections = table.sections(result)
    flagged = sorted(
        (section for section in sections if section.tone != "good"),
        key=lambda section: section.key not in ("unpaid", "worn"),
    )
    # Flagged kernels lead the full table too.
    listed = (row for section in sections for row in section.rows)
    rows = list({id(row): row for row in (*listed, *result.kernels)}.values())
    anchors = _anchors(result.kernels)
    columns = table.filled(_FULL_TABLE, rows)
    with_suite = len(result.suites) > 1
    names = Names((row.kernel for row in rows), max(_SHORTEST_NAME, _NAME_BYTES // len(rows) // 2))
    return page(
        "report.html.j2",
        "report.js",
        result=result,
        top=headline(result),
        facts=list(facts(result)),
        sections=flagged,
        charts=charts(result, sections),
        breakdowns=table.breakdowns(result),
        totals_columns=table.TOTALS,
        columns=columns,
        with_suite=with_suite,
        full_table=Markup("\n".join(_rows(rows, columns, anchors, names, with_suite))),
        filter=quote(result.rerun.filter) if result.rerun else "",
        anchor=lambda row: anchors[id(row)],
        filled=table.filled,
    )


def _anchors(rows: list[Row]) -> dict[int, str]:
    """From the name, so that a link to a kernel still works in the next report."""
    owners: dict[int, Row] = {}
    for row in rows:
        number = zlib.crc32(f"{row.suite}/{row.kernel}".encode())
        while owners.setdefault(number, row) is not row:
            number += 1
    return {id(row): f"k{number:x}" for number, row in owners.items()}


def _rows(
    rows: list[Row],
    columns: list[table.Column[Row]],
    anchors: dict[int, str],
    names: Names,
    with_suite: bool,
) -> Iterator[str]:
    """Built here, with optional tags left out: a template loop is several times slower."""
    cells = [
        (column.cell, _SORT_KEYS.get(column.title), column in (table.VERDICT, table.PAYOFF))
        for column in columns
    ]
    for row in rows:
        anchor = anchors[id(row)]
        parts = [f"<tr id={anchor}><th><a href=#{anchor}>{escape(names(row.kernel), False)}</a>"]
        if remark := table.remark(row):
            parts.append(f"<small>{_text(remark)}</small>")
        if with_suite:
            parts.append(f"<td class=t>{_text(row.suite)}")
        for cell, sort_key, is_word in cells:
            if not (text := cell(row)):
                parts.append("<td>")
            elif is_word:
                parts.append(f"<td class={text.replace(' ', '_')}>{text}")
            elif sort_key:
                parts.append(f"<td data-v={sort_key(row):.5g}>{_text(text)}")
            else:
                parts.append(f"<td>{text}")
        yield "".join(parts)


def _text(text: str) -> str:
    return escape(printable(text), False)
