"""TritonBench's tables amid its log: the CSV, and the one that it prints for people."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from benchcompare.formats.document import Document
from benchcompare.formats.producers.tritonbench_layout import NUMERIC

_METRIC = rf"-(?:{'|'.join(NUMERIC)})\b"
_MEASURED = re.compile(rf".*\S{_METRIC}", re.IGNORECASE)
_CSV_HINT = re.compile(_METRIC, re.IGNORECASE)  # It is far quicker to search for.
_CSV_HEADER = re.compile(
    rf'(?P<delimiter>[;,\t]) *"?[\w.+-]+(?: [\w.+-]+)*{_METRIC}', re.IGNORECASE
)
_RULE = re.compile(r" *-{3,}(?: +-{3,})+ *")
_VALUE = re.compile(r"\d+([.,]\d+)?(e[+-]?\d+)?( \(±.*\))?")
_GAP = re.compile("  +")
_LAST_ROW = "average"


class Printed(NamedTuple):
    """One operator's table."""

    header: list[str]
    rows: list[list[str]]


def find_tables(document: Document) -> list[Printed]:
    start = document.start.decode(errors="replace")
    if _CSV_HINT.search(start) and (header := _CSV_HEADER.search(start)):
        return _csv_tables(document, header["delimiter"])
    if b"---  ---" in document.data:  # A long log may come before the table.
        return list(_console_tables(document))
    return []


def _csv_tables(document: Document, delimiter: str) -> list[Printed]:
    """`--op a,b` writes one table after another, with any log lines among them."""
    text = io.StringIO(document.data.decode(errors="replace"), newline=None)
    reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True)
    tables: list[Printed] = []
    width, ended = 0, True
    try:
        for row in reader:
            if len(row) < 2:
                continue
            if "-" in "".join(row[1:]) and _is_header(row):
                tables.append(Printed([title.strip() for title in row], []))
                width, ended = max(at for at, title in enumerate(row) if title.strip()) + 1, False
            elif not tables or row[0] in (_LAST_ROW, "hashes"):
                ended = True
            elif len(row) == width or (len(row) > width and not any(row[width:])):
                if not ended or _has_value(row):
                    tables[-1].rows.append(row)
            elif _has_value(row):
                raise csv.Error(f"{len(row)} fields under a header of {width}; is it truncated?")
    except csv.Error as error:
        raise document.error(str(error), f"line {reader.line_num}") from None
    return tables


def _is_header(row: list[str]) -> bool:
    return any(_MEASURED.fullmatch(cell.strip()) for cell in row[1:]) and not _has_value(row)


def _has_value(row: list[str]) -> bool:
    return any(map(_VALUE.fullmatch, row[1:]))


def _console_tables(document: Document) -> Iterator[Printed]:
    """Each dashed rule gives its table's column widths."""
    lines = document.data.decode(errors="replace").splitlines()
    rules = [at for at, line in enumerate(lines) if at and "---" in line and _RULE.fullmatch(line)]
    for rule, end in zip(rules, [*(number - 1 for number in rules[1:]), len(lines)], strict=False):
        spans = [dashes.span() for dashes in re.finditer("-+", lines[rule])]
        header = _cells(lines[rule - 1], spans)
        if header and _is_header(header):
            yield Printed(header, list(_console_rows(document, lines, range(rule + 1, end), spans)))


def _console_rows(
    document: Document, lines: list[str], numbers: range, spans: list[tuple[int, int]]
) -> Iterator[list[str]]:
    """Another stream may write between the rows, so the table goes on past a line of log."""
    interrupted = False
    for number in numbers:
        line = lines[number]
        if line.lstrip().startswith(_LAST_ROW):
            return
        cells = _cells(line, spans)
        if cells and (not interrupted or _has_value(cells)):
            yield cells
        elif "(±" in line:
            document.leave_out(f"line {number + 1}", "other output is mixed into that row")
        elif line.strip():
            interrupted = True


def _cells(line: str, spans: list[tuple[int, int]]) -> list[str] | None:
    """The cells of a line that fits the columns, or that has as many cells as they do."""
    cells = _GAP.split(line.strip())
    if len(cells) == len(spans):
        return cells
    gaps = "".join(line[stop : stop + 2] for _, stop in spans) + line[spans[-1][1] :]
    cells = [line[start:stop].strip() for start, stop in spans]
    return cells if not gaps.strip() and cells[0] and any(cells[1:]) else None
