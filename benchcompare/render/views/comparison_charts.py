"""The charts of a comparison. Shape repeats what colour says."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from benchcompare.render.names import shortened
from benchcompare.render.svg import COLOURS, Chart, drawing, inline, legend, new_axes, ratio_ticks
from benchcompare.render.views.comparison_columns import cost, loss
from benchcompare.reports.comparison import Result, Row, labeller

_NAMED_ROWS = 30  # more kernels than this are drawn as a curve
_CURVE_POINTS = 400
_MARKERS = 150  # of each kind, on a curve
_NAME_LENGTH = 30
_ROW_INCHES = 0.23
_LOOKS = {
    "regressed": ("X", "bad"),
    "backfired": ("X", "bad"),
    "implausible": ("s", "bad"),
    "inconclusive": ("D", "warn"),
    "no_gain": ("s", "warn"),
    "improved": ("^", "good"),
    "paid_off": ("^", "good"),
    "unchanged": ("o", "soft"),
}


class _Point(NamedTuple):
    """Log ratios."""

    row: Row
    kind: str
    middle: float
    margin: float


def charts(result: Result) -> list[Chart]:
    label = labeller(result.kernels, briefly=True)
    band = math.log1p(result.threshold)
    changes = [
        _Point(row, row.verdict, cost(row), math.log((row.ratio_high or row.ratio) / row.ratio))
        for row in result.kernels
        if row.ratio and row.verdict
    ]
    gains = [
        _Point(
            row, row.payoff, -loss(row), math.log((row.speedup_high or row.speedup) / row.speedup)
        )
        for row in result.kernels
        if row.speedup and row.payoff
    ]
    found = []
    with drawing():
        if changes:
            changes.sort(key=lambda point: -point.middle)
            timed = all(point.row.unit == "ns" for point in changes)
            meaning = "time, head against base" if timed else "cost (rates inverted)"
            axes = _spread(changes, label, band, meaning, as_factor=False)
            found.append(inline(axes, "c", "Change per kernel", _caption(changes)))
        if gains:
            gains.sort(key=lambda point: point.middle)
            axes = _spread(gains, label, band, "speedup over the baseline", as_factor=True)
            found.append(inline(axes, "s", "Speedup of each recommendation", _caption(gains)))
    return found


def _caption(points: list[_Point]) -> str:
    intervals = " Intervals are 95%." if any(p.margin for p in points) else ""
    return f"Worst first. The grey band is the threshold.{intervals}"


def _spread(
    points: list[_Point], label: Callable[[Row], str], band: float, meaning: str, as_factor: bool
) -> Axes:
    middles, margins = np.array([(point.middle, point.margin) for point in points]).T
    low, high = _range(
        [
            *middles,
            *np.clip(middles - margins, middles - 0.3, None),
            *np.clip(middles + margins, None, middles + 0.3),
        ],
        band,
    )
    places = np.arange(len(points))
    named = len(points) <= _NAMED_ROWS
    if named:
        names = [label(point.row) for point in points]
        short = shortened(names, _NAME_LENGTH)
        axes = _rows_axes([short[name] for name in names], low, high, band, as_factor)
        axes.hlines(places, middles - margins, middles + margins, COLOURS["soft"], linewidth=1.2)
        axes.set_xlabel(meaning)
    else:
        axes = new_axes(3.2, 0.75, top=0.35)
        axes.axhspan(-band, band, color=COLOURS["band"], linewidth=0)
        axes.axhline(0, color=COLOURS["line"], linewidth=1)
        kept = _thinned(len(points), _CURVE_POINTS)
        edges = (middles[kept] - margins[kept], middles[kept] + margins[kept])
        axes.fill_between(kept + 1, *edges, color=COLOURS["accent"], alpha=0.25, linewidth=0)
        axes.plot(kept + 1, middles[kept], color=COLOURS["accent"], linewidth=1.2)
        axes.set(ylim=(low, high), xlabel=f"{len(points):,} kernels, by {meaning}")
        ratio_ticks(axes.yaxis, low, high, as_factor)
    kinds = np.array([point.kind for point in points])
    for kind, (marker, colour) in _LOOKS.items():
        if len(at := places[kinds == kind]) and (named or kind != "unchanged"):
            text = f"{kind.replace('_', ' ')} ({len(at):,})"
            at = at[_thinned(len(at), _MARKERS)]
            position = (middles[at], at) if named else (at + 1, middles[at])
            axes.plot(
                *position, marker, color=COLOURS[colour], ms=7 if named else 5, mew=0, label=text
            )
    legend(axes)
    return axes


def _rows_axes(names: list[str], low: float, high: float, band: float, as_factor: bool) -> Axes:
    left = 0.2 + 0.077 * min(max(map(len, names)), _NAME_LENGTH + 2)
    axes = new_axes(0.95 + _ROW_INCHES * len(names), left, top=0.35)
    axes.axvspan(-band, band, color=COLOURS["band"], linewidth=0)
    axes.axvline(0, color=COLOURS["soft"], linewidth=0.8)
    axes.set_yticks(range(len(names)), names)
    axes.set(xlim=(low, high), ylim=(len(names) - 0.4, -0.6))
    ratio_ticks(axes.xaxis, low, high, as_factor)
    return axes


def _range(values: list[float], band: float) -> tuple[float, float]:
    low, high = min(*values, -1.5 * band, -0.01), max(*values, 1.5 * band, 0.01)
    return low - (high - low) * 0.05, high + (high - low) * 0.05


def _thinned(count: int, most: int) -> np.ndarray:
    """Indexes that include both ends."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
