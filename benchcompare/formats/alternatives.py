"""`--baseline NAME`: audit every other backend in a run against one of them."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from benchcompare.core.errors import SettingsError
from benchcompare.core.model import Measurements, Run, Summary
from benchcompare.core.notes import Note
from benchcompare.core.phrases import listed
from benchcompare.core.samples import pool, usable
from benchcompare.formats.columnar import numbered
from benchcompare.formats.headers import column_key

# By suite, unit, metric and input: the baseline's value, spread and count.
_Baselines = dict[Hashable, tuple[float, float, float]]


def against_baseline(runs: list[Run], wanted: str) -> list[Run]:
    """Rows pair by their `input` attribute, and `backend` says which one is the baseline."""
    blocks = [block for run in runs for block in run.measurements]
    backends = dict.fromkeys(name for b in blocks for name in b.attributes.get("backend", ()))
    if not any(backends):
        raise SettingsError("--baseline does not apply, since the file compares no alternatives")
    alike = [name for name in backends if column_key(name) == column_key(wanted)]
    if wanted not in backends and len(alike) != 1:
        raise SettingsError(f"--baseline {wanted}: the backends are {listed(list(backends), 20)}")
    return [_audited(run, wanted if wanted in backends else alike[0]) for run in runs]


def _audited(run: Run, backend: str) -> Run:
    baselines: _Baselines = {}
    for block in run.measurements:
        baselines |= _baselines(block, backend)
    blocks = [_paired(block, backend, baselines) for block in run.measurements]
    unpaired = [
        kernel
        for block in blocks
        for kernel, key in zip(block.kernels, _keys(block), strict=True)
        if np.isnan(baselines.get(key, (np.nan,))[0])
    ]
    notes = list(run.notes)
    if unpaired:
        message = f"Not audited, because {backend} has no result there: {listed(unpaired)}."
        notes.append(Note("no_baseline", message, prominent=True))
    return replace(run, measurements=blocks, notes=notes)


def _keys(block: Measurements) -> list[Hashable]:
    inputs = block.attributes.get("input", [""] * len(block.kernels))
    return [(block.suite, block.unit, block.metric, problem) for problem in inputs]


def _is_backend(block: Measurements, backend: str) -> np.ndarray:
    return np.array(block.attributes.get("backend", [""] * len(block.kernels)), object) == backend


def _baselines(block: Measurements, backend: str) -> _Baselines:
    """The value is NaN where the baseline failed. Repeated rows give their median."""
    rows = block.at(np.flatnonzero(_is_backend(block, backend)))
    values = np.where(usable(rows.values.typical), rows.values.typical, np.nan)
    values[list(rows.failures)] = np.nan
    keys, groups = numbered(_keys(rows))
    merged = rows.values if len(keys) == len(values) else pool(groups, values, len(keys))
    unknown = np.full(len(keys), np.nan)
    columns = (
        values if merged is rows.values else merged.typical,
        unknown if merged.spread is None else merged.spread,
        unknown if merged.count is None else merged.count,
    )
    return dict(zip(keys, zip(*columns, strict=True), strict=True))


def _paired(block: Measurements, backend: str, baselines: _Baselines) -> Measurements:
    found = [baselines.get(key, (np.nan,) * 3) for key in _keys(block)]
    value, spread, count = np.array(found, float).reshape(-1, 3).T
    recommended = ~np.isnan(value) & ~_is_backend(block, backend)
    if not recommended.any():
        return block
    baseline = Summary(np.where(recommended, value, block.values.typical), spread, count)
    return replace(block, baseline=baseline, recommended=recommended)
