"""A page as the terminal shows it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from benchcompare.core.notes import Note
from benchcompare.core.phrases import clipped
from benchcompare.render.escaping import gist
from benchcompare.render.names import shortened
from benchcompare.render.terminal import WIDTH, Terminal
from benchcompare.render.view import Page, Table

_ROWS = 20
_FOLDED_ROWS = 10
_NOTES = 12
_SENTENCE_LENGTH = 1000


def lay_out(page: Page, colour: bool = False) -> str:
    screen = Terminal(colour)
    screen.paragraph(str(page.headline), style=page.headline.tone, indent="  ")
    for finding in page.findings:
        screen.paragraph(clipped(finding, _SENTENCE_LENGTH), "  - ")
    _notes(screen, page.caveats, "  ! ")
    for table in page.tables_in("text"):
        _table(screen, table, page.names)
    if page.facts:
        screen.line()
    for fact in page.facts:
        screen.paragraph("; ".join(filter(None, fact[1:])), f"{fact.label:<9} ")
    for step in page.steps:
        screen.heading(step.text)
        screen.verbatim(step.paste)
    if page.footnotes:
        screen.heading("Notes")
        _notes(screen, page.footnotes, "  - ")
    return str(screen)


def _notes(screen: Terminal, notes: Sequence[Note], lead: str) -> None:
    for note in notes[:_NOTES]:
        screen.paragraph(clipped(note.message, _SENTENCE_LENGTH), lead)
    _left_out(screen, len(notes) - _NOTES)


def _table(screen: Terminal, table: Table[Any], names: Sequence[str]) -> None:
    screen.heading(f"{table.title} ({len(table.items):,})", table.tone)
    if table.lead:
        screen.paragraph(table.lead, "  ", "dim")
    whole = len(table.items) <= _ROWS
    titles, lines, left_out = table.excerpt(_FOLDED_ROWS if table.folded and not whole else _ROWS)
    short = shortened((line.name for line in lines), WIDTH - 2, names)
    remarks = [gist(line.remark) for line in lines]
    shared = len(lines) > 1 and len(set(remarks)) == 1
    rows = [[short[line.name], *(cell.text for cell in line.cells)] for line in lines]
    screen.table(["", *titles], rows, () if shared else remarks)
    if shared and remarks[0]:
        screen.paragraph(f"each: {remarks[0]}", "      ", "dim")
    _left_out(screen, left_out)


def _left_out(screen: Terminal, count: int) -> None:
    if count > 0:
        screen.line(f"  and {count:,} more; see -o report.html", "dim")
