"""Find a table in delimited text, and read its columns."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from operator import itemgetter
from typing import IO, Any

from benchcompare.core.errors import InputError
from benchcompare.core.notes import Note
from benchcompare.formats.headers import column_key, letters
from benchcompare.formats.spreadsheets import may_end_in_totals, summary_rows, units_in
from benchcompare.formats.table import HEADER_WITHIN_BYTES, Table

_CHUNK_ROWS = 512
_NUMBER = re.compile(r" *\d[\d.,]*")
_LONG_TABLE_ROWS = 100_000
_CHUNK_BYTES = 1 << 16


def find_csv_table(
    name: str,
    start: bytes,
    columns: Sequence[str],
    stream: Callable[[], IO[bytes]] | None = None,
    notes: list[Note] | None = None,
) -> Table | None:
    """The table under the first line that has all of `columns`, whatever its separator.

    `stream` opens the whole text, where `start` is only its beginning.
    """
    wanted = set(map(letters, columns))
    words = [column_key(column).split("_")[0][:3] for column in columns]
    text = start[:HEADER_WITHIN_BYTES].decode(errors="replace").lower()
    if not all(word in text for word in words):
        return None
    for above, raw in enumerate(start[:HEADER_WITHIN_BYTES].splitlines(), 1):
        line = raw.decode(errors="replace")
        if not all(word in line.lower() for word in words):
            continue
        for delimiter in sorted(",;\t|", key=line.count, reverse=True):
            header = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if wanted <= set(map(letters, header)) and "".join(header).strip():
                opener = stream or (lambda: io.BytesIO(start))
                body = _Body(name, header, opener, above, delimiter, notes)
                return Table(name, header, body.columns, body.place, delimiter, above, body.units)
    return None


class _Body:
    """The rows under a header, streamed so that only the wanted columns are kept.

    A row of units above the data and rows of totals below it are not among them.
    """

    def __init__(
        self,
        name: str,
        header: list[str],
        stream: Callable[[], IO[bytes]],
        lines_above: int,
        delimiter: str,
        notes: list[Note] | None,
    ) -> None:
        self.name = name
        self.header = header
        self.delimiter = delimiter
        self.lines_above = lines_above  # The header is the last of them.
        self._stream = stream
        self._notes = [] if notes is None else notes
        self._width = max(index for index, title in enumerate(header) if title.strip()) + 1

    def units(self) -> dict[int, str]:
        return self._units

    def place(self, row: int) -> str:
        rows = self._numbered_rows()
        return f"line {next(islice(rows, row + bool(self._units), None))[0]}"

    def columns(self, indexes: list[int]) -> list[list[str]]:
        columns = self._columns(indexes)
        self._account_for_lines_above()
        for column in columns:
            del column[len(column) - self._totals :], column[: bool(self._units)]
        return columns

    def _account_for_lines_above(self) -> None:
        """A title is passed over in silence, but sorting a file can put data above its header."""
        with io.TextIOWrapper(self._stream(), encoding="utf-8") as lines:
            above = list(islice(lines, self.lines_above - 1))
        for number, line in enumerate(above, 1):
            cells = line.strip().split(self.delimiter)
            if len(cells) == self._width and all(cells) and any(map(_NUMBER.fullmatch, cells)):
                message = f"{self.name}: left out line {number}, because it is above the header."
                self._notes.append(Note("left_out", message, prominent=True, subject=self.name))
                return

    @cached_property
    def _units(self) -> dict[int, str]:
        """By column, where the first row gives units and no data."""
        line, cells = next(self._numbered_rows(), (0, []))
        try:
            return units_in(self.header, cells)
        except ValueError as error:
            raise InputError(f"{self.name}: line {line}: {error}") from None

    @cached_property
    def _totals(self) -> int:
        """How many of the last rows only sum up the others."""
        with self._stream() as stream:
            stream.seek(max(0, stream.seek(0, io.SEEK_END) - HEADER_WITHIN_BYTES))
            if not may_end_in_totals(stream.read()):
                return 0
        titles = summary_rows(self._columns(list(range(self._width))))
        if titles:
            message = f"Left out, because it only sums up the other rows: {', '.join(titles)}."
            self._notes.append(Note("total_row", message))
        return len(titles)

    def _columns(self, indexes: list[int]) -> list[list[str]]:
        """Most tables have only whole rows of data, and can be read many rows at a time."""
        try:
            return _gathered(self._regular_chunks(indexes), len(indexes))
        except csv.Error:
            return _gathered(self._checked_chunks(indexes), len(indexes))

    def _regular_chunks(self, indexes: list[int]) -> Iterator[list[Sequence[str]]]:
        with io.TextIOWrapper(self._stream(), encoding="utf-8") as lines:
            for _ in range(self.lines_above):
                lines.readline()
            while text := lines.read(_CHUNK_BYTES) + lines.readline():
                columns = self._split(text.rstrip("\n") + "\n")
                if len(columns) != self._width or self.header[0] in columns[0]:
                    raise csv.Error("not only whole rows of data")
                if not all(map(str.strip, columns[0])) and self._has_blank_row(text):
                    raise csv.Error("a blank row")
                yield [columns[index] for index in indexes]

    def _split(self, text: str) -> Sequence[Sequence[str]]:
        """The columns of whole lines, or none unless every row is as wide as the header."""
        width, delimiter = len(self.header), self.delimiter
        if '"' in text:
            rows = list(self._reader(io.StringIO(text)))
            return list(zip(*rows, strict=True)) if set(map(len, rows)) == {width} else []
        # Each line's end becomes a cell of its own, which shows where the rows are.
        cells = text.replace("\n", f"{delimiter}\n{delimiter}").split(delimiter)[:-1]
        if cells[width :: width + 1] != ["\n"] * text.count("\n"):
            return []
        return [cells[index :: width + 1] for index in range(width)]

    def _has_blank_row(self, text: str) -> bool:
        return bool(re.search(rf'^[ "{self.delimiter}]*\n', text, re.MULTILINE))

    def _checked_chunks(self, indexes: list[int]) -> Iterator[list[Sequence[str]]]:
        rows = map(itemgetter(1), self._numbered_rows())
        while chunk := list(islice(rows, _CHUNK_ROWS)):
            yield [list(map(itemgetter(index), chunk)) for index in indexes]

    def _reader(self, lines: Iterable[str]) -> Any:
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True)

    def _numbered_rows(self) -> Iterator[tuple[int, list[str]]]:
        header, width = self.header, self._width
        with io.TextIOWrapper(self._stream(), encoding="utf-8", newline="") as lines:
            reader = self._reader(islice(lines, self.lines_above, None))
            try:
                for row in reader:
                    line = self.lines_above + reader.line_num
                    if len(row) == len(header) == width and row[0] and row != header:
                        yield line, row
                    elif row == header or not "".join(row).strip():
                        continue  # The header comes again where files were concatenated.
                    elif len(row) >= width and not "".join(row[width:]).strip():
                        yield line, row + [""] * (len(header) - len(row))
                    elif not row[0].startswith(("#", "```")):
                        hint = "; is the file truncated?" if len(row) < width else ""
                        raise csv.Error(f"{len(row)} fields under a header of {width}{hint}")
            except csv.Error as error:
                line = self.lines_above + reader.line_num
                raise InputError(f"{self.name}: line {line}: {error}") from None


def _gathered(chunks: Iterable[list[Sequence[str]]], width: int) -> list[list[str]]:
    """Names repeat on many rows of a long table, so one copy of each is kept."""
    columns: list[list[str]] = [[] for _ in range(width)]
    seen: dict[str, str] = {}
    for chunk in chunks:
        for column, cells in zip(columns, chunk, strict=True):
            is_number = cells[0].replace(".", "").isdigit() and len(cells[0]) > 3
            is_short = len(column) < _LONG_TABLE_ROWS
            column += cells if is_number or is_short else map(seen.setdefault, cells, cells)
    return columns
