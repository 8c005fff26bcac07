"""The HTML report of `trends`, with a chart of each flagged series."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from benchcompare.core import phrases
from benchcompare.render.escaping import printable
from benchcompare.render.page import page
from benchcompare.render.svg import COLOURS, Chart, drawing, inline, new_axes
from benchcompare.render.trends_tables import event_tables, facts, headline, name, other_tables
from benchcompare.reports.trends import Payoffs, Series, Trends

_GEOMEANS = 8
_DOTTED_RUNS = 150  # a longer series is a line only


def render(result: Trends) -> str:
    with drawing():
        overall = [
            _geomean(series, index) for index, series in enumerate(result.geomeans[:_GEOMEANS])
        ]
        if result.recommendations.by_run:
            overall.append(_payoffs(result.recommendations.by_run))
        flagged = [_kernel(result, series, index) for index, series in enumerate(result.series)]
    return page(
        "trends.html.j2",
        result=result,
        top=headline(result),
        facts=list(facts(result)),
        events=event_tables(result),
        others=other_tables(result),
        overall=overall,
        flagged=flagged,
    )


def _runs_axes(values: list[float | None]) -> Axes:
    axes = new_axes(2.0, 0.8)
    runs = np.array(values, float)
    measured = np.flatnonzero(np.isfinite(runs))
    marker = "o" if len(runs) <= _DOTTED_RUNS else ""
    axes.plot(measured, runs[measured], color=COLOURS["accent"], lw=0.8, marker=marker, ms=3, mew=0)
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True))
    axes.yaxis.set_major_locator(MaxNLocator(4))
    axes.set_xlabel("run", labelpad=1)
    return axes


def _geomean(series: Series, index: int) -> Chart:
    axes = _runs_axes(series.values)
    axes.axhline(1, color=COLOURS["soft"], lw=0.8)
    axes.yaxis.set_major_formatter(FuncFormatter(lambda ratio, _: f"{ratio - 1:+.1%}"))
    title = printable(f"Geomean of {series.suite or 'all kernels'}")
    return inline(axes, f"g{index}", title, "Against the start; higher is worse.")


def _payoffs(by_run: list[Payoffs]) -> Chart:
    axes = _runs_axes(
        [run.paid_off / run.recommended if run.recommended else None for run in by_run]
    )
    axes.set(ylim=(-0.05, 1.05), yticks=[0, 0.5, 1], yticklabels=["0", "50%", "100%"])
    return inline(
        axes, "p", "Recommendations that paid off", "Each run is judged by the threshold."
    )


def _kernel(result: Trends, series: Series, index: int) -> Chart:
    axes = _runs_axes(series.values)
    levels = np.array(series.levels, float)
    axes.step(np.arange(len(levels)), levels, where="mid", color=COLOURS["ink"], lw=1.1)
    key = (series.suite, series.kernel)
    points = [point for point in result.change_points if (point.suite, point.kernel) == key]
    for point in points:
        worse = point.verdict == "regressed"
        colour = COLOURS["bad" if worse else "good"]
        axes.axvline(point.run - 0.5, color=colour, lw=1.1, linestyle="--" if worse else ":")
    _leave_out_wild_runs(axes, np.array(series.values, float), levels)
    axes.yaxis.set_major_formatter(
        FuncFormatter(lambda y, _: printable(phrases.quantity(y, series.unit)))
    )
    said = [f"{phrases.change(point.ratio)} at run {point.run}" for point in points]
    said += [f"crept {phrases.change(c.ratio)}" for c in result.creep if (c.suite, c.kernel) == key]
    said += ["flaky" for flaky in result.flaky if (flaky.suite, flaky.kernel) == key]
    title = printable(phrases.clipped(name(result, *key), 160))
    return inline(axes, f"k{index}", title, phrases.listed(said, 6))


def _leave_out_wild_runs(axes: Axes, values: np.ndarray, levels: np.ndarray) -> None:
    """One huge spike would flatten every step."""
    low, high = np.nanquantile(values, (0.05, 0.95))
    low, high = min(low, levels.min()), max(high, levels.max())
    if high > low:
        bottom, top = axes.get_ylim()
        axes.set_ylim(max(bottom, low - (high - low), 0), min(top, high + (high - low)))
