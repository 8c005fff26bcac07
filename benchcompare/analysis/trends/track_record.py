"""How the recommendations have fared over a history."""

from __future__ import annotations

from collections import Counter

import numpy as np

from benchcompare.analysis.trends.timeline import Timeline
from benchcompare.core.model import Bools, Floats, Group
from benchcompare.core.samples import median
from benchcompare.reports.trends import Offender, RunPayoff, TrackRecord, WornGain
from benchcompare.stats.cuts import MIN_RUNS

_LONGEST_END = 20  # In runs.


def track_record(timeline: Timeline) -> TrackRecord:
    data, side, threshold = timeline.data, timeline.data.head, timeline.threshold
    if not side.recommended.any():
        return TrackRecord(by_run=[], repeat_offenders=[], worn=[])
    gain = np.where(side.recommended, data.cost(side.baseline) - timeline.costs, np.nan)
    gain[gain > timeline.limits.implausible] = np.nan
    applied, paid = np.isfinite(gain), gain > threshold
    first, last = _ends(side.paired)
    return TrackRecord(
        by_run=_by_run(timeline, applied, paid),
        repeat_offenders=_offenders(timeline, gain, last),
        worn=_worn(timeline, gain),
        paid_at_first=_share(paid & first, applied & first),
        paid_lately=_share(paid & last, applied & last),
    )


def _ends(present: Bools) -> tuple[Bools, Bools]:
    """Each kernel's own first runs and its own latest, so that machines need not be in step."""
    seen, total = present.cumsum(axis=0), present.sum(axis=0)
    window = np.clip(total // 8, MIN_RUNS, _LONGEST_END)
    return present & (seen <= window), present & (seen > total - window)


def _share(part: Bools, whole: Bools) -> float | None:
    return float(part.sum() / whole.sum()) if whole.any() else None


def _by_run(timeline: Timeline, applied: Bools, paid: Bools) -> list[RunPayoff]:
    """Suites and machines are added up where they ran the same commit, or at the same time."""
    order = {id(run): index for index, run in enumerate(timeline.data.head.sources)}
    rows = [
        (order[id(run)], group, row)
        for group, runs in timeline.data.head.runs.items()
        for row, run in enumerate(runs)
    ]
    repeats: Counter[tuple[Group, str]] = Counter()
    totals: dict[tuple[str, int], RunPayoff] = {}
    for _, group, row in sorted(rows):
        run, columns = timeline.run_names[group][row], timeline.data.groups[group]
        occasion = run.commit or run.time or run.name
        repeats[group, occasion] += 1
        fresh = RunPayoff(run=len(totals), recommended=0, paid_off=0)
        total = totals.setdefault((occasion, repeats[group, occasion]), fresh)
        total.recommended += int(applied[row, columns].sum())
        total.paid_off += int(paid[row, columns].sum())
    return list(totals.values())


def _offenders(timeline: Timeline, gain: Floats, latest: Bools) -> list[Offender]:
    """Those that fail at least half the time, or that keep backfiring now."""
    backfired = gain < -timeline.threshold
    tries, harms = np.isfinite(gain).sum(axis=0), backfired.sum(axis=0)
    misses = tries - (gain > timeline.threshold).sum(axis=0)
    backfiring = 2 * (backfired & latest).sum(axis=0) >= np.maximum(latest.sum(axis=0), 3)
    columns = np.flatnonzero(backfiring | ((misses >= 2) & (2 * misses >= tries))).tolist()
    return [
        Offender(
            **timeline.subject(column),
            recommended=int(tries[column]),
            backfired=int(harms[column]),
            no_gain=int(misses[column] - harms[column]),
            backfiring=bool(backfiring[column]),
            muted=bool(timeline.limits.muted[column]),
        )
        for column in sorted(columns, key=lambda c: (not backfiring[c], -harms[c], -misses[c]))
    ]


def _worn(timeline: Timeline, gain: Floats) -> list[WornGain]:
    side, threshold = timeline.data.head, timeline.threshold
    # A recommendation that is no longer made gains nothing.
    dropped = side.paired & ~side.recommended & (np.isfinite(gain).cumsum(axis=0) > 0)
    gain = np.where(dropped, 0, gain)
    known = np.isfinite(gain)
    first, last = (median(np.where(end, gain, np.nan)) for end in _ends(known))
    lost = (first - last > threshold) & (last < np.maximum(first / 2, threshold))
    worn = lost & (first > threshold) & (known.sum(axis=0) >= 2 * MIN_RUNS)
    return [
        WornGain(
            **timeline.subject(column),
            first_speedup=float(np.exp(first[column])),
            last_speedup=float(np.exp(last[column])),
        )
        for column in sorted(np.flatnonzero(worn).tolist(), key=lambda c: last[c] - first[c])
    ]
