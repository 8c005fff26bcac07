"""The one-line answer, and the few lines of totals under it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterator
from typing import Literal, NamedTuple

from benchcompare.core import phrases
from benchcompare.core.phrases import counted
from benchcompare.reports.comparison import Result, Totals

Tone = Literal["good", "warn", "bad"]

_LENGTH = 80
_RULE_WORDS = {
    "no_gain": "gained nothing",
    "inconclusive": "undecided",
    "max_speedup_drop": "lost speedup",
    "min_geomean": "geomean speedup too low",
    "max_total": "total time over its limit",
}


class Headline(NamedTuple):
    status: str
    detail: str
    tone: Tone

    def __str__(self) -> str:
        return f"{self.status}{',' if self.detail.startswith('but ') else ':'} {self.detail}"


def headline(result: Result) -> Headline:
    notes = {note.code: note for note in result.notes}
    unconfirmed = "unconfirmed" in notes and notes["unconfirmed"].prominent
    if result.gate.passed and "identical_sides" in notes:
        return Headline("PASS", "nothing new was measured; base and head are identical", "warn")
    if result.gate.passed:
        status, parts, tone = _passed(result)
    else:
        counts = Counter(rule for row in result.kernels for rule in row.fails)
        rules = dict.fromkeys(reason.rule for reason in result.gate.reasons)
        status, tone = "FAIL", "bad"
        parts = [_part(counts[rule], rule) for rule in rules] or ["the gate failed"]
        parts += _unpaid(result, without=rules)
    suffix = " (unconfirmed)" if unconfirmed else ""
    while len(parts) > 1 and len(f"{status}: {', '.join(parts)}{suffix}") > _LENGTH:
        parts, suffix = parts[:-1], suffix if suffix.startswith(",") else f", and more{suffix}"
    return Headline(status, ", ".join(parts) + suffix, tone)


def _part(count: int, rule: str) -> str:
    words = _RULE_WORDS.get(rule, rule)
    return f"{count:,} {words}" if count else words


def _unpaid(result: Result, without: Container[str]) -> list[str]:
    payoffs = result.summary.payoffs
    count = sum(payoffs.get(p, 0) for p in ("backfired", "no_gain") if p not in without)
    return [f"{counted(count, 'recommendation')} did not pay off"] if count else []


def _passed(result: Result) -> tuple[str, list[str], Tone]:
    verdicts, payoffs = result.summary.verdicts, result.summary.payoffs
    undecided = sum("inconclusive" in (row.verdict, row.payoff) for row in result.kernels)
    concerns = [_part(verdicts[v], v) for v in ("regressed", "failed", "missing") if v in verdicts]
    concerns += _unpaid(result, without=())
    concerns += [_part(payoffs["implausible"], "implausible")] if "implausible" in payoffs else []
    if undecided:
        parts = [f"{counted(undecided, 'kernel')} inconclusive", "gate passed", *concerns]
        return "UNDECIDED", parts, "warn"
    if concerns:
        return "PASS", [f"but {concerns[0]}", *concerns[1:]], "warn"
    kernels = counted(result.summary.kernels, "kernel")
    if result.base:
        others = [_part(verdicts[v], v) for v in ("improved", "added") if v in verdicts]
        compared = counted(result.summary.kernels - verdicts.get("added", 0), "kernel")
        return "PASS", [f"no regression in {compared}", *others], "good"
    if paid := payoffs.get("paid_off"):
        return "PASS", [f"{paid:,} of {counted(paid, 'recommendation')} paid off"], "good"
    return "PASS", [f"{kernels} read", "no recommendation to audit"], "warn"


def recommended(totals: Totals) -> int:
    return sum(count for payoff, count in totals.payoffs.items() if payoff != "not_recommended")


def geomean_change(totals: Totals) -> str:
    if totals.ratio_geomean is None:
        return ""
    text = phrases.change(totals.ratio_geomean)
    if totals.ratio_geomean_low and totals.ratio_geomean_high:
        low, high = map(phrases.change, (totals.ratio_geomean_low, totals.ratio_geomean_high))
        return f"{text} ({low} to {high})"
    return text


def geomean_speedup(value: float | None, low: float | None, high: float | None) -> str:
    if value is None:
        return ""
    return f"{value:.3f}x" + (f" ({low:.3f} to {high:.3f})" if low and high else "")


def facts(result: Result) -> Iterator[tuple[str, str]]:
    """A label and a line for each overall figure that this result has."""
    summary = result.summary
    counts = ", ".join(f"{count:,} {verdict}" for verdict, count in summary.verdicts.items())
    runs = counted(result.head.runs, "run")
    if result.base:
        same = result.base.runs == result.head.runs
        runs = f"{runs} a side" if same else f"{result.base.runs} base and {runs} of head"
    limit = f"threshold {phrases.percent(result.threshold)}"
    yield "Kernels", f"{counts if result.base else f'{summary.kernels:,}'}; {runs}; {limit}"
    if change := geomean_change(summary):
        total = f"; total {phrases.change(summary.total_ratio)}" if summary.total_ratio else ""
        yield (
            "Rate" if summary.higher_is_better else "Cost" if not total else "Time",
            f"geomean {change}{total}",
        )
    if count := recommended(summary):
        saved, lost = map(phrases.quantity, (summary.time_saved, summary.time_lost))
        times = f"; saved {saved}, lost {lost}" if summary.time_saved or summary.time_lost else ""
        paid = summary.payoffs.get("paid_off", 0)
        yield "Payoff", f"{paid:,} of {counted(count, 'recommendation')} paid off{times}"
    if summary.speedup_weighted:
        weighted = geomean_speedup(
            summary.speedup_weighted, summary.speedup_weighted_low, summary.speedup_weighted_high
        )
        plain = geomean_speedup(
            summary.speedup_geomean, summary.speedup_geomean_low, summary.speedup_geomean_high
        )
        yield "Speedup", f"geomean {weighted} weighted; {plain} unweighted"
    if summary.fast_p:
        yield "fast_p", ", ".join(f"{share:.2f} at {p}" for p, share in summary.fast_p.items())
    if cost := result.cost:
        yield (
            "Measured",
            (
                f"{cost.measurements:,} kernel runs in {counted(cost.rounds, 'round')}; against "
                f"{cost.measurements_at_ten_runs:,} for ten runs of everything "
                f"({cost.runs_per_side:.2f} runs a side)"
            ),
        )
