"""The rows that people add to a table, and that are not data: units, totals and averages."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence

import numpy as np

from benchcompare.core.model import Floats
from benchcompare.core.units import is_unit, parse_unit
from benchcompare.formats.headers import split_unit
from benchcompare.formats.numbers import decimal_mark, parse_number

_NO_UNIT = re.compile(r"[-:\u2013\u2014]*|units?:?|%|#|count", re.IGNORECASE)
_SUMMARIES: dict[str, Callable[[Floats], float]] = {
    "total": np.sum,
    "sum": np.sum,
    "average": np.mean,
    "geomean": lambda values: np.exp(np.log(values).mean()),
}
_TITLE = rf"(?:grand |sub)?({'|'.join(_SUMMARIES)})s?:?"
_SUMMARY_ROW = re.compile(rf"""[\r\n][ ,;\t|"]*{_TITLE}[ "]*[,;\t|]""".encode(), re.IGNORECASE)
_ROUNDING = 1e-3


def units_in(header: Sequence[str], row: Sequence[str]) -> dict[int, str]:
    """Each column's unit, if `row` is a row of units. One that contradicts a title is an error."""
    header = [title.strip() for title in header]
    cells = [cell.strip(" ()[]") for cell in row]
    units = ["" if _NO_UNIT.fullmatch(cell) else cell for cell in cells]
    # The first cell of a row of data is a name, and a kernel may be called `ms`.
    if not units or (units[0] and not split_unit(header[0])[1]):
        return {}
    if not all(map(is_unit, filter(None, units))):
        return {}
    for title, unit in zip(header, units, strict=False):
        require_same_unit(title, split_unit(title)[1], unit)
    return dict(enumerate(units))


def require_same_unit(title: str, own: str, other: str) -> None:
    if own and other and _meaning(own) != _meaning(other):
        raise ValueError(f"{title} is in {own}, not in {other}")


def _meaning(spelling: str) -> tuple[str, float]:
    unit, scale = parse_unit(spelling, "lower")
    return unit.family or unit.name.lower(), unit.size * scale


def may_end_in_totals(end: bytes) -> bool:
    """A quick test on a file's last bytes."""
    return bool(_SUMMARY_ROW.search(end[-4096:]))


def summary_rows(columns: Sequence[Sequence[str]]) -> list[str]:
    """The titles of the last rows, if they are computed from the rows above them.

    A kernel may be called `sum`, and `total` may be measured, so the numbers must bear it out.
    """
    size = end = len(columns[0])
    least = max(1, size - len(_SUMMARIES))
    while end > least and re.fullmatch(_TITLE, _title(columns, end - 1), re.IGNORECASE):
        end -= 1
    for first in range(end, size):
        if all(_sums_up(columns, first, row) for row in range(first, size)):
            return [_title(columns, row) for row in range(first, size)]
    return []


def _title(columns: Sequence[Sequence[str]], row: int) -> str:
    return next(filter(None, (column[row].strip() for column in columns)), "")


def _sums_up(columns: Sequence[Sequence[str]], above: int, row: int) -> bool:
    """Is every number in `row` what its title says of the `above` first rows?"""
    title = _title(columns, row).lower()
    function = next(function for word, function in _SUMMARIES.items() if word in title)
    if above < 2 and "total" not in title:
        return False
    agreed = []
    for column in columns:
        numbers = _numbers([*column[:above], column[row]])
        values, stated = numbers[:-1][~np.isnan(numbers[:-1])], numbers[-1]
        if not np.isnan(stated):
            with np.errstate(all="ignore"):
                computed = function(values) if len(values) else math.nan
            agreed.append(math.isclose(computed, stated, rel_tol=_ROUNDING))
    return all(agreed) and (bool(agreed) or "total" in title)


def _numbers(cells: list[str]) -> Floats:
    decimal = decimal_mark(cells)

    def number(cell: str) -> float:
        try:
            return parse_number(cell, "," if decimal == "," else ".")
        except ValueError:
            return math.nan

    return np.array(list(map(number, cells)))
