"""Pictures of a parameter sweep: change against size, and a heat map over two fields."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

import numpy as np

from benchcompare.core import phrases
from benchcompare.core.model import LABEL_FIELDS, Floats
from benchcompare.core.phrases import natural_order
from benchcompare.render.escaping import printable
from benchcompare.render.svg import COLOURS, Chart, drawing, inline, legend, new_axes, ratio_ticks
from benchcompare.render.views.comparison_columns import cost, loss
from benchcompare.reports.comparison import Result

_FEWEST_KERNELS = 6
_FEWEST_SIZES = 4
_MOST_VALUES = 16  # On one side of the heat map. More sizes than this are put in ranges.
_POINTS = 600
_STRETCHES = 12
_SAMPLE = 5000  # Kernels that are enough to choose the fields.
_LINES = (("o", "accent"), ("s", "bad"), ("^", "good"), ("D", "warn"))

Point = tuple[dict[str, str], float]  # A kernel's fields, and its change as a log cost.


class HeatCell(NamedTuple):
    text: str
    tone: str
    strength: int  # From 0 to 100.
    kernels: int


class HeatMap(NamedTuple):
    down: str
    across: str
    columns: list[str]
    rows: dict[str, list[HeatCell | None]]


def size_chart(result: Result) -> Chart | None:
    points = _points(result)
    fields = _telling_fields(points)
    sizes = [name for name, values in fields.items() if _are_sizes(values)]
    if not sizes:
        return None
    size = sizes[0]
    split = next((n for n, v in fields.items() if n != size and len(v) <= len(_LINES)), "")
    series: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for own, change in points:
        if own.get(size) in fields[size]:
            series[own.get(split, "")].append((float(own[size]), change))
    with drawing():
        axes = new_axes(3.0, 0.75, top=0.35)
        band = math.log1p(result.threshold)
        axes.axhspan(-band, band, color=COLOURS["band"], linewidth=0)
        for value, (marker, colour) in zip(sorted(series), _LINES * 2, strict=False):
            x, y = np.array(series[value]).T
            every = 1 + len(points) // _POINTS
            axes.plot(
                x[::every], y[::every], marker, color=COLOURS[colour], ms=3.5, mew=0, alpha=0.45
            )
            steps, means = _trend(x, y)
            label = printable(phrases.clipped(f"{split}={value}", 24)) if split else ""
            axes.plot(steps, means, color=COLOURS[colour], linewidth=1.6, label=label)
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.set_xlabel(printable(size))
        ratio_ticks(axes.yaxis, *axes.get_ylim(), as_factor=False)
        legend(axes)
        caption = "Each mark is a kernel, and a line joins the geomeans. Higher is worse."
        return inline(axes, "z", printable(f"Change against {size}"), caption)


def _trend(sizes: Floats, changes: Floats) -> tuple[Floats, Floats]:
    """The geomean size and mean change of up to `_STRETCHES` groups of about as many kernels."""
    starts = np.unique(np.sort(sizes)[:: math.ceil(len(sizes) / _STRETCHES)])
    group = starts.searchsorted(sizes, "right") - 1
    count = np.bincount(group)
    return np.exp(np.bincount(group, np.log(sizes)) / count), np.bincount(group, changes) / count


def heat_map(result: Result) -> HeatMap | None:
    points = _points(result)
    fields = {name: _bins(values) for name, values in _telling_fields(points).items()}
    names = [name for name, bins in fields.items() if bins]
    # Two fields that move together, such as M and N of square matrices, fill only a diagonal.
    for down, across in ((a, b) for at, a in enumerate(names[:4]) for b in names[at + 1 : 6]):
        changes: dict[tuple[str, str], list[float]] = defaultdict(list)
        for own, change in points:
            row, column = (
                fields[down].get(own.get(down, "")),
                fields[across].get(own.get(across, "")),
            )
            if row and column:
                changes[row, column].append(change)
        rows, columns = (list(dict.fromkeys(fields[name].values())) for name in (down, across))
        if len(changes) > max(len(rows), len(columns)):
            break
    else:
        return None
    means = {key: fmean(values) for key, values in changes.items()}
    full = max(*map(abs, means.values()), 4 * math.log1p(result.threshold), 1e-9)

    def cell(key: tuple[str, str]) -> HeatCell | None:
        if (mean := means.get(key)) is None:
            return None
        text, tone = phrases.change(math.exp(mean)), "bad" if mean > 0 else "good"
        return HeatCell(text, tone, round(100 * abs(mean) / full), len(changes[key]))

    if len(columns) > len(rows):  # A page has more room down than across.
        return HeatMap(across, down, rows, {c: [cell((r, c)) for r in rows] for c in columns})
    return HeatMap(down, across, columns, {r: [cell((r, c)) for c in columns] for r in rows})


def _points(result: Result) -> list[Point]:
    if result.base:
        return [
            (row.attributes, cost(row)) for row in result.kernels if row.attributes and row.ratio
        ]
    return [(row.attributes, loss(row)) for row in result.kernels if row.attributes and row.speedup]


def _telling_fields(points: list[Point]) -> dict[str, list[str]]:
    """The values of each field that most kernels have, those that explain most change first."""
    if len(points) < _FEWEST_KERNELS:
        return {}
    sample = points[:: 1 + len(points) // _SAMPLE]
    overall = fmean(change for _, change in sample)
    noise = fmean((change - overall) ** 2 for _, change in sample)
    changes: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for own, change in sample:
        for name, value in own.items():
            changes[name][value].append(change - overall)
    explained = {
        # Each value explains some by chance alone, which is taken off.
        name: sum(sum(group) ** 2 / len(group) - noise for group in groups.values())
        for name, groups in changes.items()
        if name not in LABEL_FIELDS
        and len(groups) > 1
        and 2 * sum(map(len, groups.values())) > len(sample)
    }
    return {
        name: sorted({own[name] for own, _ in points if name in own}, key=natural_order)
        for name in sorted(explained, key=lambda name: -explained[name])[:8]
    }


def _are_sizes(values: Iterable[str]) -> bool:
    values = list(values)
    whole = all(
        value.isascii() and value.isdigit() and 0 < len(value.lstrip("0")) < 16 for value in values
    )
    return whole and len(values) >= _FEWEST_SIZES


def _bins(values: list[str]) -> dict[str, str]:
    """The heading that each value goes under; none if there would be too many."""
    if len(values) <= _MOST_VALUES:
        return {value: value for value in values}
    if not _are_sizes(values):
        return {}
    width = math.ceil(len(values) / _MOST_VALUES)
    ranges = (values[start : start + width] for start in range(0, len(values), width))
    return {
        value: "–".join(dict.fromkeys((part[0], part[-1]))) for part in ranges for value in part
    }
