"""The kernel summaries among the reports that `nsys stats` prints, in columns or in a box."""

from __future__ import annotations

import re

from benchcompare.formats.document import Document
from benchcompare.formats.table import Table

_RULE = re.compile(r"[-+| ]*---[-+| ]*")


def console_tables(document: Document) -> list[Table]:
    """Reports of another layout sum up the same dispatches, so only the first layout is read."""
    if b"-----" not in document.start:
        return []
    lines = document.text.splitlines()
    tables: list[Table] = []
    for number, line in enumerate(lines[:-1]):
        if " Instances " in line and _RULE.fullmatch(lines[number + 1]):
            header = _cells(line)
            if header[-1] == "Name" and (not tables or header == tables[0].header):
                tables.append(_table(document, lines, number + 2, header))
    return tables


def _table(document: Document, lines: list[str], first: int, header: list[str]) -> Table:
    rows = []
    for number in range(first, len(lines)):
        # Every row starts with its share of the time.
        if not lines[number].lstrip("| ")[:1].isdigit():
            break
        rows.append(_cells(lines[number], len(header) - 1))
        if len(rows[-1]) < len(header):
            raise document.error("a row is cut short; is the file truncated?", f"line {number + 1}")
    return Table(
        document.name,
        header,
        lambda columns: [[row[column] for row in rows] for column in columns],
        lambda row: f"line {first + row + 1}",
    )


def _cells(line: str, most_splits: int = 0) -> list[str]:
    """The last cell is a name, which may hold a bar or two spaces itself."""
    text = line.strip()
    if text.startswith("|"):
        return [cell.strip() for cell in text[1:-1].split("|", most_splits or -1)]
    return re.split(r" {2,}", text, maxsplit=most_splits)
