"""A sentence for each kernel that needs one: why it is so, and what to do next."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from benchcompare.analysis.verdicts.findings import Findings
from benchcompare.core import phrases
from benchcompare.core.model import Build, Floats, Side
from benchcompare.reports.comparison import ABOUT_PAYOFF
from benchcompare.stats.decision import UNSURE, WORSE, Decision
from benchcompare.stats.levels import median


def reasons(findings: Findings, builds: dict[int, Build]) -> dict[int, str]:
    """Column -> reason."""
    parts: dict[int, list[str]] = {}
    for column, text in (
        *findings.presence.reasons.items(),
        *((column, build.reason) for column, build in builds.items()),
        *_implausible(findings),
        *_causes(findings),
        *_undecided(findings.change.decision, "runs a side"),
        *_undecided(findings.payoffs.decision, "runs", ABOUT_PAYOFF),
    ):
        parts.setdefault(column, []).append(text)
    return {column: "; ".join(texts) for column, texts in parts.items()}


def baseline_change(findings: Findings) -> Floats:
    """How the untouched baseline moved, as a log cost; NaN unless both sides report one."""
    data = findings.data
    if not data.base or not (data.base.recommended.any() or data.head.recommended.any()):
        return np.full(len(data.kernels), np.nan)

    def level(side: Side) -> Floats:
        return median(data.cost(np.where(side.paired, side.baseline, np.nan)))

    return level(data.head) - level(data.base)


def _implausible(findings: Findings) -> Iterator[tuple[int, str]]:
    by_payoff = findings.payoffs.payoff == "implausible"
    for column in np.flatnonzero(findings.change.implausible | by_payoff).tolist():
        against = "its baseline" if by_payoff[column] else "base"
        yield column, f"over 50x faster than {against}; check that the kernel really ran"


def _causes(findings: Findings) -> Iterator[tuple[int, str]]:
    """Tell a machine that slowed down from an optimization that stopped working."""
    slower = findings.change.decision.outcome == WORSE
    if not findings.base_payoffs or not slower.any():
        return
    moved = baseline_change(findings)
    change = findings.change.decision.contrast.change
    old, new = findings.base_payoffs.speedup, findings.payoffs.speedup
    for column in np.flatnonzero(slower & np.isfinite(moved)).tolist():
        if math.isnan(old[column]) and math.isnan(new[column]):
            yield column, "the untouched baseline itself moved"
            continue
        share = moved[column] / change[column]
        baseline = f"the untouched baseline moved {phrases.change(math.exp(moved[column]))}"
        if math.isnan(new[column]):
            gain = f"its recommendation ({phrases.factor(old[column])}) was dropped"
        elif math.isnan(old[column]):
            gain = f"its new recommendation gives {phrases.factor(new[column])}"
        else:
            speedups = f"{phrases.factor(old[column])} to {phrases.factor(new[column])}"
            gain = f"the optimization lost gain ({speedups})"
        if share > 0.75:
            yield column, f"{baseline} as well: suspect the machine or toolchain"
        elif share < 0.25:
            yield column, f"{gain}, while the untouched baseline held"
        else:
            yield column, f"{gain}, and {baseline} (machine or toolchain)"


def _undecided(decision: Decision, runs: str, prefix: str = "") -> Iterator[tuple[int, str]]:
    columns = np.flatnonzero(decision.outcome == UNSURE)
    for column, more, margin, evidence in zip(
        columns.tolist(),
        decision.more_runs[columns].tolist(),
        np.expm1(np.minimum(decision.margin[columns], 10)).tolist(),
        decision.evidence[columns],
        strict=True,
    ):
        if math.isnan(more):
            yield column, f"{prefix}within the rounding of the source; record more digits"
            continue
        why = f"noise is ±{margin:.1%}" if margin < 10 else "noise is very large"
        if evidence == "history":
            why = "its history has noise or spikes this large"
        step = f"about {more:.0f} more {runs if more > 1 else runs.replace('runs', 'run')}"
        yield column, f"{prefix}{why}; {step} should settle it"
