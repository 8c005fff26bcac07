"""A page as Markdown, which fits a pull-request comment at any size."""

from __future__ import annotations

from typing import Any, NamedTuple

from benchcompare.render.names import shortened
from benchcompare.render.templating import fill
from benchcompare.render.view import Excerpt, Page, Table

MAX_BYTES = 62_000  # GitHub allows 65,536; the rest is for a comment's marker and link.
_ICONS = {"good": "✅", "warn": "⚠️", "bad": "❌", "plain": "📊"}
_NAME_LENGTH = 70
_BAR_CELLS = 8
_ROW_LIMITS = (200, 100, 50, 20, 10, 5, 2, 1, 0)
_FOLDED_ROWS = 50
# What is not folded must fit one screen.
_OPEN_ROWS = 12
_OPEN_ROWS_A_TABLE = 6


class _Shown(NamedTuple):
    table: Table[Any]
    excerpt: Excerpt
    open_rows: int
    largest: float


def lay_out(page: Page) -> str:
    for most in _ROW_LIMITS:
        tables = _shown(page, most)
        lines = (line for shown in tables for line in shown.excerpt.lines)
        report = fill(
            "page.md.j2",
            page=page,
            icon=_ICONS[page.headline.tone],
            most=most,
            tables=tables,
            short=shortened((line.name for line in lines), _NAME_LENGTH, page.names),
            bar=_bar,
        )
        if len(report.encode()) <= MAX_BYTES:
            break
    return report


def _shown(page: Page, most: int) -> list[_Shown]:
    room, shown = _OPEN_ROWS, []
    for table in page.tables_in("markdown") if most else ():
        excerpt = table.excerpt(min(most, _FOLDED_ROWS) if table.folded else most)
        open_rows = 0 if table.folded or room < 2 else min(room, _OPEN_ROWS_A_TABLE)
        room -= min(open_rows, len(excerpt.lines)) + 2 * bool(open_rows)  # Titles take room too.
        shown.append(_Shown(table, excerpt, open_rows, max(line.size for line in excerpt.lines)))
    return shown


def _bar(share: float) -> str:
    eighths = round(share * _BAR_CELLS * 8)
    return "█" * (eighths // 8) + " ▏▎▍▌▋▊▉"[eighths % 8].strip()
