"""Sort a comparison's kernels into tables. What fails the gate comes first."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from benchcompare.render.view import Column, Table, Tone
from benchcompare.render.views import comparison_columns as column
from benchcompare.render.views.comparison_columns import TONES, anchor, cost, loss, remark
from benchcompare.reports.comparison import Result, Row, Subject, Totals, labeller

_SMALL_SUITE = 20  # Kernels. Above this, a terminal only counts the unchanged ones.
_MACHINES = 24  # Columns in one table.


class _Kind(NamedTuple):
    title: str
    tone: Tone
    columns: tuple[Column[Row], ...]
    size: Callable[[Row], float] | None = None  # The largest comes first.
    subject: Subject | None = "verdict"  # Of the remarks that it shows.


def _gain(row: Row) -> float:
    return -cost(row)


def _time_lost(row: Row) -> float:
    return max(0, loss(row) if row.time_saved is None else -row.time_saved)


_CHANGES = (column.BASE, column.HEAD, column.CHANGE, column.INTERVAL, column.SHARE)
_GAINS = (column.BASELINE, column.OPTIMIZED, column.SPEEDUP)
# The most urgent first.
_KINDS = {
    "broken": _Kind("Failed or missing", "bad", (column.BASE, column.VERDICT)),
    "regressed": _Kind("Regressed", "bad", _CHANGES, cost),
    "implausible": _Kind("Implausibly fast", "bad", (*_CHANGES[:3], column.SPEEDUP)),
    "unpaid": _Kind(
        "Recommendations that did not pay off",
        "bad",
        (*_GAINS, column.TIME_LOST, column.PAYOFF),
        _time_lost,
        "payoff",
    ),
    "undecided": _Kind("Undecided", "warn", _CHANGES, cost),
    "accepted": _Kind("Accepted regressions", "warn", _CHANGES, cost),
    "short": _Kind(
        "Gains that fell short of the prediction",
        "warn",
        (column.PREDICTED, column.SPEEDUP, column.GAIN_INTERVAL),
        subject=None,
    ),
    "worn": _Kind(
        "Gains lost since base",
        "warn",
        (column.BASE_SPEEDUP, column.SPEEDUP, column.PAYOFF),
        subject="payoff",
    ),
    "undecided_payoff": _Kind(
        "Undecided recommendations", "warn", (*_GAINS, column.GAIN_INTERVAL), loss, "payoff"
    ),
    "still_broken": _Kind("Failed in base too", "warn", (column.VERDICT,)),
    "improved": _Kind("Improved", "good", _CHANGES, _gain),
    "added": _Kind("Added", "good", (column.HEAD, column.SHARE)),
    "paid_off": _Kind(
        "Paid off",
        "good",
        (*_GAINS, column.GAIN_INTERVAL, column.PREDICTED),
        lambda row: -loss(row),
        "payoff",
    ),
    "unchanged": _Kind("Unchanged", "good", _CHANGES),
    "other": _Kind("Measured, with no recommendation", "good", (column.HEAD, column.SHARE)),
}
_QUIET = (None, "paid_off", "not_recommended")
_BY_VERDICT = {"missing": "broken", "failed": "broken", "inconclusive": "undecided"}
_BY_PAYOFF = {"backfired": "unpaid", "no_gain": "unpaid", "inconclusive": "undecided_payoff"}
# The table that shows why a kernel breaks each rule.
_OF_RULE = {
    "failed": "broken",
    "missing": "broken",
    "suspect": "undecided",
    "inconclusive": "undecided",
    "backfired": "unpaid",
    "no_gain": "unpaid",
    "max_speedup_drop": "worn",
}


def tables(result: Result) -> list[Table[Any]]:
    kernels: list[Table[Any]] = list(_kernel_tables(result))
    failing = {_OF_RULE.get(reason.rule, reason.rule) for reason in result.gate.reasons}
    kernels.sort(key=lambda table: table.key not in failing)
    flagged = [table for table in kernels if table.tone != "good"]
    rest = [table for table in kernels if table.tone == "good"]
    if len(result.machines) > 1:  # The matrix has the same kernels.
        flagged = [_matrix(result), *(replace(table, folded=True) for table in flagged)]
    return [*flagged, *_breakdowns(result), *rest]


def _kernel_tables(result: Result) -> Iterator[Table[Row]]:
    members: dict[str, list[Row]] = defaultdict(list)
    for row in result.kernels:
        if (
            row.verdict == "unchanged"
            and row.payoff in _QUIET
            and not (row.reason or row.lost_payoff or row.fails)
        ):
            members["unchanged"].append(row)  # Most of a large suite, so it skips the rest.
            continue
        for key in _places(row, result.base is not None):
            members[key].append(row)
    label = labeller(result.kernels, briefly=True)
    for key, kind in _KINDS.items():
        if not (rows := members[key]):
            continue
        if kind.tone != "good" or kind.size or rows[0].share:
            size = kind.size or (lambda row: row.share or 0)
            rows.sort(key=lambda row: (not row.fails, row.muted, -size(row)))
        formats: tuple[str, ...] = ("text", "markdown", "html")
        if kind.tone == "good":  # The page has them in its full table.
            formats = ("text", "markdown")
        if key == "unchanged" and rows[0].share is None and len(result.kernels) > _SMALL_SUITE:
            formats = ("markdown",)
        yield Table(
            key=key,
            title=kind.title,
            tone=kind.tone,
            items=rows,
            name=label,
            columns=kind.columns,
            remark=partial(remark, subject=kind.subject) if kind.subject else lambda row: "",
            anchor=anchor,
            size=kind.size,
            folded=kind.tone == "good",
            only_in=formats,
        )


def _places(row: Row, compared: bool) -> Iterator[str]:
    """A kernel may be in one table for its verdict, and in others for its payoff."""
    verdict, payoff = row.verdict, row.payoff
    codes = [one.code for one in row.remarks]
    if row.cancelled:
        return  # The gate's reasons fold these into one line.
    if implausible := "implausible" in codes or payoff == "implausible":
        yield "implausible"
    if row.accepted:
        yield "accepted"
    elif "failed_before" in codes:
        yield "still_broken"
    elif verdict and not (implausible and verdict in ("improved", "unchanged")):
        yield _BY_VERDICT.get(verdict, verdict)
    elif not verdict and payoff in (None, "not_recommended"):
        yield "other"
    if payoff in _BY_PAYOFF:
        yield _BY_PAYOFF[payoff]
    elif "fell_short" in codes:
        yield "short"
    elif payoff == "paid_off" and not compared:
        yield "paid_off"
    if row.lost_payoff or "max_speedup_drop" in row.fails:
        yield "worn"


def _breakdowns(result: Result) -> Iterator[Table[Totals]]:
    every = (*column.CHANGE_TOTALS, *column.PAYOFF_TOTALS)
    group_by = result.settings.get("group_by", "group")
    for key, noun, parts, columns, folded in (
        ("groups", group_by, result.groups, every, False),
        ("categories", "kind of recommendation", result.categories, column.PAYOFF_TOTALS, False),
        ("machines", "machine", result.machines, every, True),
        ("suites", "suite", result.suites if len(result.suites) > 1 else [], every, True),
    ):
        yield Table(
            key=key,
            title=f"By {noun}",
            tone="plain",
            items=parts,
            name=lambda part: part.name or "(none)",
            columns=columns,
            noun=noun,
            folded=folded,
        )


def _matrix(result: Result) -> Table[dict[str, Row]]:
    """A line for each kernel that changed anywhere, and a column for each machine."""
    kernels: dict[tuple[str, str], dict[str, Row]] = defaultdict(dict)
    for row in result.kernels:
        kernels[row.suite, row.kernel][row.machine or ""] = row
    several_suites = len({suite for suite, _ in kernels}) > 1

    def answer(row: Row) -> str | None:
        return row.verdict if result.base or row.verdict else row.payoff

    def bad_on(rows: dict[str, Row]) -> list[str]:
        return [machine for machine, row in rows.items() if TONES.get(answer(row)) == "bad"]

    def cell(row: Row) -> str:
        figure = (column.CHANGE if result.base else column.SPEEDUP).cell(row)
        word = "accepted" if row.accepted else answer(row) if answer(row) in TONES else None
        return " ".join(filter(None, (figure, word))).replace("_", " ") or answer(row) or ""

    def on(machine: str) -> Column[dict[str, Row]]:
        return Column(
            machine or "(none)",
            lambda rows: cell(rows[machine]) if machine in rows else "-",
            lambda rows: TONES.get(answer(rows[machine]), "plain") if machine in rows else "plain",
        )

    def name(rows: dict[str, Row]) -> str:
        row = worst(rows)
        return f"{row.suite}/{row.kernel}" if several_suites and row.suite else row.kernel

    def worst(rows: dict[str, Row]) -> Row:
        return max(rows.values(), key=badness)

    def badness(row: Row) -> tuple[bool, float]:
        return bool(row.fails), cost(row) if result.base else loss(row)

    changed = [rows for rows in kernels.values() if any(answer(r) in TONES for r in rows.values())]
    return Table(
        key="matrix",
        title="Kernels that changed, by machine",
        tone="bad" if any(map(bad_on, changed)) else "plain",
        items=sorted(changed, key=lambda rows: badness(worst(rows)), reverse=True),
        name=name,
        columns=[on(part.name) for part in result.machines[:_MACHINES]],
        remark=lambda rows: (
            f"only on {bad[0]}" if len(bad := bad_on(rows)) == 1 < len(rows) else ""
        ),
        anchor=lambda rows: anchor(worst(rows)),
    )
