"""What to say of each kernel that needs it: why it is so, and what to do next."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from benchcompare.analysis.verdicts.findings import Findings
from benchcompare.core import phrases
from benchcompare.core.model import LAUNCH_FIELDS, Build, Dataset, Floats, Side
from benchcompare.core.samples import median
from benchcompare.reports.comparison import Remark, Subject
from benchcompare.stats.decision import UNSURE, WORSE, Decision

Remarks = Iterator[tuple[int, Remark]]
Differences = dict[int, dict[str, tuple[str, str]]]


def remarks_on(
    findings: Findings, builds: dict[int, Build], differences: Differences
) -> dict[int, list[Remark]]:
    found: dict[int, list[Remark]] = defaultdict(list)
    for column, why in findings.presence.reasons.items():
        found[column].append(Remark("failure", "verdict", why))
    for column in np.flatnonzero(
        findings.presence.failed & findings.presence.never_worked
    ).tolist():
        found[column].append(Remark("failed_before", "verdict", "it failed in base too"))
    for column, build in builds.items():
        code = "build_cancelled" if build.cancelled else "build_failed"
        found[column].append(Remark(code, "verdict", build.reason))
    for column, remark in (
        *_implausible(findings),
        *_launches(findings, differences),
        *_causes(findings),
        *_undecided(findings.change.decision, "verdict"),
        *_undecided(findings.payoffs.decision, "payoff"),
        *_set_aside(findings.change.decision, "verdict"),
        *_set_aside(findings.payoffs.decision, "payoff"),
        *_predictions(findings),
    ):
        found[column].append(remark)
    return found


def differences_of(data: Dataset) -> Differences:
    """Each field that differs between the sides, and a profile's call count."""
    found = {
        column: {name: (old, new) for name, (old, new) in fields.items()}
        for column, fields in data.differences.items()
    }
    if data.base:
        old_calls, new_calls = np.round(data.base.calls), np.round(data.head.calls)
        for column in np.flatnonzero(np.abs(new_calls - old_calls) > 0).tolist():
            calls = f"{old_calls[column]:.0f}", f"{new_calls[column]:.0f}"
            found.setdefault(column, {})["calls"] = calls
    return found


def baseline_change(findings: Findings) -> Floats:
    """How the untouched baseline moved, as a log cost; NaN unless both sides report one."""
    data = findings.data
    if not data.base or not (data.base.recommended.any() or data.head.recommended.any()):
        return np.full(len(data.kernels), np.nan)

    def typical(side: Side) -> Floats:
        return median(data.cost(np.where(side.paired, side.baseline, np.nan)))

    return typical(data.head) - typical(data.base)


def _implausible(findings: Findings) -> Remarks:
    for column in np.flatnonzero(findings.implausible).tolist():
        against = "base" if findings.change.implausible[column] else "its baseline"
        message = f"over {findings.settings.implausible:g}x faster than {against}"
        yield column, Remark("implausible", "verdict", message, "check that the kernel really ran")


def _launches(findings: Findings, differences: Differences) -> Remarks:
    """What else changed on a kernel whose time did, or that nothing did."""
    data = findings.data
    known = {name: data.attributes[name] for name in LAUNCH_FIELDS if name in data.attributes}
    if not known and not differences:
        return
    changed = np.isin(findings.change.verdict, ("regressed", "improved", "inconclusive"))
    for column in np.flatnonzero(changed).tolist():
        fields = dict(differences.get(column, {}))
        if (scratch := fields.get("scratch")) and scratch[0] == "0":
            message = (
                f"it started to spill: scratch went from 0 to {fields.pop('scratch')[1]} bytes"
            )
            yield column, Remark("spills", "verdict", message)
        elif not fields and (same := [name for name, values in known.items() if values[column]]):
            yield column, Remark("same_launch", "verdict", f"no change in {', '.join(same)}")
        if fields:
            parts = (f"{name} went from {old} to {new}" for name, (old, new) in fields.items())
            yield column, Remark("differences", "verdict", ", ".join(parts))


def _causes(findings: Findings) -> Remarks:
    """Tell a machine that slowed down from an optimization that stopped working."""
    slower = findings.change.decision.outcome == WORSE
    if not findings.base_payoffs or not slower.any():
        return
    moved = baseline_change(findings)
    change = findings.change.decision.contrast.change
    old, new = findings.base_payoffs.speedup, findings.payoffs.speedup
    for column in np.flatnonzero(slower & np.isfinite(moved)).tolist():
        message = _cause(old[column], new[column], moved[column], change[column])
        yield column, Remark("cause", "verdict", message)


def _cause(old_speedup: float, new_speedup: float, moved: float, change: float) -> str:
    if math.isnan(old_speedup) and math.isnan(new_speedup):
        return "the untouched baseline itself moved"
    baseline = f"the untouched baseline moved {phrases.change(math.exp(moved))}"
    if math.isnan(new_speedup):
        gain = f"its recommendation ({phrases.factor(old_speedup)}) was dropped"
    elif math.isnan(old_speedup):
        gain = f"its new recommendation gives {phrases.factor(new_speedup)}"
    else:
        speedups = f"{phrases.factor(old_speedup)} to {phrases.factor(new_speedup)}"
        gain = f"the optimization lost gain ({speedups})"
    if moved > 0.75 * change:
        return f"{baseline} as well: suspect the machine or toolchain"
    if moved < 0.25 * change:
        return f"{gain}, while the untouched baseline held"
    return f"{gain}, and {baseline} (machine or toolchain)"


def _undecided(decision: Decision, subject: Subject) -> Remarks:
    for column in np.flatnonzero(decision.outcome == UNSURE).tolist():
        if math.isnan(more := decision.more_runs.item(column)):
            why = "within the rounding of the source"
            yield column, Remark("rounding", subject, why, "record more digits")
            continue
        why = "noise could explain or hide a change"
        if decision.evidence[column] == "history":
            why = "its history has noise or spikes this large"
        runs = phrases.counted(int(more), "more run") + " a side" * (subject == "verdict")
        yield column, Remark("noise", subject, why, f"about {runs} should settle it")


def _set_aside(decision: Decision, subject: Subject) -> Remarks:
    for column in np.flatnonzero(decision.set_aside).tolist():
        message = f"{phrases.counted(decision.set_aside.item(column), 'slow run')} set aside"
        if decision.evidence[column] == "history":
            message = "base's run was a stray, so the recent runs of the history stand in for it"
        yield column, Remark("set_aside", subject, message)


def _predictions(findings: Findings) -> Remarks:
    """A recommendation fell short if even the top of its interval is under what was predicted."""
    payoffs = findings.payoffs
    best = payoffs.speedup * np.exp(np.minimum(np.nan_to_num(payoffs.decision.margin), 200))
    for column, (low, high) in findings.data.predictions.items():
        if best[column] < low:
            predicted = f"{phrases.factor(low)} to {phrases.factor(high)}"
            yield column, Remark("fell_short", "payoff", f"fell short of the predicted {predicted}")
