"""KernelBench: `eval_results.json` in both layouts, baseline timing files, and audits."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np

from benchcompare.core.inputs import note_read
from benchcompare.core.model import Measurements, Run, Summary
from benchcompare.core.notes import Note
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.columnar import chosen_metric, described, in_runs, measured, summary
from benchcompare.formats.document import Document
from benchcompare.formats.fields import with_metric
from benchcompare.formats.producers.kernelbench_files import (
    Problems,
    is_evaluations,
    is_timings,
    read_evaluations,
    read_timings,
)
from benchcompare.formats.registry import located_errors

OPTIONS = ("baseline", "level")
_NO_RESULT = "no result"


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if not is_timings(document) and not is_evaluations(document):
        return None
    metric = chosen_metric(options, "kernelbench", ("mean", "min"))
    level = f"level{options.level.lower().removeprefix('level')}" if options.level else ""
    baseline = _baseline(Path(options.baseline), level, metric) if options.baseline else None
    level = baseline.level if baseline else level
    if is_timings(document):
        levels = read_timings(document, level, metric)
    else:
        levels = [read_evaluations(document, level, metric)]
    if not baseline:
        return in_runs(block for problems in levels for block in _blocks(problems, metric))
    environment = described(baseline=Path(options.baseline or "").name)
    runs = in_runs(_audit(levels[0], baseline, metric), environment=environment)
    return [replace(run, notes=_device_notes(run.device, baseline)) for run in runs]


def from_version_1(run: Run) -> list[Run]:
    return with_metric(run, "mean")


def _baseline(path: Path, level: str, metric: str) -> Problems:
    document = Document.open(path)
    with located_errors(document):
        if not is_timings(document):
            raise document.error("--baseline needs a KernelBench baseline timing file here")
        if len(levels := read_timings(document, level, metric)) > 1:
            names = ", ".join(problems.level for problems in levels)
            raise document.error(f"holds {names}; choose one with --level")
        if not levels[0].names:
            raise document.error(f"{levels[0].level} has no problems")
    note_read(document.path)
    return levels[0]


def _audit(results: Problems, baseline: Problems, metric: str) -> list[Measurements]:
    """Each problem of the baseline counts toward fast_p, whether or not it has a result."""
    row_of = {number: row for row, number in enumerate(baseline.numbers)}
    rows = np.array([row_of.pop(number, -1) for number in results.numbers], np.intp)
    pairs = zip(results.names, rows.tolist(), strict=True)
    names = [name if row < 0 else baseline.names[row] for name, row in pairs]
    against = baseline.values.at(rows)
    against.typical[(rows < 0) | ~(against.typical > 0)] = np.nan
    blocks = _blocks(replace(results, names=names), metric, against)

    absent = np.array(list(row_of.values()), np.intp)
    missing = Problems(
        level=baseline.level,
        names=[baseline.names[row] for row in absent],
        values=summary(np.full(len(absent), np.nan)),
        devices=[next(iter(results.devices), "")] * len(absent),
        failures=dict.fromkeys(range(len(absent)), (_NO_RESULT, _NO_RESULT)),
    )
    # A file that reruns a few problems says nothing of the others.
    placeholders = _blocks(missing, metric, baseline.values.at(absent))
    blocks += [replace(block, placeholders=True) for block in placeholders]
    return [replace(block, fast_p=True) for block in blocks]


def _blocks(problems: Problems, metric: str, baseline: Summary | None = None) -> list[Measurements]:
    kinds = [""] * len(problems.names)
    for row, (kind, _) in problems.failures.items():
        kinds[row] = kind
    with np.errstate(all="ignore"):  # KernelBench keeps three significant digits.
        last_digit = 10.0 ** (np.floor(np.log10(problems.values.typical)) - 2)
    return measured(
        problems.names,
        problems.values,
        "ms",
        suite=problems.level,
        metric=metric,
        failures={row: reason for row, (_, reason) in problems.failures.items()},
        baseline=baseline,
        resolution=np.where(np.isfinite(last_digit), last_digit, 0),
        attributes={"device": problems.devices, "failure": kinds},
        identities=problems.numbers,
    )


def _device_notes(device: str, baseline: Problems) -> list[Note]:
    timed_on = baseline.devices[0]
    if not device or not timed_on or device == timed_on:
        return []
    message = f"The kernels ran on {device}, but the baseline was timed on {timed_on}."
    return [Note("environment_differs", message, prominent=True)]
