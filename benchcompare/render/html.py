"""A page as one HTML file, with nothing to fetch."""

from __future__ import annotations

import base64
import hashlib

from markupsafe import Markup

from benchcompare.render.names import shortened
from benchcompare.render.templating import asset, fill
from benchcompare.render.view import Page

_ROWS = 10
_MOST_ROWS = 500  # The rest of a table is folded, up to this many.
_NAME_LENGTH = 160


def lay_out(page: Page) -> str:
    extras = page.html()
    script = asset(extras.script) if extras.script else ""
    tables = [(table, table.excerpt(_MOST_ROWS)) for table in page.tables_in("html")]
    names = (line.name for _, excerpt in tables for line in excerpt.lines)
    return fill(
        extras.template,
        page=page,
        tables=tables,
        open_rows=_ROWS,
        short=shortened(names, _NAME_LENGTH, page.names),
        style=Markup(asset("page.css")),
        script=Markup(script),
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        **extras.values,
    )
