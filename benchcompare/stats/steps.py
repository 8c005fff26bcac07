"""Each kernel's level over a history, and its steps. docs/history.md gives the reasoning.

A stretch is the runs between two cuts. Its level is their median, or a line where they slope.
"""

from __future__ import annotations

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from benchcompare.core.model import Bools, Floats, Ints
from benchcompare.core.samples import median
from benchcompare.stats.cuts import MIN_RUNS, SMALLEST_CUT, CutFinder
from benchcompare.stats.levels import middle

_NEARBY_RUNS = 40  # A step is sized by so many runs on each side of it.
_SLOPE_RUNS = 8  # Fewer runs fall on a line too easily.
_SLOPE_ERRORS = 5.0  # In standard errors. It is high because neighbouring runs are alike.
_JUMP = 1.35  # If one line leaves this many times the scatter of two, there is a jump between them.
_BETTER_FIT = 0.8  # A line must leave at most this share of the scatter that flat levels leave.


class Step(NamedTuple):
    run: int  # The first at the new level.
    before: float
    after: float
    # Noise, strays and gaps blur a step. It surely lies between these two runs.
    last_old: int
    first_new: int


class Segmented(NamedTuple):
    levels: Floats  # Shaped like the costs. A gap keeps the level before it.
    cuts: dict[int, list[int]]  # By column, the first run of each stretch after the first.
    steps: dict[int, list[Step]]  # By column, the abrupt changes larger than the threshold.


def segment(costs: Floats, threshold: Floats, aside: Bools | None = None) -> Segmented:
    """Each column of `costs` is a series, oldest run first. Gaps are NaN and are passed over.

    The cells in `aside` count toward no level, but they can still speak against a cut.
    """
    aside = np.zeros(costs.shape, bool) if aside is None else aside
    kept = np.where(aside, np.nan, costs)
    found = Segmented(np.tile(median(kept), (len(costs), 1)), {}, {})
    for column in np.flatnonzero(_may_move(kept, threshold)).tolist():
        runs = np.flatnonzero(np.isfinite(kept[:, column]))
        others = np.flatnonzero(aside[:, column])
        series = CutFinder(
            kept[runs, column],
            float(threshold[column]),
            aside=costs[others, column],
            aside_at=runs.searchsorted(others),
        )
        edges, levels = _stretches(series)
        latest = runs.searchsorted(np.arange(len(costs)), "right") - 1
        found.levels[:, column] = levels[np.maximum(latest, 0)]
        if len(edges) > 2:
            found.cuts[column] = runs[edges[1:-1]].tolist()
        if steps := _steps(series, edges, levels, runs):
            found.steps[column] = steps
    return found


def _may_move(costs: Floats, threshold: Floats) -> Bools:
    """Most series never move by the threshold, and need no closer look."""
    if len(costs) < 2 * MIN_RUNS:
        return np.zeros(costs.shape[1], bool)
    present = np.isfinite(costs)
    if not present.all():
        costs = np.take_along_axis(costs, np.argsort(~present, axis=0, kind="stable"), axis=0)
    first, second, third = costs[:-2], costs[1:-1], costs[2:]
    of_three = np.maximum(np.minimum(first, second), np.minimum(np.maximum(first, second), third))
    span = np.fmax.reduce(of_three) - np.fmin.reduce(of_three)
    return (span > threshold) & (present.sum(axis=0) >= 2 * MIN_RUNS)


def _stretches(series: CutFinder) -> tuple[list[int], Floats]:
    """The edges, and the level at each run. Stretches that are pieces of one ramp are joined."""
    edges = [0]
    levels = np.empty(len(series.costs))
    for cut, stop in pairwise(series.edges()):
        levels[cut:stop] = _levels(series, cut, stop)
        if cut:
            start = edges[-2]
            calm = series.calm[start:stop]
            if _is_ramp(calm, cut - start, levels[start:stop]):
                levels[start:stop] = _line(calm)
                edges.pop()
        edges.append(stop)
    return edges, levels


def _levels(series: CutFinder, start: int, stop: int) -> Floats:
    """The level at each run of a stretch."""
    flat = np.full(stop - start, series.level(start, stop))
    # Where many runs were set aside, a slope may only show which ones were left.
    if stop - start < _SLOPE_RUNS or series.often_aside:
        return flat
    calm = series.calm[start:stop]
    line = _line(calm)
    rise = abs(line[-1] - line[0])
    scatter = max(float(np.std(series.costs[start:stop] - line)), series.noise)
    if rise < max(
        SMALLEST_CUT * series.threshold, _SLOPE_ERRORS * scatter * math.sqrt(12 / len(line))
    ):
        return flat
    return line if _scatter(calm, line) < _BETTER_FIT * _scatter(calm, flat) else flat


def _steps(series: CutFinder, edges: list[int], levels: Floats, runs: Ints) -> list[Step]:
    def level_near(start: int, stop: int, at: int) -> float:
        slopes = levels[start] != levels[stop - 1]
        return float(levels[at]) if slopes else middle(series.costs[start:stop])

    found = []
    for start, cut, stop in zip(edges, edges[1:], edges[2:], strict=False):
        start, stop = max(start, cut - _NEARBY_RUNS), min(stop, cut + _NEARBY_RUNS)
        before, after = level_near(start, cut, cut - 1), level_near(cut, stop, cut)
        if abs(after - before) <= series.threshold:
            continue
        if _is_ramp(series.calm[start:stop], cut - start, levels[start:stop]):
            continue
        earliest, latest = series.plausible_cuts(start, cut, stop)
        found.append(
            Step(
                run=int(runs[cut]),
                before=before,
                after=after,
                last_old=int(runs[earliest - 1]),
                first_new=int(runs[latest]),
            )
        )
    return found


def _is_ramp(costs: Floats, cut: int, levels: Floats) -> bool:
    """Does one line fit as well as `levels`, and nearly as well as a line on each side?"""
    two_lines = np.concatenate([_line(costs[:cut]), _line(costs[cut:])])
    scatter = _scatter(costs, _line(costs))
    return scatter < min(_scatter(costs, levels), _JUMP * _scatter(costs, two_lines))


def _line(costs: Floats) -> Floats:
    """The least-squares line, at each run."""
    at = np.arange(len(costs)) - (len(costs) - 1) / 2
    return costs.mean() + at * (at @ costs) / (at @ at)


def _scatter(costs: Floats, fit: Floats) -> float:
    return float(np.abs(costs - fit).sum())
