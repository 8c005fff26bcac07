"""Add up the parts of results that were measured apart."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from benchcompare.core.phrases import listed
from benchcompare.harnesses.filters import anchored_regex
from benchcompare.reports.comparison import Rerun, Row, Source, Totals

Estimate = tuple[float | None, float | None, float | None]  # A ratio, with its interval.
_MATCHED = ("regressed", "improved", "unchanged", "inconclusive")
_AUDITED = ("paid_off", "no_gain", "backfired", "inconclusive")


def merged_totals(name: str, parts: Sequence[Totals], rows: Sequence[list[Row]] = ()) -> Totals:
    """The figures that are weighted by time need each part's `rows`, and are left out otherwise."""
    if len(parts) == 1:
        return replace(parts[0], name=name)
    rates = bool(parts) and all(part.higher_is_better for part in parts)
    ratios = [
        _inverted(own) if part.higher_is_better != rates else own
        for part in parts
        for own in [(part.ratio_geomean, part.ratio_geomean_low, part.ratio_geomean_high)]
    ]
    ratio = _geomean(ratios, [_count(part.verdicts, _MATCHED) for part in parts])
    speedup = _geomean(
        [(p.speedup_geomean, p.speedup_geomean_low, p.speedup_geomean_high) for p in parts],
        [_count(part.payoffs, _AUDITED) for part in parts],
    )
    weighted = _geomean(
        [(p.speedup_weighted, p.speedup_weighted_low, p.speedup_weighted_high) for p in parts],
        [
            sum(r.baseline or 0 for r in own if r.payoff in _AUDITED and r.unit == "ns")
            for own in rows
        ],
    )
    return Totals(
        name=name,
        kernels=sum(part.kernels for part in parts),
        verdicts=_summed(part.verdicts for part in parts),
        payoffs=_summed(part.payoffs for part in parts),
        higher_is_better=rates,
        ratio_geomean=ratio[0],
        ratio_geomean_low=ratio[1],
        ratio_geomean_high=ratio[2],
        total_ratio=_total_ratio([row for own in rows for row in own]),
        speedup_weighted=weighted[0],
        speedup_weighted_low=weighted[1],
        speedup_weighted_high=weighted[2],
        speedup_geomean=speedup[0],
        speedup_geomean_low=speedup[1],
        speedup_geomean_high=speedup[2],
        time_saved=sum(part.time_saved for part in parts),
        time_lost=sum(part.time_lost for part in parts),
    )


def merged_source(sources: Sequence[Source]) -> Source:
    environment: dict[str, set[str]] = defaultdict(set)
    for source in sources:
        for key, value in source.environment.items():
            environment[key].add(value)
    return Source(
        files=list(dict.fromkeys(file for source in sources for file in source.files)),
        formats=sorted({format for source in sources for format in source.formats}),
        runs=max((source.runs for source in sources), default=0),
        environment={key: listed(sorted(values)) for key, values in environment.items()},
        title="; ".join(dict.fromkeys(source.title for source in sources if source.title)) or None,
    )


def merged_rerun(reruns: Sequence[Rerun]) -> Rerun | None:
    if not reruns:
        return None
    kernels = sorted({kernel for rerun in reruns for kernel in rerun.kernels})
    commands = "\n".join(dict.fromkeys(rerun.command for rerun in reruns if rerun.command))
    return Rerun(
        kernels, max(r.more_runs for r in reruns), anchored_regex(kernels), commands or None
    )


def _count(counts: Mapping[Any, int], names: Iterable[str]) -> int:
    return sum(counts.get(name, 0) for name in names)


def _summed(counts: Iterable[Mapping[Any, int]]) -> dict[Any, int]:
    return dict(sorted(sum(map(Counter, counts), Counter[Any]()).items()))


def _inverted(estimate: Estimate) -> Estimate:
    value, low, high = estimate
    return value and 1 / value, high and 1 / high, low and 1 / low


def _geomean(estimates: Sequence[Estimate], weights: Sequence[float]) -> Estimate:
    """Machines are independent, so their margins add as squares."""
    known = [(v, high, w) for (v, _, high), w in zip(estimates, weights, strict=False) if v and w]
    if not 0 < (total := sum(weight for _, _, weight in known)) < math.inf:
        return None, None, None
    mean = sum(math.log(value) * (weight / total) for value, _, weight in known)
    if not all(high for _, high, _ in known):
        return math.exp(mean), None, None
    margins = ((math.log(high or v) - math.log(v)) * (weight / total) for v, high, weight in known)
    margin = min(math.hypot(*margins), 690 - abs(mean))
    return math.exp(mean), math.exp(mean - margin), math.exp(mean + margin)


def _total_ratio(rows: Sequence[Row]) -> float | None:
    """A profile's total also counts calls, which a result does not keep."""
    timed = [r for r in rows if r.unit == "ns" and r.ratio and not (r.muted or r.accepted)]
    if not (base := sum(row.base or 0 for row in timed)) or any(row.share for row in rows):
        return None
    return sum(row.head or 0 for row in timed) / base
