"""A table with named columns, whether it came from CSV, JSON records or a DataFrame."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from operator import itemgetter
from typing import Any

import numpy as np

from benchcompare.core.errors import InputError
from benchcompare.core.model import Bools, Floats
from benchcompare.formats.numbers import DecimalMark, decimal_mark, parse_number

HEADER_WITHIN_BYTES = 1 << 16  # titles and profiler chatter may come first
_CHUNK_ROWS = 512
_FLAGS = {
    **dict.fromkeys(("true", "yes", "y", "t", "1", "1.0"), True),
    **dict.fromkeys(("false", "no", "n", "f", "0", "0.0", "", "none", "nan"), False),
}


def column_key(name: str) -> str:
    """`Baseline NS` as `baseline_ns`."""
    return re.sub(r"[\s_-]+", "_", name.strip().lower())


def _letters(name: str) -> str:
    """Column names match whatever their case and spacing."""
    return column_key(name).replace("_", "")


class Table:
    """Columns are fetched on demand; `load` fetches several in one pass over a large file."""

    def __init__(
        self,
        name: str,
        header: Sequence[str],
        fetch: Callable[[list[int]], Sequence[Sequence[Any]]],
        place: Callable[[int], str] = lambda row: f"record {row + 1}",
        delimiter: str = ",",
        lines_above: int = 0,  # the first row, in a CSV file
    ) -> None:
        self.name = name
        self.header = [title.strip() for title in header]
        self.delimiter = delimiter
        self.lines_above = lines_above
        self._keys = list(map(_letters, header))
        self._fetch = fetch
        self._place = place
        self._cells: dict[int, Sequence[Any]] = {}

    def has(self, column: str) -> bool:
        return _letters(column) in self._keys

    def load(self, *columns: str) -> None:
        """Fetch those of `columns` that exist."""
        wanted = sorted({self.index(c) for c in columns if c and self.has(c)} - self._cells.keys())
        if wanted:
            self._cells.update(zip(wanted, self._fetch(wanted), strict=True))

    def cells(self, column: str) -> Sequence[Any]:
        index = self.index(column)
        self.load(column)
        return self._cells[index]

    def text(self, column: str) -> list[str]:
        """Cells as stripped text; null is empty."""
        cells = self.cells(column)
        try:
            return list(map(str.strip, cells))
        except TypeError:
            return ["" if cell is None else str(cell).strip() for cell in cells]

    def optional(self, column: str, size: int) -> list[str]:
        """As `text`, and all blank if there is no such column."""
        return self.text(column) if self.has(column) else [""] * size

    def records(self) -> list[dict[str, str]]:
        """Every row as text, by column key."""
        self.load(*self.header)
        titles = list(filter(None, self.header))
        keys = list(map(column_key, titles))
        return [
            dict(zip(keys, row, strict=True)) for row in zip(*map(self.text, titles), strict=True)
        ]

    def names(self, column: str) -> list[str]:
        """As `text`, where no cell may be blank."""
        names = self.text(column)
        if not all(names):
            raise self.error(names.index(""), f"{column} is blank")
        return names

    def numbers(self, column: str) -> Floats:
        """Cells as numbers; blank and null are NaN."""
        cells = self.cells(column)
        if self.delimiter != ";" or not any("." in cell for cell in cells):
            try:
                return np.fromiter(cells, float, len(cells))
            except (ValueError, TypeError, OverflowError):
                pass
        decimal = self._decimal_mark(column)
        values = np.empty(len(cells))
        for row, cell in enumerate(cells):
            try:
                values[row] = parse_number(cell, decimal)
            except ValueError:
                raise self.error(row, f"{column} is {cell!r:.60}, not a number") from None
        return values

    def flags(self, column: str) -> Bools:
        """Cells as true or false; blank is false."""
        cells = self.cells(column)
        try:
            meaning = {cell: _FLAGS[str(cell).strip().lower()] for cell in set(cells)}
        except (KeyError, TypeError):
            row = next(i for i, c in enumerate(cells) if str(c).strip().lower() not in _FLAGS)
            raise self.error(row, f"{column} is {cells[row]!r:.60}, not true or false") from None
        return np.fromiter(map(meaning.__getitem__, cells), bool, len(cells))

    def error(self, row: int, cause: str) -> InputError:
        return InputError(f"{self.name}: {self._place(row)}: {cause}")

    def index(self, column: str) -> int:
        key = _letters(column)
        if self._keys.count(key) == 1:
            return self._keys.index(key)
        if self.header.count(column) == 1:
            return self.header.index(column)
        problem = "more than one" if key in self._keys else "no"
        raise InputError(f"{self.name}: {problem} column {column!r} in {', '.join(self.header)}")

    def _decimal_mark(self, column: str) -> DecimalMark:
        cells = self.cells(column)
        mark = decimal_mark(cells)
        if len(mark) > 1:  # this column reads either way, so ask the others
            self.load(*self.header)
            proven = decimal_mark(chain.from_iterable(self._cells.values()))
            if len(proven) > 1 and self.delimiter != ",":
                raise self.error(
                    self.text(column).index(mark),
                    f"{column} is {mark!r}, which may hold a decimal mark or a thousands "
                    "separator; save the file with commas between fields and points for decimals",
                )
            mark = proven
        return "," if mark == "," else "."


def records_table(name: str, records: Sequence[dict[str, Any]]) -> Table:
    header = list(dict.fromkeys(chain.from_iterable(records)))
    return Table(
        name, header, lambda columns: [[r.get(header[c]) for r in records] for c in columns]
    )


def find_csv_table(name: str, data: bytes, columns: Sequence[str]) -> Table | None:
    """The table under the first line that has all of `columns`, whatever its separator."""
    wanted = set(map(_letters, columns))
    words = [column_key(column).split("_")[0][:3] for column in columns]
    for skip, raw in enumerate(data[:HEADER_WITHIN_BYTES].splitlines()):
        line = raw.decode(errors="replace")
        if not all(word in line.lower() for word in words):
            continue
        for delimiter in sorted(",;\t|", key=line.count, reverse=True):
            header = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if wanted <= set(map(_letters, header)):
                body = CsvBody(name, data, skip + 1, delimiter, header)
                return Table(name, header, body.columns, body.place, delimiter, skip + 1)
    return None


class CsvBody:
    """The rows under a header, streamed so that only the wanted columns are kept."""

    def __init__(self, name: str, data: bytes, skip: int, delimiter: str, header: list[str]):
        self._name, self._data, self._skip, self._delimiter = name, data, skip, delimiter
        self._header = header
        self._width = max(index for index, title in enumerate(header) if title.strip()) + 1

    def columns(self, indexes: list[int]) -> list[list[str]]:
        columns: list[list[str]] = [[] for _ in indexes]
        seen: dict[str, str] = {}  # names repeat on many rows; keep one copy of each
        rows = self._rows(self._reader())
        while chunk := list(islice(rows, _CHUNK_ROWS)):
            for column, index in zip(columns, indexes, strict=True):
                cells = list(map(itemgetter(index), chunk))
                is_number = cells[0].replace(".", "").isdigit() and len(cells[0]) > 3
                column += cells if is_number else map(seen.setdefault, cells, cells)
        return columns

    def place(self, row: int) -> str:
        reader = self._reader()
        next(islice(self._rows(reader), row, None))
        return f"line {self._skip + reader.line_num}"

    def _reader(self) -> Any:
        lines = io.TextIOWrapper(io.BytesIO(self._data), encoding="utf-8", newline="")
        return csv.reader(
            islice(lines, self._skip, None),
            delimiter=self._delimiter,
            skipinitialspace=True,
            strict=True,
        )

    def _rows(self, reader: Any) -> Iterator[list[str]]:
        header, width = self._header, self._width
        try:
            for row in reader:
                if len(row) == width and row[0] and row != header:
                    yield row
                elif row == header or not "".join(row).strip():
                    continue  # blank, or the header again where files were concatenated
                elif len(row) >= width and not "".join(row[width:]).strip():
                    yield row + [""] * (len(header) - len(row))
                elif not row[0].startswith(("#", "```")):
                    hint = "; is the file truncated?" if len(row) < width else ""
                    raise csv.Error(f"{len(row)} fields under a header of {width}{hint}")
        except csv.Error as error:
            raise InputError(
                f"{self._name}: line {self._skip + reader.line_num}: {error}"
            ) from None
