"""How the recommendations have fared over a history."""

from __future__ import annotations

import numpy as np

from benchcompare.analysis.trends.timeline import Timeline, ends
from benchcompare.core.settings import IMPLAUSIBLE
from benchcompare.reports.trends import Offender, Payoffs, TrackRecord, WornGain


def of(timeline: Timeline) -> TrackRecord:
    data, side, threshold = timeline.data, timeline.data.head, timeline.threshold
    if not side.recommended.any():
        return TrackRecord([], [], [])
    gain = np.where(side.recommended, data.cost(side.baseline) - timeline.costs, np.nan)
    gain[gain > np.log(IMPLAUSIBLE)] = np.nan
    applied, paid, backfired = np.isfinite(gain), gain > threshold, gain < -threshold
    by_run = zip(applied.sum(axis=1).tolist(), paid.sum(axis=1).tolist(), strict=True)

    tries, harms = applied.sum(axis=0), backfired.sum(axis=0)
    misses = tries - paid.sum(axis=0)
    offenders = np.flatnonzero((misses >= 2) & (2 * misses >= tries)).tolist()

    # A recommendation that is no longer made gains nothing.
    dropped = side.paired & ~side.recommended & (applied.cumsum(axis=0) > 0)
    first, last, _ = ends(np.where(dropped, 0, gain))
    worn = (
        (first > threshold) & (first - last > threshold) & (last < np.maximum(first / 2, threshold))
    )
    return TrackRecord(
        [Payoffs(run, *counts) for run, counts in enumerate(by_run)],
        [
            Offender(
                data.suites[c],
                data.kernels[c],
                int(tries[c]),
                int(harms[c]),
                int(misses[c] - harms[c]),
            )
            for c in sorted(offenders, key=lambda c: (-harms[c], -misses[c]))
        ],
        [
            WornGain(
                data.suites[c], data.kernels[c], float(np.exp(first[c])), float(np.exp(last[c]))
            )
            for c in sorted(np.flatnonzero(worn).tolist(), key=lambda c: last[c] - first[c])
        ],
    )
