"""How each figure of a kernel, or of a group of kernels, is written in a table."""

from __future__ import annotations

import math
import zlib

from benchcompare.core import phrases
from benchcompare.render.view import Column, Tone
from benchcompare.render.views.comparison_summary import (
    geomean_change,
    geomean_speedup,
    recommended,
)
from benchcompare.reports.comparison import Row, Subject, Totals, Verdict

TONES: dict[str | None, Tone] = {
    **dict.fromkeys(("regressed", "backfired", "failed", "missing", "implausible"), "bad"),
    **dict.fromkeys(("inconclusive", "no_gain"), "warn"),
    **dict.fromkeys(("improved", "paid_off"), "good"),
}


def cost(row: Row) -> float:
    """The change as a logarithm, where positive is worse."""
    return math.log(row.ratio or 1) * (-1 if row.higher_is_better else 1)


def loss(row: Row) -> float:
    return -math.log(row.speedup or 1)


def anchor(row: Row) -> str:
    """From the name, so that a link to a kernel still works in the next report."""
    name = f"{row.suite}/{row.kernel}".encode()
    return f"k{zlib.crc32(name):x}{zlib.adler32(name + str(row.machine).encode()) % 65521:x}"


def remark(row: Row, subject: Subject | None = None) -> str:
    """What is said beside a kernel's numbers, on one subject or on both."""
    parts = ["muted"] * row.muted + ["suspect"] * ("suspect" in row.fails)
    if row.accepted and subject != "payoff":
        parts.append(f"accepted: {row.accepted}")
    if subject and row.remarks:
        parts += (str(one) for one in row.remarks if one.subject == subject)
    elif row.reason:
        parts.append(row.reason)
    return "; ".join(parts)


def describe(row: Row) -> str:
    """A kernel on one line."""
    columns = (BASE, HEAD, CHANGE, SPEEDUP, PAYOFF)
    figures = [f"{column.title} {text}" for column in columns if (text := column.cell(row))]
    unconfirmed = "unconfirmed" if row.evidence and not row.confirmed else ""
    return ", ".join(filter(None, (row.verdict, *figures, unconfirmed, remark(row))))


def _value(number: float | None, row: Row) -> str:
    return "" if number is None else phrases.quantity(number, row.unit)


def _factor(ratio: float | None) -> str:
    return phrases.factor(ratio) if ratio else ""


def _time_lost(row: Row) -> str:
    if row.time_saved is None:
        return ""
    return phrases.quantity(-row.time_saved) if row.time_saved < 0 else "none"


BASE = Column[Row]("base", lambda row: _value(row.base, row), minor=True)
HEAD = Column[Row]("head", lambda row: _value(row.head, row), minor=True)
CHANGE = Column[Row]("change", lambda row: phrases.change(row.ratio) if row.ratio else "")
INTERVAL = Column[Row](
    "95% range", lambda row: phrases.change_range(row.ratio_low, row.ratio_high), minor=True
)
SHARE = Column[Row](
    "share", lambda row: "" if row.share is None else f"{row.share:.1%}", minor=True
)
VERDICT = Column[Row](
    "verdict", lambda row: row.verdict or "", lambda row: TONES.get(row.verdict, "plain")
)
BASELINE = Column[Row]("baseline", lambda row: _value(row.baseline, row))
OPTIMIZED = Column[Row]("optimized", lambda row: _value(row.optimized, row))
SPEEDUP = Column[Row]("speedup", lambda row: _factor(row.speedup))
GAIN_INTERVAL = Column[Row](
    "95% range", lambda row: phrases.factor_range(row.speedup_low, row.speedup_high)
)
PREDICTED = Column[Row](
    "predicted", lambda row: phrases.factor_range(*row.predicted_speedup or (None, None))
)
BASE_SPEEDUP = Column[Row]("in base", lambda row: _factor(row.base_speedup))
TIME_LOST = Column[Row]("time lost", _time_lost)
PAYOFF = Column[Row](
    "payoff",
    lambda row: (row.payoff or "").replace("_", " "),
    lambda row: TONES.get(row.payoff, "plain"),
)


def _count_of(verdict: Verdict) -> Column[Totals]:
    return Column(verdict, lambda part: f"{n:,}" if (n := part.verdicts.get(verdict)) else "")


def _paid_off(part: Totals) -> str:
    count = recommended(part)
    return f"{part.payoffs.get('paid_off', 0):,} of {count:,}" if count else ""


def _weighted_speedup(part: Totals) -> str:
    return geomean_speedup(
        part.speedup_weighted, part.speedup_weighted_low, part.speedup_weighted_high
    )


CHANGE_TOTALS: tuple[Column[Totals], ...] = (
    Column("kernels", lambda part: f"{part.kernels:,}"),
    _count_of("regressed"),
    _count_of("improved"),
    Column("geomean change", geomean_change),
)
PAYOFF_TOTALS: tuple[Column[Totals], ...] = (
    Column("paid off", _paid_off),
    Column("weighted speedup", _weighted_speedup),
    Column("saved", lambda part: phrases.quantity(part.time_saved) if part.time_saved else ""),
    Column("lost", lambda part: phrases.quantity(part.time_lost) if part.time_lost else ""),
)
