"""What only a comparison's HTML page has: charts, and a table of every kernel to explore."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from html import escape

import msgspec
from markupsafe import Markup

from benchcompare.core.phrases import clipped
from benchcompare.render.escaping import gist, printable
from benchcompare.render.view import Column, Html, Page
from benchcompare.render.views import comparison_columns as column
from benchcompare.render.views.comparison_charts import charts
from benchcompare.render.views.comparison_sweeps import heat_map, size_chart
from benchcompare.reports.comparison import Result, Row

_NAME_BYTES = 1_600_000  # For all the names of the full table, to keep the file small.
_SHORTEST_NAME = 200
_COLUMNS = (
    Column[Row]("suite", lambda row: row.suite, minor=True),
    Column[Row]("machine", lambda row: row.machine or "", minor=True),
    column.BASE,
    column.HEAD,
    column.CHANGE,
    column.INTERVAL,
    column.SHARE,
    column.VERDICT,
    column.SPEEDUP,
    column.PAYOFF,
)
# What a column sorts by, where its text would sort wrongly. For a change it is the cost.
_SORT_KEYS: dict[str, Callable[[Row], float | None]] = {
    "base": lambda row: row.base,
    "head": lambda row: row.head,
    "change": lambda row: row.ratio and (1 / row.ratio if row.higher_is_better else row.ratio),
    "speedup": lambda row: row.speedup,
}


def extras(result: Result, page: Page) -> Html:
    # Flagged kernels lead the full table too.
    listed = (item for table in page.tables for item in table.items if isinstance(item, Row))
    rows = list({id(row): row for row in (*listed, *result.kernels)}.values())
    single = {"suite": len(result.suites) < 2, "machine": len(result.machines) < 2}
    columns = [c for c in _COLUMNS if not single.get(c.title) and any(map(c.cell, rows))]
    # A phone has room for one answer: the verdict if there is one, else the payoff.
    narrow = ("speedup", "payoff") if result.base else ()
    drawn = [*filter(None, [size_chart(result)]), *charts(result)]
    values = {
        "result": result,
        "charts": drawn,
        "heat_map": heat_map(result),
        "titles": [c.title for c in columns],
        "minor": [at for at, c in enumerate(columns, 2) if c.minor or c.title in narrow],
        "full_table": Markup("\n".join(_rows(rows, columns))),
        "without_runs": sum(row.head is not None and not row.head_values for row in rows),
    }
    return Html("comparison.html.j2", "comparison.js", values)


def _rows(rows: list[Row], columns: list[Column[Row]]) -> Iterator[str]:
    """Built here, with optional tags left out: a template loop is several times slower."""
    cells = [(one.cell, one.tone, _SORT_KEYS.get(one.title)) for one in columns]
    width = max(_SHORTEST_NAME, _NAME_BYTES // max(len(rows), 1) // 2)
    for row in rows:
        anchor = column.anchor(row)
        parts = [f"<tr id={anchor} data-more='{_details(row)}'>"]
        parts.append(f"<th><a href=#{anchor}>{_text(clipped(row.kernel, width))}</a>")
        if remark := column.remark(row):
            parts.append(f"<small>{_text(gist(remark))}</small>")
        for cell, tone, sort_key in cells:
            if not (text := cell(row)):
                parts.append("<td>")
            elif tone:
                parts.append(f"<td class={tone(row)}>{text}")
            elif sort_key:
                parts.append(
                    f"<td data-v={sort_key(row):.5g}>{text if row.unit == 'ns' else _text(text)}"
                )
            else:
                parts.append(f"<td>{_text(text)}")
        yield "".join(parts)


def _details(row: Row) -> str:
    """What the script shows when a kernel is opened, as JSON for an attribute in single quotes."""
    runs = {"base": row.base_values, "head": row.head_values, "baseline": row.baseline_values}
    details = {
        "runs": {side: " ".join(map("{:.6g}".format, run)) for side, run in runs.items() if run},
        "unit": row.unit != "ns" and row.unit,
        "fields": row.attributes,
        "differs": row.differences,
        "gain": column.GAIN_INTERVAL.cell(row),
        "predicted": column.PREDICTED.cell(row),
        "text": row.reason != gist(row.reason or "") and row.reason,
    }
    text = msgspec.json.encode({key: value for key, value in details.items() if value}).decode()
    return text.replace("&", "&amp;").replace("'", "&#39;").replace("<", "&lt;")


@lru_cache(maxsize=4096)
def _text(text: str) -> str:
    return escape(printable(text), False)
