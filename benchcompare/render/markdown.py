"""The Markdown report, which fits a pull-request comment at any suite size."""

from __future__ import annotations

import math
from collections.abc import Callable
from shlex import quote

from benchcompare.render.answer import facts, headline
from benchcompare.render.names import Names
from benchcompare.render.sections import TOTALS, breakdowns, filled, label, sections
from benchcompare.render.templating import fill
from benchcompare.reports.comparison import Result

MAX_BYTES = 62_000  # GitHub allows 65,536; the rest is for a comment's marker and link
ICONS = {"good": "✅", "warn": "⚠️", "bad": "❌"}

NAME_LENGTH = 90
_BAR_CELLS = 8
_BAR_FULL = math.log(1.5)
_ROW_LIMITS = (500, 200, 100, 50, 20, 10, 5, 2, 1, 0)


def render(result: Result) -> str:
    with_suite = len(result.suites) > 1
    names = Names((label(row, with_suite) for row in result.kernels), NAME_LENGTH)
    values = {
        "result": result,
        "top": (top := headline(result)),
        "icon": ICONS[top.tone],
        "facts": list(facts(result)),
        "sections": sections(result),
        "breakdowns": breakdowns(result),
        "totals_columns": TOTALS,
        "filter": quote(result.rerun.filter) if result.rerun else "",
        "name": lambda row: names(label(row, with_suite)),
    }
    return largest_that_fits(
        lambda most: fill("report.md.j2", most=most, filled=filled, bar=_bar, **values)
    )


def largest_that_fits(with_rows: Callable[[int], str]) -> str:
    """`with_rows(n)` shows at most n rows of each table and list."""
    for most in _ROW_LIMITS:
        if len((report := with_rows(most)).encode()) <= MAX_BYTES:
            break
    return report


def _bar(size: float) -> str:
    """A full bar is a factor of 1.5 or more."""
    eighths = round(min(abs(size) / _BAR_FULL, 1) * _BAR_CELLS * 8)
    return "█" * (eighths // 8) + " ▏▎▍▌▋▊▉"[eighths % 8].strip()
