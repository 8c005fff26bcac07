"""KernelBench: `eval_results.json` in both layouts, and baseline timing files."""

from __future__ import annotations

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import Struct

from benchcompare.core.errors import SettingsError
from benchcompare.core.inputs import note_read
from benchcompare.core.model import Run
from benchcompare.core.notes import Note
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.document import Document
from benchcompare.formats.registry import located_errors
from benchcompare.formats.rows import (
    NO_READING,
    Measurement,
    Reading,
    described,
    reading,
    to_measurements,
)

_ERRORS = ("correctness_issue", "compilation_error", "runtime_error", "cuda_error", "other_error")


class _Stats(Struct):
    mean: float | None = None
    std: float | None = None
    num_trials: float | None = None
    hardware: str | None = None


class _Evaluation(Struct):
    compiled: bool | None
    correctness: bool | None
    sample_id: int = 0
    metadata: Any = None
    runtime: float | None = None
    runtime_stats: _Stats | None = None


_Levels = dict[str, dict[str, _Stats | None]]


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if _is_baseline(document):
        levels = _levels(document, options.level)
        rows = [
            _row(_title(name), _reading(stats), level)
            for level, problems in levels.items()
            for name, stats in problems.items()
        ]
        return [Run(to_measurements(rows), described(device=_hardware(levels)))]
    if b'"correctness"' in document.data and _keys_are_numbered(document, ""):
        return [_evaluations(document, options)]
    return None


def _keys_are_numbered(document: Document, prefix: str) -> bool:
    keys = document.fields
    return bool(keys) and all(
        key.startswith(prefix) and key.removeprefix(prefix).isdigit() for key in keys
    )


def _is_baseline(document: Document) -> bool:
    return _keys_are_numbered(document, "level")


def _level_name(level: str | None) -> str:
    return f"level{level.lower().removeprefix('level')}" if level else ""


def _levels(document: Document, level: str | None) -> _Levels:
    levels = document.convert(document.fields, _Levels)
    if level and (name := _level_name(level)) not in levels:
        raise SettingsError(f"--level {level}: the file has {', '.join(levels)}")
    return {name: levels[name]} if level else levels


def _evaluations(document: Document, options: ReadOptions) -> Run:
    problems = document.convert(document.fields, dict[str, _Evaluation | list[_Evaluation]])
    samples = {key: one if isinstance(one, list) else [one] for key, one in problems.items()}
    # Samples are different generated kernels, not repeats, and upstream scores the first.
    scored = {key: min(all_, key=lambda e: e.sample_id) for key, all_ in samples.items() if all_}
    level = _level_name(options.level)
    rows = {
        key: _row(key, _reading(one.runtime_stats, one.runtime), level, _failure(one))
        for key, one in scored.items()
    }
    device = next(filter(None, (_metadata(one).get("hardware") for one in scored.values())), "")
    notes = []
    if any(len(all_) > 1 for all_ in samples.values()):
        message = f"{document.name}: only each problem's first sample is used, as upstream does."
        notes.append(Note("first_sample", message))
    if not options.baseline:
        return Run(to_measurements(rows.values()), described(device=device), notes)
    levels = _baseline_file(options)
    ((level, baselines),) = levels.items()
    for name, stats in baselines.items():
        row = rows.get(_number(name)) or _row(name, NO_READING, level, "no result")
        against = _reading(stats) if stats and (stats.mean or 0) > 0 else None
        rows[_number(name)] = row._replace(kernel=_title(name), baseline=against)
    if device and (other := _hardware(levels)) and other != device:
        message = f"The kernels ran on {device}, but the baseline was timed on {other}."
        notes.append(Note("environment_differs", message, prominent=True))
    blocks = to_measurements(row._replace(suite=level) for row in rows.values())
    return Run([replace(block, fast_p=True) for block in blocks], described(device=device), notes)


def _baseline_file(options: ReadOptions) -> _Levels:
    document = Document.open(Path(options.baseline or ""))
    with located_errors(document):
        if not _is_baseline(document):
            raise document.error("--baseline needs a KernelBench baseline timing file here")
        if len(levels := _levels(document, options.level)) > 1:
            raise document.error(f"holds {', '.join(levels)}; choose one with --level")
    note_read(document.path)
    return levels


def _row(name: str, value: Reading, level: str, failure: str | None = None) -> Measurement:
    three_digits = 0.0
    if 0 < value.value < math.inf:
        three_digits = 10.0 ** (math.floor(math.log10(value.value)) - 2)
    return Measurement(
        name, value, "ms", level, failure, resolution=three_digits, identity=_number(name)
    )


def _reading(stats: _Stats | None, runtime: float | None = None) -> Reading:
    stats = stats or _Stats()
    return reading(stats.mean if runtime is None else runtime, stats.std, stats.num_trials)


def _failure(evaluation: _Evaluation) -> str | None:
    if evaluation.compiled and evaluation.correctness:
        return None if (evaluation.runtime or 0) > 0 else "correct, but not timed"
    metadata = _metadata(evaluation)
    detail = next((metadata[key] for key in (*_ERRORS, "error") if metadata.get(key)), None)
    what = "incorrect" if evaluation.compiled else "did not compile"
    return f"{what}: {detail}" if detail else what


def _metadata(evaluation: _Evaluation) -> dict[str, Any]:
    return evaluation.metadata if isinstance(evaluation.metadata, dict) else {}


def _hardware(levels: _Levels) -> str | None:
    return next((s.hardware for level in levels.values() for s in level.values() if s), None)


def _title(file_name: str) -> str:
    return file_name.removesuffix(".py")


def _number(name: str) -> str:
    return name.partition("_")[0]
