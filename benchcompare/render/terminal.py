"""Lay out wrapped paragraphs and tables in 80 columns."""

from __future__ import annotations

import textwrap
import unicodedata
from collections.abc import Iterable, Sequence

from benchcompare.core.notes import Note
from benchcompare.render.answer import Headline
from benchcompare.render.escaping import log_line, printable
from benchcompare.reports.report import Gate

WIDTH = 80
_NAME_ROOM = 20  # kept free for names, if they need it
_NOTES = 12
_STYLES = {"good": "1;32", "warn": "1;33", "bad": "1;31", "bold": "1", "dim": "2"}


class Terminal:
    def __init__(self, colour: bool) -> None:
        self._colour = colour
        self._lines: list[str] = []

    def __str__(self) -> str:
        return "\n".join(self._lines) + "\n"

    def line(self, text: str = "", style: str = "") -> None:
        """`text` is printable already, and is not wrapped."""
        text = log_line(text.rstrip())
        self._lines.append(
            f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if style and self._colour else text
        )

    def heading(self, text: str, style: str = "bold") -> None:
        self.line()
        self.paragraph(text, style=style)

    def paragraph(self, text: str, lead: str = "", style: str = "") -> None:
        text = printable(text)
        width = WIDTH if _width(text) == len(text) else WIDTH // 2
        for line in textwrap.wrap(
            text,
            width,
            initial_indent=lead,
            subsequent_indent=" " * len(lead),
            break_on_hyphens=False,
        ):
            self.line(line, style)

    def answer(self, top: Headline, gate: Gate, notes: Sequence[Note]) -> None:
        """The first lines of a report."""
        self.line(str(top), top.tone)
        for reason in gate.reasons:
            self.paragraph(reason.message, "  - ")
        for note in [note for note in notes if note.prominent][:_NOTES]:
            self.paragraph(note.message, "  ! ")

    def notes(self, notes: Sequence[Note]) -> None:
        if notes := [note for note in notes if not note.prominent]:
            self.heading("Notes")
            for note in notes[:_NOTES]:
                self.paragraph(note.message, "  - ")
            self.left_out(len(notes) - _NOTES)

    def left_out(self, count: int) -> None:
        if count > 0:
            self.line(f"  and {count:,} more; see -o report.html", "dim")

    def facts(self, facts: Iterable[tuple[str, str]]) -> None:
        self.line()
        for label, text in facts:
            self.paragraph(text, f"{label:<10}")

    def table(
        self,
        titles: Sequence[str],
        rows: Sequence[Sequence[str]],
        remarks: Sequence[str] = (),
    ) -> None:
        """The first column is a name, which takes a line of its own if it must. Columns that
        still do not fit go to a second table."""
        titles, rows = list(map(printable, titles)), [list(map(printable, row)) for row in rows]
        widths = [max(map(_width, column)) for column in zip(titles, *rows, strict=True)]
        fitting, reserved = 1, min(widths[0], _NAME_ROOM)
        while fitting < len(titles) and (
            fitting == 1 or sum(widths[1 : fitting + 1]) + 2 * fitting + reserved < WIDTH - 1
        ):
            fitting += 1
        room = min(widths[0], WIDTH - 2 - sum(width + 2 for width in widths[1:fitting]))
        for index, (name, *cells) in enumerate((titles, *rows)):
            if _width(name) > room:
                self.paragraph(name, "  ")
                name = ""
            figures = "".join(
                " " * (width + 2 - _width(cell)) + cell
                for cell, width in zip(cells, widths[1:fitting], strict=False)
            )
            if (name + figures).strip():
                self.line(f"  {name}{' ' * (room - _width(name))}{figures}", "" if index else "dim")
            if index and remarks and remarks[index - 1]:
                self.paragraph(remarks[index - 1], "      ", "dim")
        if fitting < len(titles):
            self.table([titles[0], *titles[fitting:]], [[row[0], *row[fitting:]] for row in rows])


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)
