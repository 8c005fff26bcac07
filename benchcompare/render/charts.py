"""The charts of a comparison. Shape repeats what colour says."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from benchcompare.render.names import Names
from benchcompare.render.sections import Section, cost, loss
from benchcompare.render.svg import COLOURS, Chart, drawing, inline, new_axes, ratio_ticks
from benchcompare.reports.comparison import Result, Row

_NAMED_ROWS = 30  # more kernels than this are drawn as a curve
_CURVE_POINTS = 400
_MARKERS = 150  # of each kind, on a curve
_FLAGGED_ROWS = 12
_DOTS = 40  # runs a side
_NAME_LENGTH = 28
_ROW_INCHES = 0.23
_SIGNATURE = re.compile(r"^void (.+)\([^()]*\)$")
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


def charts(result: Result, sections: Sequence[Section]) -> dict[str, Chart]:
    names = _labeller(result.kernels)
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
    found = {}
    with drawing():
        if changes:
            changes.sort(key=lambda point: -point.middle)
            timed = all(point.row.unit == "ns" for point in changes)
            meaning = (
                "time, head against base" if timed else "cost, head against base (rates inverted)"
            )
            axes = _spread(changes, names, band, meaning, as_factor=False)
            found["change"] = inline(axes, "c", "Change per kernel", _caption(changes))
        if gains:
            gains.sort(key=lambda point: point.middle)
            axes = _spread(gains, names, band, "speedup over the baseline", as_factor=True)
            found["speedup"] = inline(axes, "s", "Speedup of each recommendation", _caption(gains))
        if flagged := list(_flagged(sections))[:_FLAGGED_ROWS]:
            caption = "Each mark is one run, against the typical run before the change."
            found["runs"] = inline(
                _runs(flagged, names, band), "r", "Every run of flagged kernels", caption
            )
    return found


def _labeller(rows: list[Row]) -> Callable[[str], str]:
    """A C++ kernel goes without its parameters, unless they are what tells it apart."""
    bare = {row.kernel: _SIGNATURE.sub(r"\1", row.kernel) for row in rows}
    uses = Counter(bare.values())
    labels = {name: short if uses[short] == 1 else name for name, short in bare.items()}
    shorten = Names(labels.values(), _NAME_LENGTH)
    return lambda name: shorten(labels[name])


def _caption(points: list[_Point]) -> str:
    intervals = " Intervals are 95%." if any(p.margin for p in points) else ""
    return f"Worst first. The grey band is the threshold.{intervals}"


def _spread(
    points: list[_Point], names: Callable[[str], str], band: float, meaning: str, as_factor: bool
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
        axes = _rows_axes([names(point.row.kernel) for point in points], low, high, band, as_factor)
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
    _legend(axes)
    return axes


def _flagged(sections: Sequence[Section]) -> Iterator[tuple[Row, bool]]:
    """Each flagged kernel once, and whether it is its payoff that is flagged."""
    seen = set()
    for section in sections:
        for row in section.rows[:_FLAGGED_ROWS] if section.tone != "good" else ():
            before = row.baseline_values if section.about_payoff else row.base_values
            if before and row.head_values and id(row) not in seen:
                seen.add(id(row))
                yield row, section.about_payoff


def _runs(flagged: list[tuple[Row, bool]], names: Callable[[str], str], band: float) -> Axes:
    marks: dict[str, list[tuple[float, float]]] = {}
    for place, (row, about_payoff) in enumerate(flagged):
        sides = {"base": row.base_values, "head": row.head_values}
        if about_payoff:
            sides = {"baseline": row.baseline_values, "optimized": row.head_values}
        typical = (row.baseline if about_payoff else row.base) or 1
        for offset, (side, values) in zip((-0.17, 0.17), sides.items(), strict=True):
            runs = np.sort(values or [])
            shown = np.log(runs[_thinned(len(runs), _DOTS)] / typical)
            marks.setdefault(side, []).extend((ratio, place + offset) for ratio in shown)
    low, high = _range([ratio for side in marks.values() for ratio, _ in side], band)
    axes = _rows_axes([names(row.kernel) for row, _ in flagged], low, high, band, False, 0.32)
    looks = {"base": "o", "head": "v", "baseline": "s", "optimized": "D"}
    for side, points in marks.items():
        colour = COLOURS["soft" if side.startswith("base") else "accent"]
        axes.plot(
            *np.array(points).T, looks[side], color=colour, ms=5.5, mew=0, alpha=0.8, label=side
        )
    axes.set_xlabel("measured value")
    _legend(axes)
    return axes


def _rows_axes(
    names: list[str],
    low: float,
    high: float,
    band: float,
    as_factor: bool,
    row: float = _ROW_INCHES,
) -> Axes:
    left = 0.2 + 0.077 * min(max(map(len, names)), _NAME_LENGTH + 2)
    axes = new_axes(0.95 + row * len(names), left, top=0.35)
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


def _legend(axes: Axes) -> None:
    if axes.get_legend_handles_labels()[0]:
        axes.legend(
            loc="lower right",
            bbox_to_anchor=(1.03, 1),
            ncols=5,
            handletextpad=0,
            columnspacing=0.6,
            borderaxespad=0.1,
            fontsize=8,
        )
