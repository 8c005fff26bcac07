"""KernelBench: `eval_results.json` in both layouts, and baseline timing files."""

from __future__ import annotations

import re
from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct

from benchcompare.core.errors import SettingsError
from benchcompare.core.inputs import note_read
from benchcompare.core.model import Floats, Measurements, Run, Summary
from benchcompare.core.notes import Note
from benchcompare.core.phrases import counted
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.columnar import chosen_metric, described, in_runs, measured, summary
from benchcompare.formats.document import Document
from benchcompare.formats.fields import has_keys, with_metric
from benchcompare.formats.registry import located_errors

OPTIONS = ("baseline", "level")
_BASELINES = re.compile(rb'\s*\{\s*"level\d+"\s*:')
_EVALUATIONS = re.compile(rb'\s*\{\s*"\d+"\s*:')
_NO_RESULT = "no result"


class _Stats(Struct, gc=False, frozen=True):
    mean: float | None = None
    min: float | None = None
    std: float | None = None
    num_trials: float | None = None
    hardware: str | None = None


class _Metadata(Struct, gc=False, frozen=True):
    hardware: Any = None
    # The rest are error texts.
    correctness_issue: Any = None
    compilation_error: Any = None
    runtime_error: Any = None
    cuda_error: Any = None
    other_error: Any = None
    error: Any = None
    error_during_performance: Any = None


class _Evaluation(Struct, gc=False):
    compiled: bool | None
    correctness: bool | None
    sample_id: int = 0
    metadata: _Metadata | str | None = None
    runtime: float | None = None
    runtime_stats: _Stats | None = None


_Levels = dict[str, dict[str, _Stats | None]]
_NO_STATS = _Stats()


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    is_baseline = _BASELINES.match(document.start)
    if not is_baseline and not (
        _EVALUATIONS.match(document.start) and has_keys(document, "compiled")
    ):
        return None
    metric = chosen_metric(options, "kernelbench", ("mean", "min"))
    if not is_baseline:
        return _evaluations(document, options, metric)
    if options.baseline:
        raise SettingsError("--baseline audits an eval_results.json, and this is a timing file")
    blocks = []
    for level, problems in _levels(document, options.level).items():
        stats = [one or _NO_STATS for one in problems.values()]
        devices = _devices([one.hardware for one in stats])
        names = list(map(_title, problems))
        blocks += _blocks(names, _values(stats, metric), level, metric, {"device": devices})
    return in_runs(blocks, by=("device",))


def from_version_1(run: Run) -> list[Run]:
    return with_metric(run, "mean")


def _evaluations(document: Document, options: ReadOptions, metric: str) -> list[Run]:
    scored = _first_samples(document)
    names, evaluations = list(scored), list(scored.values())
    values = _values([one.runtime_stats or _NO_STATS for one in evaluations], metric)
    runtimes = np.array([one.runtime for one in evaluations], float)
    if metric == "mean":
        values = replace(values, typical=np.where(np.isnan(runtimes), values.typical, runtimes))
    kinds, failures = _failures(evaluations, values.typical)
    devices = _devices([getattr(one.metadata, "hardware", None) for one in evaluations])
    attributes = {"device": devices, "failure": kinds}
    if not options.baseline:
        blocks = _blocks(names, values, _level_name(options.level), metric, attributes, failures)
        return in_runs(blocks, by=("device",))

    level, problems = _baseline_file(Path(options.baseline), options.level)
    titles = {_number(name): _title(name) for name in problems}
    stats = {_number(name): one or _NO_STATS for name, one in problems.items()}
    baseline = _values([stats.get(name, _NO_STATS) for name in names], metric)
    baseline.typical[~(baseline.typical > 0)] = np.nan
    names = [titles.get(name, name) for name in names]
    blocks = _blocks(names, values, level, metric, attributes, failures, baseline)
    absent = [number for number in titles if number not in scored]
    placeholders = _blocks(
        [titles[number] for number in absent],
        summary(np.full(len(absent), np.nan)),
        level,
        metric,
        {"device": (devices or [""])[:1] * len(absent), "failure": [_NO_RESULT] * len(absent)},
        dict.fromkeys(range(len(absent)), _NO_RESULT),
        _values([stats[number] for number in absent], metric),
    )
    blocks += [replace(block, placeholders=True) for block in placeholders]
    runs = in_runs(
        [replace(block, fast_p=True) for block in blocks],
        by=("device",),
        environment=described(baseline=Path(options.baseline).name),
    )
    timed_on = next(filter(None, (one.hardware for one in stats.values())), "")
    return [replace(run, notes=_device_notes(run.device, timed_on)) for run in runs]


def _first_samples(document: Document) -> dict[str, _Evaluation]:
    """Samples are different generated kernels, not repeats, and KernelBench scores the first."""
    problems = document.decode(dict[str, _Evaluation | list[_Evaluation]])
    scored, others = {}, 0
    for number, samples in problems.items():
        if not isinstance(samples, list):
            scored[number] = samples
        elif samples:
            scored[number] = min(samples, key=attrgetter("sample_id"))
            others += len(samples) - 1
    if others:
        document.leave_out(
            counted(others, "sample"), "KernelBench scores only the first sample of each problem"
        )
    return scored


def _failures(evaluations: list[_Evaluation], times: Floats) -> tuple[list[str], dict[int, str]]:
    """Each row's kind of failure, and the whole reason for each that failed."""
    kinds, reasons = [""] * len(evaluations), {}
    for row, (one, timed) in enumerate(zip(evaluations, (times > 0).tolist(), strict=True)):
        if one.compiled and one.correctness and timed:
            continue
        kind = "not timed" if one.correctness else "incorrect"
        kinds[row] = kind if one.compiled else "did not compile"
        texts = [getattr(one.metadata, key, None) for key in _Metadata.__struct_fields__[1:]]
        detail = "\n".join(str(text) for text in texts if text)
        reason = "correct, but not timed" if kinds[row] == "not timed" else kinds[row]
        reasons[row] = f"{reason}: {detail}" if detail else reason
    return kinds, reasons


def _devices(stated: list[Any]) -> list[str]:
    """A problem that failed early names no GPU, and goes with the first one that is named."""
    first = next(filter(None, stated), "")
    return [str(device or first) for device in stated]


def _device_notes(device: str, timed_on: str) -> list[Note]:
    if not device or not timed_on or device == timed_on:
        return []
    message = f"The kernels ran on {device}, but the baseline was timed on {timed_on}."
    return [Note("environment_differs", message, prominent=True)]


def _values(stats: list[_Stats], metric: str) -> Summary:
    keys = ("mean", "std", "num_trials") if metric == "mean" else (metric,)
    return summary(*(list(map(attrgetter(key), stats)) for key in keys))


def _blocks(
    names: list[str],
    values: Summary,
    level: str,
    metric: str,
    attributes: dict[str, list[str]],
    failures: dict[int, str] | None = None,
    baseline: Summary | None = None,
) -> list[Measurements]:
    with np.errstate(all="ignore"):
        third_digit = 10.0 ** (np.floor(np.log10(values.typical)) - 2)
    return measured(
        names,
        values,
        "ms",
        suite=level,
        metric=metric,
        failures=failures,
        baseline=baseline,
        resolution=np.where(np.isfinite(third_digit), third_digit, 0),
        attributes=attributes,
        identities=list(map(_number, names)),
    )


def _baseline_file(path: Path, level: str | None) -> tuple[str, dict[str, _Stats | None]]:
    document = Document.open(path)
    with located_errors(document):
        if not _BASELINES.match(document.start):
            raise document.error("--baseline needs a KernelBench baseline timing file here")
        if len(levels := _levels(document, level)) > 1:
            raise document.error(f"holds {', '.join(levels)}; choose one with --level")
    note_read(document.path)
    return levels.popitem()


def _levels(document: Document, level: str | None) -> _Levels:
    levels = document.decode(_Levels)
    if level and (name := _level_name(level)) not in levels:
        raise SettingsError(f"--level {level}: the file has {', '.join(levels)}")
    return {name: levels[name]} if level else levels


def _level_name(level: str | None) -> str:
    return f"level{level.lower().removeprefix('level')}" if level else ""


def _title(file_name: str) -> str:
    return file_name.removesuffix(".py")


def _number(name: str) -> str:
    return name.partition("_")[0]
