"""Findings, which are columns, to the rows of a result."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import repeat
from typing import Any

import numpy as np

from benchcompare.analysis.verdicts.findings import Findings
from benchcompare.analysis.verdicts.reasons import reasons
from benchcompare.core.model import Bools, Build, Floats
from benchcompare.reports.comparison import Row, Rule
from benchcompare.stats.decision import BETTER, UNSURE, WORSE

_ROWS_WITH_RUNS = 2000  # more could never be drawn, and would swell the JSON


def rows_of(
    findings: Findings,
    broken: Mapping[Rule, Bools],
    builds: dict[int, Build],
    attributes: dict[int, dict[str, str]],
) -> list[Row]:
    """`broken` has, for each gate rule, the kernels that break it."""
    data, change, payoffs = findings.data, findings.change, findings.payoffs
    decision, gain, old = change.decision, payoffs.decision, findings.base_payoffs
    ratio = change.head / change.base
    width, gain_width = (np.exp(np.minimum(r.margin, 200)) for r in (decision, gain))
    timed = data.units == "ns"
    more_runs = np.fmax(decision.more_runs, gain.more_runs)
    columns: dict[str, Iterable[Any]] = {
        "suite": data.suites,
        "kernel": data.kernels,
        "unit": data.units,
        "higher_is_better": data.higher_is_better.tolist(),
        "base": _nullable(change.base),
        "head": _nullable(change.head),
        "base_runs": np.isfinite(change.base_values).sum(axis=0).tolist(),
        "head_runs": np.isfinite(change.head_values).sum(axis=0).tolist(),
        "ratio": _nullable(ratio),
        "ratio_low": _nullable(ratio / width),
        "ratio_high": _nullable(ratio * width),
        "p_value": _nullable(decision.p_value),
        "verdict": change.verdict,
        "evidence": decision.evidence if data.base else gain.evidence,
        "reason": map(reasons(findings, builds).get, range(len(ratio))),
        "threshold": _thresholds(findings).tolist(),
        "baseline": _nullable(payoffs.baseline),
        "optimized": _nullable(payoffs.optimized),
        "speedup": _nullable(payoffs.speedup),
        "speedup_low": _nullable(payoffs.speedup / gain_width),
        "speedup_high": _nullable(payoffs.speedup * gain_width),
        "payoff": payoffs.payoff,
        "payoff_evidence": gain.evidence,
        "time_saved": _nullable(np.where(timed, payoffs.baseline - payoffs.optimized, np.nan)),
        "base_speedup": _nullable(old.speedup) if old else repeat(None),
        "base_payoff": old.payoff if old else repeat(None),
        "lost_payoff": findings.lost_payoff.tolist(),
        "more_runs": (None if runs is None else int(runs) for runs in _nullable(more_runs)),
        "share": _nullable(_shares(findings)),
        "muted": findings.limits.muted.tolist(),
        "cancelled": repeat(False),
    }
    rows = list(map(Row, *(columns[name] for name in Row.__struct_fields__[: len(columns)])))
    for name, kernels in broken.items():
        for column in np.flatnonzero(kernels).tolist():
            rows[column].fails += (name,)
    for column, build in builds.items():
        rows[column].cancelled = build.cancelled
    for column, fields in attributes.items():
        rows[column].attributes = fields
    for column in _flagged_worst_first(findings)[:_ROWS_WITH_RUNS]:
        rows[column].base_values = _measured(change.base_values[:, column])
        rows[column].head_values = _measured(change.head_values[:, column])
        rows[column].baseline_values = _measured(payoffs.baseline_values[:, column])
    return rows


def _nullable(values: Floats) -> Iterable[Any]:
    known = np.isfinite(values)
    if known.all():
        return values.tolist()
    cells = np.full(len(values), None, object)
    cells[known] = values[known]
    return cells.tolist()


def _measured(values: Floats) -> list[float] | None:
    return values[np.isfinite(values)].tolist() or None


def _thresholds(findings: Findings) -> Floats:
    floored = np.expm1(findings.change.decision.samples.threshold)
    return np.where(floored > findings.limits.threshold + 1e-9, floored, findings.limits.threshold)


def _shares(findings: Findings) -> Floats:
    times = findings.change.head * findings.data.head.calls
    return times / (np.nansum(times) or 1)


def _flagged_worst_first(findings: Findings) -> list[int]:
    decision, gain = findings.change.decision, findings.payoffs.decision
    flagged = np.isin(decision.outcome, (WORSE, BETTER, UNSURE)) | findings.change.implausible
    flagged |= (gain.runs > 0) & (gain.outcome != BETTER)
    columns = np.flatnonzero(flagged)
    cost = np.fmax(decision.contrast.change, gain.contrast.change)[columns]
    return columns[np.argsort(-cost, kind="stable")].tolist()
