"""Lay out wrapped paragraphs and tables in 80 columns."""

from __future__ import annotations

import re
import textwrap
import unicodedata
from collections.abc import Sequence

from benchcompare.render.escaping import log_line, printable

WIDTH = 80
_NAME_ROOM = 20  # kept free for names, if they need it
_PASTE_LENGTH = 8000
_PASTE_LINES = 150
_STYLES = {"good": "1;32", "warn": "1;33", "bad": "1;31", "plain": "1", "dim": "2"}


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

    def heading(self, text: str, style: str = "plain") -> None:
        self.line()
        self.paragraph(text, style=style)

    def paragraph(self, text: str, lead: str = "", style: str = "", indent: str = "") -> None:
        text = printable(text)
        # Any line may hold all the characters that take two columns.
        width = max(WIDTH - (_width(text) - len(text)), WIDTH // 2)
        for line in textwrap.wrap(
            text,
            width,
            initial_indent=lead,
            subsequent_indent=indent or " " * len(lead),
            break_on_hyphens=False,
        ):
            self.line(line, style)

    def verbatim(self, text: str) -> None:
        """Lines to paste. A long shell line is continued in a way that a shell undoes."""
        lines = list(map(printable, text.strip().splitlines()))
        if len(lines) > _PASTE_LINES or max(map(len, lines), default=0) > _PASTE_LENGTH:
            self.paragraph("The lines to paste are too long to show; see --format json.", "  ")
        else:
            for line in _continued(f"  {lines[0]}") if len(lines) == 1 else lines:
                self.line(line)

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


def _continued(command: str) -> list[str]:
    """Breaks between words where it can, and else inside one."""
    lines, quote, escaped = [""], "", False
    for word in re.findall(r" *[^ ]+", command):
        if not quote and not escaped and len(lines[-1]) + len(word) > WIDTH - 3 > len(word) + 3:
            lines[-1] += " \\"
            lines.append("   ")
        for character in word:
            if len(lines[-1]) >= WIDTH - 3 and not escaped:
                reopened = "'" if quote == "'" else ""  # A backslash does nothing inside these.
                lines[-1] += f"{reopened}\\"
                lines.append(reopened)
            lines[-1] += character
            if not escaped and character in ("'", '"') and quote in ("", character):
                quote = "" if quote else character
            escaped = character == "\\" and not escaped and quote != "'"
    return lines


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)
