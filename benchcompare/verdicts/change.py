"""Did head get slower than base? A verdict for every kernel."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from benchcompare.model import Bools, Floats, Grid, Objects, Side, Values
from benchcompare.phrases import listed
from benchcompare.result import Note
from benchcompare.verdicts.limits import Limits
from benchcompare.verdicts.presence import Presence
from benchcompare.verdicts.ruling import IMPLAUSIBLE, Question, Ruling, rule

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
    ruling: Ruling
    notes: list[Note]


def judge_change(grid: Grid, limits: Limits, presence: Presence, budget: float) -> Change:
    by_baseline, notes = _unequal_suites(grid)
    head, head_samples = _compared(grid.head, by_baseline)
    base, base_samples = np.full((1, len(grid.kernels)), np.nan), head_samples
    rounding: Floats | float = 0.0
    history = None
    if grid.base:
        base, base_samples = _compared(grid.base, by_baseline)
        step = (grid.base.resolution + grid.head.resolution) / 2
        rounding = np.log1p(1.001 * step / np.fmin(np.fmin.reduce(base), np.fmin.reduce(head)))
    if grid.history:
        history = grid.cost(_compared(grid.history, by_baseline)[0])
    head[:, presence.failed] = np.nan
    question = Question(
        grid.cost(base),
        grid.cost(head),
        limits.in_log(np.fmin.reduce(base), np.fmin.reduce(head)),
        samples=(base_samples, head_samples),
        rounding=rounding,
        history=history,
    )
    ruling = rule(question, budget)
    verdict = _VERDICTS[ruling.outcome]
    verdict[presence.added] = "added"
    verdict[presence.missing] = "missing"
    verdict[presence.failed] = "failed"
    return Change(
        verdict,
        grid.typical(base, ruling.contrast.before),
        grid.typical(head, ruling.contrast.after),
        base,
        head,
        ruling.runs > 0,
        np.fmin.reduce(question.after) - ruling.contrast.before < -IMPLAUSIBLE,
        ruling,
        notes,
    )


def _unequal_suites(grid: Grid) -> tuple[Bools, list[Note]]:
    """Where only one side has optimized times, like can be compared with like only by baseline."""
    by_baseline = np.zeros(len(grid.kernels), bool)
    suites: dict[str, list[str]] = {"base": [], "head": []}
    for suite, columns in grid.suite_columns.items() if grid.base else ():
        assert grid.base
        in_base, in_head = (side.paired[:, columns].any() for side in (grid.base, grid.head))
        if in_base != in_head and grid.base.runs[suite] and grid.head.runs[suite]:
            by_baseline[columns] = True
            optimized = grid.base if in_base else grid.head
            if optimized.recommended[:, columns].any():
                suites["base" if in_base else "head"].append(suite)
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


def _compared(side: Side, by_baseline: Bools) -> tuple[Floats, Values]:
    values = np.where(by_baseline, side.baseline, side.values)
    # An analysis-only run among optimized ones does not show what the side delivers.
    values[~side.paired & side.recommended.any(axis=0) & ~by_baseline] = np.nan
    own, baseline = side.samples, side.baseline_samples
    assert own.spread is not None and own.count is not None
    assert baseline.spread is not None and baseline.count is not None
    return values, Values(
        own.typical,
        np.where(by_baseline, baseline.spread, own.spread),
        np.where(by_baseline, baseline.count, own.count),
    )
