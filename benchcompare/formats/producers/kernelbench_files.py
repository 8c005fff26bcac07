"""The problems in KernelBench's two kinds of file: evaluations and baseline timings."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple

from benchcompare.core.errors import SettingsError
from benchcompare.core.model import Floats, Summary
from benchcompare.core.phrases import counted
from benchcompare.formats.columnar import summary
from benchcompare.formats.document import Document
from benchcompare.formats.fields import has_keys

_TIMINGS = re.compile(rb'\s*\{\s*"level\d+"\s*:')
_EVALUATIONS = re.compile(rb'\s*\{\s*"\d+"\s*:')


@dataclass(frozen=True)
class Problems:
    """The problems of one level, as columns."""

    level: str
    names: list[str]  # Such as `19_ReLU`, or only `19`.
    values: Summary  # In ms.
    devices: list[str]
    failures: dict[int, tuple[str, str]] = field(default_factory=dict)  # The kind and the reason.

    @property
    def numbers(self) -> list[str]:
        return [name.partition("_")[0] for name in self.names]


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


def is_timings(document: Document) -> bool:
    return bool(_TIMINGS.match(document.start))


def is_evaluations(document: Document) -> bool:
    return bool(_EVALUATIONS.match(document.start)) and has_keys(document, "compiled")


def read_timings(document: Document, level: str, metric: str) -> list[Problems]:
    """The problems of `level`, or of every level if it is empty."""
    levels = document.decode(dict[str, dict[str, _Stats | None]])
    if level and level not in levels:
        raise SettingsError(f"--level {level.removeprefix('level')}: it has {', '.join(levels)}")
    found = []
    for name in [level] if level else levels:
        stats = [one or _Stats() for one in levels[name].values()]
        problems = Problems(
            level=name,
            names=[file.removesuffix(".py") for file in levels[name]],
            values=_values(stats, metric),
            devices=_devices([one.hardware for one in stats]),
        )
        found.append(problems)
    return found


def read_evaluations(document: Document, level: str, metric: str) -> Problems:
    """The file does not say which level it is."""
    scored = _first_samples(document)
    evaluations = list(scored.values())
    values = _values([one.runtime_stats or _Stats() for one in evaluations], metric)
    if metric == "mean":
        runtimes = np.array([one.runtime for one in evaluations], float)
        values = replace(values, typical=np.where(np.isnan(runtimes), values.typical, runtimes))
    return Problems(
        level=level,
        names=list(scored),
        values=values,
        devices=_devices([getattr(one.metadata, "hardware", None) for one in evaluations]),
        failures=_failures(evaluations, values.typical),
    )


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


def _failures(evaluations: list[_Evaluation], times: Floats) -> dict[int, tuple[str, str]]:
    failures = {}
    for row, (one, timed) in enumerate(zip(evaluations, (times > 0).tolist(), strict=True)):
        errors = astuple(one.metadata)[1:] if isinstance(one.metadata, _Metadata) else ()
        if not one.compiled:
            kind = reason = "did not compile"
        elif one.correctness and not timed:
            kind, reason = "not timed", "correct, but not timed"
        elif not one.correctness or any(errors):
            kind = reason = "incorrect"
        else:
            continue
        detail = "\n".join(str(text) for text in errors if text)
        failures[row] = kind, f"{reason}: {detail}" if detail else reason
    return failures


def _devices(stated: list[Any]) -> list[str]:
    """A problem that failed early names no GPU, and goes with the first one that is named."""
    first = next(filter(None, stated), "")
    return [str(device or first) for device in stated]


def _values(stats: list[_Stats], metric: str) -> Summary:
    keys = ("mean", "std", "num_trials") if metric == "mean" else (metric,)
    return summary(*(list(map(attrgetter(key), stats)) for key in keys))
