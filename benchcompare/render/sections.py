"""Sort a result's kernels into the tables that every report shows, worst first."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from benchcompare.core import phrases
from benchcompare.render.answer import Tone, geomean_change, geomean_speedup, recommended
from benchcompare.reports.comparison import Result, Row, Totals

T = TypeVar("T")


class Column(NamedTuple, Generic[T]):
    title: str
    cell: Callable[[T], str]


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    tone: Tone
    rows: list[Row]
    columns: tuple[Column[Row], ...]
    about_payoff: bool = False

    def size(self, row: Row) -> float:
        """Log cost, where positive is worse."""
        return loss(row) if self.about_payoff else cost(row)

    @property
    def has_sizes(self) -> bool:
        return self.key != "unchanged" and (CHANGE in self.columns or BASELINE in self.columns)

    def remark(self, row: Row) -> str:
        """The part of the kernel's remark that is about this section's question."""
        on_verdict, _, on_payoff = remark(row).partition("payoff: ")
        return on_payoff if self.about_payoff else on_verdict.rstrip("; ")

    def has_remarks(self, rows: list[Row]) -> bool:
        return any(map(self.remark, rows))


def label(row: Row, with_suite: bool) -> str:
    return f"{row.suite}/{row.kernel}" if with_suite and row.suite else row.kernel


def cost(row: Row) -> float:
    return math.log(row.ratio or 1) * (-1 if row.higher_is_better else 1)


def loss(row: Row) -> float:
    return -math.log(row.speedup or 1)


def value(number: float | None, row: Row) -> str:
    return "" if number is None else phrases.quantity(number, row.unit)


def _margin(middle: float | None, high: float | None) -> str:
    return f"±{min(high / middle - 1, 99.99):.1%}" if middle and high else ""


def _time_lost(row: Row) -> str:
    return phrases.quantity(-row.time_saved) if row.time_saved and row.time_saved < 0 else ""


BASE = Column[Row]("base", lambda row: value(row.base, row))
HEAD = Column[Row]("head", lambda row: value(row.head, row))
CHANGE = Column[Row]("change", lambda row: phrases.change(row.ratio) if row.ratio else "")
MARGIN = Column[Row]("95%", lambda row: _margin(row.ratio, row.ratio_high))
SHARE = Column[Row]("share", lambda row: "" if row.share is None else f"{row.share:.1%}")
VERDICT = Column[Row]("verdict", lambda row: row.verdict or "")
BASELINE = Column[Row]("baseline", lambda row: value(row.baseline, row))
OPTIMIZED = Column[Row]("optimized", lambda row: value(row.optimized, row))
SPEEDUP = Column[Row]("speedup", lambda row: phrases.factor(row.speedup) if row.speedup else "")
GAIN_MARGIN = Column[Row]("95%", lambda row: _margin(row.speedup, row.speedup_high))
WAS = Column[Row](
    "in base", lambda row: phrases.factor(row.base_speedup) if row.base_speedup else ""
)
LOST = Column[Row]("time lost", _time_lost)
PAYOFF = Column[Row]("payoff", lambda row: (row.payoff or "").replace("_", " "))

_CHANGES = (BASE, HEAD, CHANGE, MARGIN, SHARE)
_GAINS = (BASELINE, OPTIMIZED, SPEEDUP, GAIN_MARGIN)

# Key -> title, tone, columns, and whether it is about payoffs. Most urgent first.
_SECTIONS: dict[str, tuple[str, Tone, tuple[Column[Row], ...], bool]] = {
    "broken": ("Failed or missing", "bad", (BASE, VERDICT), False),
    "regressed": ("Regressed", "bad", _CHANGES, False),
    "implausible": ("Implausibly fast", "bad", (BASE, HEAD, CHANGE, SPEEDUP), False),
    "unpaid": ("Recommendations that did not pay off", "bad", (*_GAINS[:3], LOST, PAYOFF), True),
    "worn": ("Gains lost since base", "warn", (WAS, SPEEDUP, PAYOFF), True),
    "undecided": ("Undecided", "warn", _CHANGES, False),
    "undecided_payoff": ("Undecided recommendations", "warn", _GAINS, True),
    "still_broken": ("Failed, and not known to have worked", "warn", (VERDICT,), False),
    "improved": ("Improved", "good", _CHANGES, False),
    "added": ("Added", "good", (HEAD, SHARE), False),
    "paid_off": ("Paid off", "good", _GAINS, True),
    "unchanged": ("Unchanged", "good", _CHANGES, False),
    "other": ("Measured, with no recommendation", "good", (HEAD, SHARE), False),
}
_BY_VERDICT = {"missing": "broken", "failed": "broken", "inconclusive": "undecided"}
_BY_PAYOFF = {"backfired": "unpaid", "no_gain": "unpaid", "inconclusive": "undecided_payoff"}


def sections(result: Result) -> list[Section]:
    """Those that have rows. A kernel may be in one for its verdict and one for its payoff."""
    members: dict[str, list[Row]] = {key: [] for key in _SECTIONS}
    for row in result.kernels:
        if row.cancelled:
            continue  # the gate's reasons fold these into one line
        verdict, payoff = row.verdict, row.payoff
        if payoff == "implausible" or "implausible" in row.fails:
            members["implausible"].append(row)
            if verdict in (None, "improved", "unchanged"):
                continue
        if verdict == "failed" and row.base is None:
            members["still_broken"].append(row)
        elif verdict:
            members[_BY_VERDICT.get(verdict, verdict)].append(row)
        elif payoff is None or payoff == "not_recommended":
            members["other"].append(row)
        if payoff in _BY_PAYOFF:
            members[_BY_PAYOFF[payoff]].append(row)
        elif payoff == "paid_off" and not result.base:
            members["paid_off"].append(row)
        if row.lost_payoff or (row.fails and "max_speedup_drop" in row.fails):
            members["worn"].append(row)
    found = [
        Section(key, *_SECTIONS[key][:2], rows, *_SECTIONS[key][2:])
        for key, rows in members.items()
        if rows
    ]
    for section in found:
        section.rows.sort(key=_order(section))
    return found


def _order(section: Section) -> Callable[[Row], float | tuple[bool, bool, float]]:
    if section.key in ("unchanged", "other"):
        return lambda row: -(row.share or 0)
    sign = 1 if section.tone == "good" else -1
    return lambda row: (not row.fails, row.muted, sign * section.size(row))


def filled(columns: Sequence[Column[T]], rows: Sequence[T]) -> list[Column[T]]:
    """The columns that have something to show for these rows."""
    return [column for column in columns if any(map(column.cell, rows))]


def remark(row: Row) -> str:
    """What is said beside a kernel's numbers."""
    tags = ["muted"] * row.muted + ["suspect"] * ("suspect" in row.fails)
    return "; ".join([*tags, row.reason] if row.reason else tags)


def describe(row: Row) -> str:
    """A kernel on one line."""
    columns = (BASE, HEAD, CHANGE, SPEEDUP, PAYOFF)
    figures = [f"{column.title} {text}" for column in columns if (text := column.cell(row))]
    unconfirmed = "unconfirmed" if row.evidence in ("single", "samples") else ""
    return ", ".join(filter(None, (row.verdict, *figures, unconfirmed, remark(row))))


def _verdict_count(verdict: str) -> Column[Totals]:
    return Column(verdict, lambda t: f"{n:,}" if (n := t.verdicts.get(verdict)) else "")  # type: ignore[call-overload]


def _paid(totals: Totals) -> str:
    count = recommended(totals)
    return f"{totals.payoffs.get('paid_off', 0):,} of {count:,}" if count else ""


TOTALS: tuple[Column[Totals], ...] = (
    Column("kernels", lambda totals: f"{totals.kernels:,}"),
    _verdict_count("regressed"),
    _verdict_count("improved"),
    Column("geomean change", geomean_change),
    Column("paid off", _paid),
    Column(
        "weighted speedup",
        lambda t: geomean_speedup(
            t.speedup_weighted, t.speedup_weighted_low, t.speedup_weighted_high
        ),
    ),
    Column("saved", lambda t: phrases.quantity(t.time_saved) if t.time_saved else ""),
    Column("lost", lambda t: phrases.quantity(t.time_lost) if t.time_lost else ""),
)


def breakdowns(result: Result) -> list[tuple[str, list[Totals]]]:
    """Totals by group, and by suite where there are several, each with its title."""
    by_suite = result.suites if len(result.suites) > 1 else []
    tables = [(result.settings.get("group_by", "group"), result.groups), ("suite", by_suite)]
    return [(title, totals) for title, totals in tables if totals]
