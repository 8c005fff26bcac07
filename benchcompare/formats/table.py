"""A table with named columns, whether it came from CSV, JSON records or a DataFrame."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import chain, repeat
from typing import Any

import numpy as np

from benchcompare.core.errors import InputError
from benchcompare.core.model import Bools, Floats
from benchcompare.formats.headers import letters, split_unit
from benchcompare.formats.numbers import (
    DecimalMark,
    decimal_mark,
    parse_number,
    plain_size,
    without_points,
)
from benchcompare.formats.text_columns import respelled

HEADER_WITHIN_BYTES = 1 << 16  # Titles and a profiler's chatter may come first.
MAX_COLUMNS = 1000
FLAGS = {
    **dict.fromkeys(("true", "yes", "y", "t", "1", "1.0"), True),
    **dict.fromkeys(("false", "no", "n", "f", "0", "0.0", "", "none", "nan"), False),
}


class Table:
    """Columns are fetched on demand; `load` fetches several in one pass over a large file.

    A column that is a NumPy array already holds the numbers or the flags that it is read as.
    """

    def __init__(
        self,
        name: str,
        header: Sequence[str],
        fetch: Callable[[list[int]], Sequence[Sequence[Any]]],
        place: Callable[[int], str] = lambda row: f"record {row + 1}",
        delimiter: str = "",
        lines_above: int = 0,
        units: Callable[[], Mapping[int, str]] = dict,
    ) -> None:
        """The last three are for text: its first row's place, and what its row of units says."""
        self.delimiter = delimiter
        self.lines_above = lines_above
        self._units = units
        self.name = name
        self.header = [title.strip() for title in header]
        self.place = place
        self._keys = list(map(letters, header))
        self._fetch = fetch
        self._cells: dict[int, Sequence[Any]] = {}

    def unit_of(self, column: str) -> str:
        """The unit that the table states for a column, if any."""
        index = self.index(column)
        return self._units().get(index) or split_unit(self.header[index])[1]

    def has(self, column: str) -> bool:
        return letters(column) in self._keys

    def load(self, *columns: str) -> None:
        """Fetch those of `columns` that exist."""
        self._require_few_columns()
        wanted = sorted({self.index(c) for c in columns if c and self.has(c)} - self._cells.keys())
        if wanted:
            self._cells.update(zip(wanted, self._fetch(wanted), strict=True))

    def cells(self, column: str) -> Sequence[Any]:
        self._require_few_columns()
        if (index := self.index(column)) not in self._cells:
            (self._cells[index],) = self._fetch([index])
        return self._cells[index]

    def text(self, column: str) -> list[str]:
        """Cells as stripped text; null is empty."""
        cells = self.cells(column)
        try:
            return list(map(str.strip, cells))
        except TypeError:
            if set(map(type, cells)) in ({int}, {bool}, {type(None)}):
                spelling = {cell: "" if cell is None else str(cell) for cell in set(cells)}
                return list(map(spelling.__getitem__, cells))
            return ["" if cell is None else str(cell).strip() for cell in cells]

    def fields(self, column: str) -> list[str]:
        """As `text`, with one spelling for each size and for true and false."""
        texts = self.text(column)
        # `2.048` is a whole number only in a file that writes decimal commas.
        if self.delimiter and "." in "".join(texts):
            ungrouped = respelled(texts, without_points)
            texts = ungrouped if ungrouped != texts and self._proven_mark() == "," else texts
        return respelled(texts, _one_spelling)

    def optional(self, column: str, size: int) -> list[str]:
        """As `text`, and all blank if there is no such column."""
        return self.text(column) if self.has(column) else [""] * size

    def names(self, column: str) -> list[str]:
        """As `text`, where no cell may be blank."""
        names = self.text(column)
        if not all(names):
            raise self.error(names.index(""), f"{column} is blank")
        return names

    def numbers(self, column: str) -> Floats:
        """Cells as numbers; blank and null are NaN."""
        cells = self.cells(column)
        if isinstance(cells, np.ndarray):
            return cells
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
        if isinstance(cells, np.ndarray):
            return cells
        try:
            meaning = {cell: FLAGS[str(cell).strip().lower()] for cell in set(cells)}
        except (KeyError, TypeError):
            row = next(i for i, c in enumerate(cells) if str(c).strip().lower() not in FLAGS)
            raise self.error(row, f"{column} is {cells[row]!r:.60}, not true or false") from None
        return np.fromiter(map(meaning.__getitem__, cells), bool, len(cells))

    def error(self, row: int, cause: str) -> InputError:
        return InputError(f"{self.name}: {self.place(row)}: {cause}")

    def index(self, column: str) -> int:
        key = letters(column)
        if self._keys.count(key) == 1:
            return self._keys.index(key)
        if self.header.count(column) == 1:
            return self.header.index(column)
        problem = "more than one" if key in self._keys else "no"
        raise InputError(f"{self.name}: {problem} column {column!r} in {', '.join(self.header)}")

    def _require_few_columns(self) -> None:
        if len(self.header) > MAX_COLUMNS:
            raise InputError(
                f"{self.name}: {len(self.header):,} columns is over the limit of {MAX_COLUMNS:,}; "
                "give each kernel a row, not a column"
            )

    def _proven_mark(self) -> str:
        self.load(*self.header)
        return decimal_mark(chain.from_iterable(self._cells.values()))

    def _decimal_mark(self, column: str) -> DecimalMark:
        cells = self.cells(column)
        mark = decimal_mark(cells)
        if len(mark) > 1:  # This column reads either way, so ask the others.
            proven = self._proven_mark()
            if len(proven) > 1 and self.delimiter not in ("", ","):
                raise self.error(
                    self.text(column).index(mark),
                    f"{column} is {mark!r}, which may hold a decimal mark or a thousands "
                    "separator; save the file with commas between fields and points for decimals",
                )
            mark = proven
        return "," if mark == "," else "."


def columns_table(
    name: str, columns: Mapping[str, Sequence[Any]], place: Callable[[int], str]
) -> Table:
    cells = list(columns.values())
    return Table(name, list(columns), lambda wanted: [cells[index] for index in wanted], place)


def records_table(name: str, records: Sequence[dict[str, Any]]) -> Table:
    """A key that a record lacks is null there."""
    header = list(records[0] if records else ())
    if len(set().union(*records)) > len(header):
        header = list(dict.fromkeys(chain.from_iterable(records)))

    def fetch(wanted: list[int]) -> list[list[Any]]:
        return [list(map(dict.get, records, repeat(header[index]))) for index in wanted]

    return Table(name, header, fetch)


def flattened(table: Table, keep: Callable[[str], bool]) -> Table:
    """Each column of JSON objects, such as `params`, becomes a column for each key.

    Those whose titles pass `keep` stay whole.
    """
    if table.delimiter:
        return table
    columns = {title: table.cells(title) for title in table.header if title}
    nested = [
        title for title, cells in columns.items() if _holds_objects(cells) and not keep(title)
    ]
    for title in nested:
        inner = records_table(table.name, [cell or {} for cell in columns.pop(title)])
        taken = set(map(letters, [*table.header, *columns]))
        for key in filter(None, inner.header):
            columns[f"{title}.{key}" if letters(key) in taken else key] = inner.cells(key)
    return columns_table(table.name, columns, table.place) if nested else table


def _holds_objects(cells: Sequence[Any]) -> bool:
    first = next((cell for cell in cells if cell is not None), None)
    return isinstance(first, dict) and set(map(type, cells)) <= {dict, type(None)}


def _one_spelling(text: str) -> str:
    if text[:1].isdecimal():
        return plain_size(text)
    return text.capitalize() if text.lower() in ("true", "false") else text
