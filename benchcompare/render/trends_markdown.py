"""The Markdown report of `trends`."""

from __future__ import annotations

from benchcompare.render.markdown import ICONS, NAME_LENGTH, largest_that_fits
from benchcompare.render.names import Names
from benchcompare.render.templating import fill
from benchcompare.render.trends_tables import event_tables, facts, headline, other_tables
from benchcompare.reports.trends import Trends


def render(result: Trends) -> str:
    top, events, others = headline(result), event_tables(result), other_tables(result)
    values = {
        "result": result,
        "top": top,
        "icon": ICONS[top.tone],
        "facts": list(facts(result)),
        "events": events,
        "others": others,
        "name": Names((row[0] for table in events + others for row in table.rows), NAME_LENGTH),
    }
    return largest_that_fits(lambda most: fill("trends.md.j2", most=most, **values))
