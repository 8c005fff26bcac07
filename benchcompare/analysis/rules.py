"""The gate's rules. Each entry has a rule's test, its default and its wording."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from benchcompare.analysis.gain import required_gain
from benchcompare.analysis.verdicts.findings import Findings
from benchcompare.core import phrases
from benchcompare.core.model import Bools
from benchcompare.reports.comparison import Row, Totals
from benchcompare.reports.report import Status


@dataclass(frozen=True)
class KernelRule:
    """A rule that single kernels break."""

    test: Callable[[Findings], Bools]
    default: bool | None  # None where the rule is on whenever its limit is given.
    word: str  # After a count, in the headline.
    one: str
    several: str
    # How bad a kernel is, and its figure. Without it, the kernels are only named.
    size: Callable[[Row], tuple[float, str]] | None = None
    advice: str = ""
    status: Status = "fail"
    acceptable: bool = False  # An accepted regression does not break it.


def _change(row: Row) -> tuple[float, str]:
    if row.verdict is None:
        return _speedup(row)
    if row.ratio is None:
        return math.inf, f"{row.base or 0:g} to {row.head or 0:g}"
    return 1 / row.ratio if row.higher_is_better else row.ratio, phrases.change(row.ratio)


def _speedup(row: Row) -> tuple[float, str]:
    return -(row.speedup or 1), phrases.factor(row.speedup or 1)


def _speedup_drop(row: Row) -> tuple[float, str]:
    was, now = row.base_speedup or 1, row.speedup or 1
    return was / now, f"{phrases.factor(was)} to {phrases.factor(now)}"


def _undecided(findings: Findings) -> Bools:
    answers = findings.change.verdict if findings.data.base else findings.payoffs.payoff
    return answers == "inconclusive"


def _lost_speedup(findings: Findings) -> Bools:
    """Also where head has no speedup to check, since then the limit would check nothing."""
    drop, old = findings.speedup_drop, findings.base_payoffs
    if not drop or not old:
        return np.zeros(len(findings.data.kernels), bool)
    unchecked = old.counted & findings.change.matched & (drop.runs == 0)
    return (drop.alarming & ~findings.presence.failed) | unchecked


KERNEL_RULES = {
    "regressed": KernelRule(
        test=lambda found: found.change.verdict == "regressed",
        default=True,
        word="regressed",
        one="kernel regressed",
        several="kernels regressed",
        size=_change,
        acceptable=True,
    ),
    "failed": KernelRule(
        test=lambda found: found.presence.failed & ~found.presence.never_worked,
        default=True,
        word="failed",
        one="kernel failed",
        several="kernels failed",
    ),
    "missing": KernelRule(
        test=lambda found: found.presence.missing & ~found.limits.may_be_missing,
        default=True,
        word="missing",
        one="kernel is missing from head",
        several="kernels are missing from head",
        advice="A crashed kernel is often just left out. If it was removed on purpose, pass "
        "--allow-missing PATTERN.",
    ),
    "suspect": KernelRule(
        test=lambda found: found.change.decision.suspect & (found.change.verdict == "inconclusive"),
        default=True,
        word="suspect",
        one="kernel looks much slower, but noise could explain it",
        several="kernels look much slower, but noise could explain it",
        size=_change,
        advice="Rerun to settle it.",
        status="undecided",
        acceptable=True,
    ),
    "implausible": KernelRule(
        test=lambda found: found.implausible,
        default=True,
        word="implausible",
        one="kernel is implausibly fast",
        several="kernels are implausibly fast",
        advice="Usually such a kernel did not run. If the gain is real, pass --allow implausible.",
    ),
    "inconclusive": KernelRule(
        test=_undecided,
        default=False,
        word="inconclusive",
        one="kernel is undecided",
        several="kernels are undecided",
        size=_change,
        advice="Rerun to settle it.",
        status="undecided",
        acceptable=True,
    ),
    "backfired": KernelRule(
        test=lambda found: found.payoffs.decision.alarming & found.payoffs.counted,
        default=False,
        word="backfired",
        one="recommendation backfired",
        several="recommendations backfired",
        size=_speedup,
    ),
    "no_gain": KernelRule(
        test=lambda found: found.payoffs.payoff == "no_gain",
        default=False,
        word="gained nothing",
        one="recommendation gained nothing",
        several="recommendations gained nothing",
        size=_speedup,
    ),
    "max_speedup_drop": KernelRule(
        test=_lost_speedup,
        default=None,
        word="lost speedup",
        one="speedup fell too far",
        several="speedups fell too far",
        size=_speedup_drop,
        acceptable=True,
    ),
}


class Breach(NamedTuple):
    """How a whole comparison breaks a limit."""

    summary: str
    message: str
    status: Status = "fail"


def _min_geomean(findings: Findings, totals: Totals) -> Breach | None:
    least, geomean = findings.settings.min_geomean, totals.speedup_weighted
    summary = "geomean speedup too low"
    if least is None or (geomean and (geomean > least or math.isclose(geomean, least))):
        return None
    if geomean is None:
        return Breach(summary, f"There is no recommended kernel to reach a speedup of {least:g}x.")
    return Breach(summary, f"The weighted geomean speedup is {geomean:.3f}x, below {least:g}x.")


def _max_total(findings: Findings, totals: Totals) -> Breach | None:
    most, total = findings.settings.max_total, totals.total_ratio
    summary = "total time over its limit"
    if most is None or not findings.data.base:
        return None
    if total is None:
        return Breach(summary, "There are no matched times to sum for --max-total.")
    if total < 1 + most or math.isclose(total, 1 + most):
        return None
    change, limit = phrases.change(total), phrases.percent(most)
    return Breach(summary, f"Total time changed by {change}, over {limit}.")


def _require_gain(findings: Findings, totals: Totals) -> Breach | None:
    gain = required_gain(findings)
    if gain is None or gain.status == "pass":
        return None
    summary = "required gain not met" if gain.status == "fail" else "required gain not shown yet"
    return Breach(summary, gain.message, gain.status)


# Each is on whenever its limit is given.
LIMITS = {"min_geomean": _min_geomean, "max_total": _max_total, "require_gain": _require_gain}
