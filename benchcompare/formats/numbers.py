"""Cells to numbers, as programs and spreadsheets write them."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from typing import Literal

DecimalMark = Literal[".", ","]

NO_VALUE = frozenset(("", "-", "na", "n/a", "#n/a", "none", "null"))
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
_SIZE = re.compile(
    r"(?P<grouped>[1-9]\d{0,2}(?:(?:,\d{3}){1,4}|(?:[\s'\u2019]\d{3}){1,4}))(?:[.,]0+)?"
    r"|(?P<whole>0|[1-9]\d{0,14})[.,]0+"
    r"|(?P<points>[1-9]\d{0,2}(?:\.\d{3}){1,4}),0+"
    r"|(?P<exponent>\d(?:[.,]\d+)?[eE]\+?0?\d)"
)
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_BLANK_GROUPING = re.compile(r"(?<=\d)[\s'\u2019](?=\d{3}(\D|$))")


def parse_number(cell: object, decimal: DecimalMark = ".") -> float:
    """The cell's number, NaN if it is blank or null, and ValueError for anything else."""
    if cell is None:
        return math.nan
    if isinstance(cell, bool):
        raise ValueError(cell)
    text = _BLANK_GROUPING.sub("", str(cell).strip()).replace("\u2212", "-")
    if text.lower() in NO_VALUE:
        return math.nan
    if not isinstance(cell, str):
        return float(text)
    if _GROUPED[decimal].fullmatch(text):
        text = text.replace("," if decimal == "." else ".", "")
    return float(text.replace(decimal, "."))


def plain_size(text: str) -> str:
    """A size that is part of a kernel's name: `4096.000000` and `4,096` are both `4096`."""
    if not (match := _SIZE.fullmatch(text)):
        return text
    if whole := match["whole"]:
        return whole
    if match["exponent"]:
        number = float(text.replace(",", "."))
        return f"{number:.0f}" if number.is_integer() else text
    return re.sub(r"\D", "", match["grouped"] or match["points"])


def without_points(text: str) -> str:
    """`1.048.576` as `1048576`."""
    return text.replace(".", "") if _GROUPED[","].fullmatch(text) else text


def last_digit(cells: Iterable[object]) -> float:
    """The step to which a column was rounded, judged by its longest decimal part; else 0."""
    text = "\n".join(map(str, cells))
    if re.search(r"[.,](\d{7}|\d*[eE])", text):
        return 0.0
    for digits in range(6, 0, -1):
        if re.search(rf"[.,]\d{{{digits}}}(?![\d.,])", text):
            return 10.0**-digits
    return 0.0


def decimal_mark(cells: Iterable[object]) -> DecimalMark | str:
    """The decimal mark that `cells` prove; else a cell such as `1,234` that reads either way."""
    ambiguous = "."
    for cell in cells:
        if not isinstance(cell, str) or not ("," in cell or "." in cell):
            continue
        text = cell.strip()
        if _EITHER_WAY.fullmatch(text):
            ambiguous = text
            continue
        for mark, grouped in _GROUPED.items():
            if grouped.fullmatch(text):
                return mark
        if re.fullmatch(r"[+-]?[\d\s']*[.,]\d*([eE][+-]?\d+)?", text):
            return "," if "," in text else "."
    return ambiguous
