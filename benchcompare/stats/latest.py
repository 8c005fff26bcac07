"""Kernels whose last few runs have left their level, too lately for a step to be found."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from benchcompare.core.model import Floats
from benchcompare.core.samples import median
from benchcompare.stats.levels import MAD_TO_SD, NOISE_FLOOR, middle

_LONGEST = 5  # In runs. With more, a step is found.
_PAST_RUNS = 60  # Older runs say little about today's spikes.
_FEWEST_PAST_RUNS = 3
_NOISE_SDS = 5.0
_SPIKE_MARGIN = 1.5  # Times the kernel's furthest earlier stray.
_RECORD_QUANTILE = 0.97  # In a long history, one awful run does not set the record.
_LARGE = np.log(1.2)  # One run alone must be this far away. For several, it is always enough.
_BLATANT = np.log(1.8)  # No spikes of other kernels excuse a run this far away.


class Latest(NamedTuple):
    previous: int  # The last run at the old level.
    run: int  # The first away from it.
    level: float


def latest_shifts(costs: Floats, levels: Floats, threshold: Floats) -> dict[int, Latest]:
    """By column. Each of the runs must be further out than the kernel has strayed before."""
    present = np.isfinite(costs)
    # For each kernel, its latest measured runs, newest first.
    runs = len(costs) - 1 - np.argsort(~present[::-1], axis=0, kind="stable")
    runs = runs[: _PAST_RUNS + _LONGEST]
    recent = np.take_along_axis(costs, runs, axis=0)
    strays = recent - np.take_along_axis(levels, runs, axis=0)
    found = {}
    for count in range(1, min(_LONGEST, len(recent) - _FEWEST_PAST_RUNS) + 1):
        sign = np.sign(strays[0])
        past = sign * strays[count:]
        bar = np.fmax(
            threshold, _NOISE_SDS * np.fmax(MAD_TO_SD * median(np.abs(past)), NOISE_FLOOR)
        )
        furthest = _furthest(past, count)
        bar = np.fmax(bar, np.minimum(_SPIKE_MARGIN * furthest, furthest + _LARGE))
        record = _SPIKE_MARGIN * _usual_record(strays[count:], count)
        least, most = (_LARGE, _BLATANT) if count == 1 else (0, _LARGE)
        bar = np.fmax(bar, np.clip(record, least, most))
        away = ((sign * strays[:count]).min(axis=0) > bar) & np.isfinite(
            past[_FEWEST_PAST_RUNS - 1]
        )
        for column in np.flatnonzero(away).tolist():
            if count > 1 or sign[column] > 0:  # One fast run does not show a fix.
                previous, run = runs[[count, count - 1], column].tolist()
                found[column] = Latest(previous, run, middle(recent[:count, column]))
    return found


def _furthest(strays: Floats, count: int) -> Floats:
    """How far each kernel has strayed before. One old spike does not explain several in a row."""
    ordered = -np.sort(-strays, axis=0)
    return ordered[min(count - 1, 2)]


def _usual_record(strays: Floats, count: int) -> float:
    """How far a kernel has gone for `count` runs in a row, where that was a surprise.

    In a wide suite, some kernel has its worst spike yet in most runs.
    """
    held = sliding_window_view(np.nan_to_num(strays), min(count, len(strays) - 1), axis=0)
    held = held.min(axis=-1)
    second, first = np.sort(held, axis=0)[-2:]
    by_run = np.zeros(len(held))
    np.maximum.at(by_run, held.argmax(axis=0), np.where(first > _SPIKE_MARGIN * second, first, 0))
    return float(np.quantile(by_run, _RECORD_QUANTILE, method="higher"))
