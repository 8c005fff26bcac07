"""Find a table in delimited text, and read its columns."""

from __future__ import annotations

import csv
import io
from collections.abc import Callable, Iterator, Sequence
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
_LONG_TABLE_ROWS = 100_000
_CHUNK_BYTES = 1 << 20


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
                return CsvTable(name, header, opener, above, delimiter, notes)
    return None


class CsvTable(Table):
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
        super().__init__(name, header, self._data_columns, self._line_of)
        self.delimiter = delimiter
        self.lines_above = lines_above  # The header is the last of them.
        self._stream = stream
        self._notes = [] if notes is None else notes
        self._raw_header = header
        self._width = max(index for index, title in enumerate(header) if title.strip()) + 1

    def unit_of(self, column: str) -> str:
        return self._units.get(self.index(column)) or super().unit_of(column)

    def _line_of(self, row: int) -> str:
        rows = self._numbered_rows()
        return f"line {next(islice(rows, row + bool(self._units), None))[0]}"

    def _data_columns(self, indexes: list[int]) -> list[list[str]]:
        columns = self._columns(indexes)
        for column in columns:
            del column[len(column) - self._totals :], column[: bool(self._units)]
        return columns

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
        columns: list[list[str]] = [[] for _ in indexes]
        if self._split(indexes, columns):
            return columns
        columns = [[] for _ in indexes]
        seen: dict[str, str] = {}
        rows = map(itemgetter(1), self._numbered_rows())
        while chunk := list(islice(rows, _CHUNK_ROWS)):
            for column, index in zip(columns, indexes, strict=True):
                _extend(column, list(map(itemgetter(index), chunk)), seen)
        return columns

    def _split(self, indexes: list[int], columns: list[list[str]]) -> bool:
        """Most tables have no quotes and only whole rows, and are split several times faster."""
        delimiter, width = self.delimiter, len(self.header)
        seen: dict[str, str] = {}
        with io.TextIOWrapper(self._stream(), encoding="utf-8") as lines:
            for _ in range(self.lines_above):
                lines.readline()
            while text := lines.read(_CHUNK_BYTES) + lines.readline():
                text = text.rstrip("\n") + "\n"
                cells = text.replace("\n", f"{delimiter}\n{delimiter}").split(delimiter)[:-1]
                first, ends = cells[:: width + 1], cells[width :: width + 1]
                if '"' in text or ends != ["\n"] * text.count("\n") or width > self._width:
                    return False
                if self._raw_header[0] in first or (not all(first) and self._has_blank_row(text)):
                    return False
                for column, index in zip(columns, indexes, strict=True):
                    _extend(column, cells[index :: width + 1], seen)
        return True

    def _has_blank_row(self, text: str) -> bool:
        return "\n\n" in "\n" + text.replace(self.delimiter, "").replace(" ", "")

    def _numbered_rows(self) -> Iterator[tuple[int, list[str]]]:
        header, width = self._raw_header, self._width
        with io.TextIOWrapper(self._stream(), encoding="utf-8", newline="") as lines:
            reader: Any = csv.reader(
                islice(lines, self.lines_above, None),
                delimiter=self.delimiter,
                skipinitialspace=True,
                strict=True,
            )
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


def _extend(column: list[str], cells: list[str], seen: dict[str, str]) -> None:
    """Names repeat on many rows of a long table, so one copy of each is kept."""
    is_number = cells[0].replace(".", "").isdigit() and len(cells[0]) > 3
    is_short = len(column) < _LONG_TABLE_ROWS
    column += cells if is_number or is_short else map(seen.setdefault, cells, cells)
