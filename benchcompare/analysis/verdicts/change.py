"""Did head get slower than base? A verdict for every kernel."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from benchcompare.analysis.verdicts.limits import Limits
from benchcompare.analysis.verdicts.presence import Presence
from benchcompare.core.model import Bools, Dataset, Floats, Objects, Side, Summary
from benchcompare.core.notes import Note
from benchcompare.core.phrases import listed
from benchcompare.stats.decision import Decision, Samples, decide

_VERDICTS = np.array([None, "unchanged", "regressed", "improved", "inconclusive"], object)


@dataclass(frozen=True)
class Change:
    verdict: Objects
    base: Floats
    head: Floats
    base_values: Floats  # the runs that were compared
    head_values: Floats
    matched: Bools  # measured on both sides, and failed on neither
    implausible: Bools
    decision: Decision
    notes: list[Note]


def judge_change(data: Dataset, limits: Limits, presence: Presence, sequential: bool) -> Change:
    by_baseline, notes = _unequal_suites(data)
    head, head_samples = _compared(data.head, by_baseline)
    base, base_samples = np.full((1, len(data.kernels)), np.nan), head_samples
    rounding: Floats | float = 0.0
    history = None
    if data.base:
        base, base_samples = _compared(data.base, by_baseline)
        step = (data.base.resolution + data.head.resolution) / 2
        rounding = np.log1p(1.001 * step / np.fmin(np.fmin.reduce(base), np.fmin.reduce(head)))
    if data.history:
        history = data.cost(_compared(data.history, by_baseline)[0])
    head[:, presence.failed] = np.nan
    samples = Samples(
        data.cost(base),
        data.cost(head),
        limits.in_log(np.fmin.reduce(base), np.fmin.reduce(head)),
        repeats=(base_samples, head_samples),
        rounding=rounding,
        history=history,
        sequential=sequential,
    )
    decision = decide(samples)
    verdict = _VERDICTS[decision.outcome]
    verdict[presence.added] = "added"
    verdict[presence.missing] = "missing"
    verdict[presence.failed] = "failed"
    best_gain = decision.contrast.before - np.fmin.reduce(samples.after)
    return Change(
        verdict,
        data.typical(base, decision.contrast.before),
        data.typical(head, decision.contrast.after),
        base,
        head,
        decision.runs > 0,
        (best_gain > limits.implausible) & np.isnan(data.zero),
        decision,
        notes,
    )


def _unequal_suites(data: Dataset) -> tuple[Bools, list[Note]]:
    """Where only one side has optimized times, like can be compared with like only by baseline."""
    by_baseline = np.zeros(len(data.kernels), bool)
    suites: dict[str, list[str]] = {"base": [], "head": []}
    for group, columns in data.groups.items() if data.base else ():
        assert data.base
        in_base, in_head = (side.paired[:, columns].any() for side in (data.base, data.head))
        if in_base != in_head and data.base.runs[group] and data.head.runs[group]:
            by_baseline[columns] = True
            optimized = data.base if in_base else data.head
            if optimized.recommended[:, columns].any():
                suites["base" if in_base else "head"].append(group.suite)
    return by_baseline, [
        Note(
            "baselines_compared",
            f"Only {side} has optimized times{f' for {listed(names)}' if any(names) else ''}, "
            "so baselines are compared with baselines.",
            prominent=True,
        )
        for side, names in suites.items()
        if names
    ]


def _compared(side: Side, by_baseline: Bools) -> tuple[Floats, Summary]:
    values = np.where(by_baseline, side.baseline, side.values)
    # An analysis-only run among optimized ones does not show what the side delivers.
    values[~side.paired & side.recommended.any(axis=0) & ~by_baseline] = np.nan
    own, baseline = side.samples, side.baseline_samples
    assert own.spread is not None and own.count is not None
    assert baseline.spread is not None and baseline.count is not None
    return values, Summary(
        own.typical,
        np.where(by_baseline, baseline.spread, own.spread),
        np.where(by_baseline, baseline.count, own.count),
    )
