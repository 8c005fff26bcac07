"""Geomeans, counts and sums over all kernels, a suite or a group."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from typing import Any

import numpy as np
from msgspec.structs import replace

from benchcompare.analysis.verdicts.findings import Findings
from benchcompare.core.model import Floats, Ints, Objects
from benchcompare.reports.comparison import Totals
from benchcompare.stats.means import Mean, mean_change

FAST_P = (0.0, 0.5, 0.8, 1.0, 1.5, 2.0)  # the speedups at which KernelBench reports


def totals(findings: Findings, name: str, columns: Ints) -> Totals:
    data, change, payoffs = findings.data, findings.change, findings.payoffs
    matched = columns[change.matched[columns] & ~change.implausible[columns]]
    rates = bool(len(matched)) and bool(data.higher_is_better[matched].all())
    audited = columns[payoffs.counted[columns]]
    timed = audited[data.units[audited] == "ns"]
    saved = payoffs.baseline[timed] - payoffs.optimized[timed]
    by_baseline = payoffs.baseline[timed] if len(timed) else np.ones(len(audited))
    ratio = _exp(mean_of_changes(findings, matched), -1 if rates else 1)
    weighted = _exp(mean_of_payoffs(findings, timed if len(timed) else audited, by_baseline), -1)
    unweighted = _exp(mean_of_payoffs(findings, audited, np.ones(len(audited))), -1)
    return Totals(
        name=name,
        kernels=len(columns),
        verdicts=counts(change.verdict[columns].tolist()),
        payoffs=counts(payoffs.payoff[columns].tolist()),
        higher_is_better=rates,
        ratio_geomean=ratio[0],
        ratio_geomean_low=ratio[1],
        ratio_geomean_high=ratio[2],
        total_ratio=_total_ratio(findings, columns),
        speedup_weighted=weighted[0],
        speedup_weighted_low=weighted[1],
        speedup_weighted_high=weighted[2],
        speedup_geomean=unweighted[0],
        speedup_geomean_low=unweighted[1],
        speedup_geomean_high=unweighted[2],
        time_saved=float(saved[saved > 0].sum()),
        time_lost=abs(float(saved[saved < 0].sum())),
        fast_p=_fast_p(findings, columns),
    )


def totals_by(findings: Findings, names: Objects, overall: Totals) -> list[Totals]:
    """Totals for each distinct one of `names`, which has an entry for each kernel."""
    if (names == names[0]).all():
        return [replace(overall, name=names[0])]
    members: dict[str, list[int]] = defaultdict(list)
    for column, name in enumerate(names):
        members[name].append(column)
    return [totals(findings, name, np.array(members[name])) for name in sorted(members)]


def most_lost_first(kind: Totals) -> tuple[float, float]:
    return -kind.time_lost, kind.speedup_geomean or 1


def worst_first(group: Totals) -> tuple[float, float, str]:
    ratio = group.ratio_geomean or 1.0
    return ratio if group.higher_is_better else 1 / ratio, group.speedup_geomean or 1, group.name


def _total_ratio(findings: Findings, columns: Ints) -> float | None:
    base, head = (float(times[columns].sum()) for times in findings.gpu_times)
    return head / base if base else None


def counts(names: list[Any]) -> dict[Any, int]:
    found = Counter(names)
    return {name: found[name] for name in sorted(filter(None, found))}


def mean_of_changes(findings: Findings, columns: Ints) -> Mean | None:
    if not len(columns):
        return None
    decision = findings.change.decision
    sides = (costs[:, columns] for costs in (decision.samples.before, decision.samples.after))
    contrast = decision.contrast.at(columns)
    return mean_change(contrast.change, contrast.error, np.ones(len(columns)), *sides)


def mean_of_payoffs(findings: Findings, columns: Ints, weights: Floats) -> Mean | None:
    if not len(columns):
        return None
    samples, contrast = findings.payoffs.decision.samples, findings.payoffs.decision.contrast
    runs = samples.after[:, columns] - samples.before[:, columns]
    contrast = contrast.at(columns)
    return mean_change(contrast.change, contrast.error, weights, runs)


def _exp(mean: Mean | None, sign: int) -> tuple[float | None, float | None, float | None]:
    if mean is None:
        return None, None, None
    value = sign * mean.value
    if math.isnan(margin := mean.margin()):
        return math.exp(value), None, None
    margin = min(margin, 200)
    return math.exp(value), math.exp(value - margin), math.exp(value + margin)


def _fast_p(findings: Findings, columns: Ints) -> dict[str, float] | None:
    """The share of all problems that are correct and strictly more than p times as fast."""
    data = findings.data
    if not data.fast_p_suites or not set(data.suites[columns]) <= data.fast_p_suites:
        return None
    speedup = findings.payoffs.speedup[columns]
    return {f"{p:g}": float((speedup > p * (1 + 1e-12)).mean()) for p in FAST_P}
