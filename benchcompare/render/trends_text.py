"""The terminal report of `trends`."""

from __future__ import annotations

from benchcompare.render.names import Names
from benchcompare.render.terminal import WIDTH, Terminal
from benchcompare.render.trends_tables import event_tables, facts, headline, other_tables
from benchcompare.reports.trends import Trends

_EVENTS = 15
_ROWS = 8


def render(result: Trends, colour: bool = False) -> str:
    page = Terminal(colour)
    page.answer(headline(result), result.gate, result.notes)
    events, others = event_tables(result), other_tables(result)
    names = Names((row[0] for table in events + others for row in table.rows), WIDTH - 2)
    for tables, most in ((events, _EVENTS), (others, len(others))):
        for table in tables[:most]:
            page.heading(table.title, table.tone)
            rows = [[names(name), *cells] for name, *cells in table.rows[:_ROWS]]
            page.table(["", *table.columns], rows)
            page.left_out(len(table.rows) - _ROWS)
        if tables[most:]:
            page.heading(
                f"And {len(tables) - most:,} earlier events; -o report.html shows them.", "dim"
            )
    page.facts(facts(result))
    page.notes(result.notes)
    return str(page)
