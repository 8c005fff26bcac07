"""Findings, which are columns, to the rows of a result."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import repeat
from typing import Any

import numpy as np

from benchcompare.analysis.remarks import differences_of, remarks_on
from benchcompare.analysis.rerun import runs_wanted
from benchcompare.analysis.verdicts.findings import Findings
from benchcompare.core.model import Bools, Build, Dataset, Floats
from benchcompare.reports.comparison import Row
from benchcompare.stats.decision import BETTER, SAME

# Each run's value is kept for this many measurements, or for this many kernels if that is more.
_KEPT_VALUES = 200_000
_KEPT_KERNELS = 2000


def rows_of(findings: Findings, broken: Mapping[str, Bools], builds: dict[int, Build]) -> list[Row]:
    """`broken` has, for each gate rule, the kernels that break it."""
    data = findings.data
    columns = _columns(findings)
    # Building 100,000 rows by keyword takes three times as long.
    rows = list(map(Row, *(columns[name] for name in Row.__struct_fields__[: len(columns)])))
    for name, kernels in broken.items():
        for column in np.flatnonzero(kernels).tolist():
            rows[column].fails += (name,)
    for column, build in builds.items():
        rows[column].cancelled = build.cancelled
    differences = differences_of(data)
    for column, fields in differences.items():
        rows[column].differences = fields
    for column, remarks in remarks_on(findings, builds, differences).items():
        rows[column].remarks = tuple(remarks)
        rows[column].reason = "; ".join(
            f"payoff: {remark}" if remark.subject == "payoff" else str(remark) for remark in remarks
        )
    for column, reason in findings.accepted.reasons.items():
        rows[column].accepted = reason
    for column, prediction in data.predictions.items():
        rows[column].predicted_speedup = prediction
    _add_runs(findings, rows)
    return rows


def _columns(findings: Findings) -> dict[str, Iterable[Any]]:
    data, change, payoffs = findings.data, findings.change, findings.payoffs
    decision, gain, old = change.decision, payoffs.decision, findings.base_payoffs
    base, head = (np.where(side == data.zero, 0, side) for side in (change.base, change.head))
    ratio = np.where((base == 0) | (head == 0), np.nan, change.head / change.base)
    width, gain_width = (np.exp(np.minimum(one.margin, 200)) for one in (decision, gain))
    saved = np.where(data.units == "ns", payoffs.baseline - payoffs.optimized, np.nan)
    asked = decision if data.base else gain
    return {
        "suite": data.suites,
        "kernel": data.kernels,
        "unit": data.units,
        "higher_is_better": data.higher_is_better.tolist(),
        "base": _nullable(base),
        "head": _nullable(head),
        "base_runs": np.isfinite(change.base_values).sum(axis=0).tolist(),
        "head_runs": np.isfinite(change.head_values).sum(axis=0).tolist(),
        "ratio": _nullable(ratio),
        "ratio_low": _nullable(ratio / width),
        "ratio_high": _nullable(ratio * width),
        "p_value": _nullable(decision.p_value),
        "verdict": change.verdict,
        "evidence": asked.evidence,
        "reason": repeat(None),
        "threshold": _thresholds(findings).tolist(),
        "baseline": _nullable(payoffs.baseline),
        "optimized": _nullable(payoffs.optimized),
        "speedup": _nullable(payoffs.speedup),
        "speedup_low": _nullable(payoffs.speedup / gain_width),
        "speedup_high": _nullable(payoffs.speedup * gain_width),
        "payoff": payoffs.payoff,
        "payoff_evidence": gain.evidence,
        "time_saved": _nullable(saved),
        "base_speedup": _nullable(old.speedup) if old else repeat(None),
        "base_payoff": old.payoff if old else repeat(None),
        "lost_payoff": findings.lost_payoff.tolist(),
        "more_runs": (runs and int(runs) for runs in _nullable(runs_wanted(findings))),
        "share": _nullable(_shares(findings)),
        "muted": findings.limits.muted.tolist(),
        "cancelled": repeat(False),
        "machine": (machine or None for machine in data.machines),
        "confirmed": asked.confirmed.tolist(),
        "attributes": _attributes(data),
    }


def _nullable(values: Floats) -> Iterable[Any]:
    known = np.isfinite(values)
    if known.all():
        return values.tolist()
    cells = np.full(len(values), None, object)
    cells[known] = values[known]
    return cells.tolist()


def _attributes(data: Dataset) -> Iterable[dict[str, str] | None]:
    if not (names := list(data.attributes)):
        return repeat(None)
    return (
        {name: value for name, value in zip(names, values, strict=True) if value} or None
        for values in zip(*data.attributes.values(), strict=True)
    )


def _thresholds(findings: Findings) -> Floats:
    floored = np.expm1(findings.change.decision.samples.threshold)
    return np.where(floored > findings.limits.threshold + 1e-9, floored, findings.limits.threshold)


def _shares(findings: Findings) -> Floats:
    times = findings.change.head * findings.data.head.calls
    return times / (np.nansum(times) or 1)


def _add_runs(findings: Findings, rows: list[Row]) -> None:
    """Where there is not room for every kernel's runs, those that need attention get it first."""
    change, payoffs = findings.change, findings.payoffs
    matrices = {
        "base_values": change.base_values,
        "head_values": change.head_values,
        "baseline_values": payoffs.baseline_values,
    }
    room = max(_KEPT_KERNELS, _KEPT_VALUES // (len(change.base_values) + len(change.head_values)))
    flagged = (change.decision.runs > 0) & (change.decision.outcome != SAME)
    flagged |= (payoffs.decision.runs > 0) & (payoffs.decision.outcome != BETTER)
    cost = np.fmax(change.decision.contrast.change, payoffs.decision.contrast.change)
    kept = np.lexsort((-np.nan_to_num(cost), ~flagged))[:room]
    for name, matrix in matrices.items():
        runs = np.where(matrix[:, kept] == findings.data.zero[kept], 0, matrix[:, kept]).T
        known = np.isfinite(runs)
        values, ends = runs[known].tolist(), known.sum(axis=1).cumsum().tolist()
        for column, start, end in zip(kept.tolist(), [0, *ends], ends, strict=False):
            setattr(rows[column], name, values[start:end] or None)
