"""hyperfine's `--export-json`."""

from __future__ import annotations

from collections import Counter, defaultdict
from operator import attrgetter
from typing import Any

import numpy as np
from msgspec import Struct

from benchcompare.core.model import Run, Summary
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.columnar import chosen_metric, measured, summary
from benchcompare.formats.document import Document
from benchcompare.formats.fields import OCCURRENCE, as_columns, has_keys, occurrences, with_metric
from benchcompare.formats.repeats import summarised_lists

# Each metric, and the field that it needs.
_METRICS = {"median": "median", "mean": "mean", "min": "min", "cpu_time": "user"}


class _Result(Struct, gc=False):
    command: str
    mean: float | None
    median: float | None = None
    min: float | None = None
    stddev: float | None = None
    user: float | None = None
    system: float | None = None
    times: tuple[float, ...] = ()
    exit_codes: tuple[int | None, ...] = ()
    parameters: dict[str, Any] | None = None


class _Report(Struct):
    results: list[_Result]


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if not has_keys(document, "results", "command", "mean"):
        return None
    results = document.decode(_Report).results
    offered = [name for name, key in _METRICS.items() if any(map(attrgetter(key), results))]
    metric = chosen_metric(options, "hyperfine", offered or list(_METRICS))
    names = _names(results)
    attributes = as_columns([result.parameters for result in results])
    attributes |= _alternatives(results, names, attributes)
    blocks = measured(
        names,
        _values(results, metric),
        "s",
        metric=metric,
        failures=_failures(results),
        attributes=attributes | {OCCURRENCE: occurrences(names)},
        parameters=(OCCURRENCE,),
    )
    return [Run(blocks)]


def from_version_1(run: Run) -> list[Run]:
    return with_metric(run, "mean")


def _values(results: list[_Result], metric: str) -> Summary:
    def column(key: str) -> Any:
        return np.array(list(map(attrgetter(key), results)), float)

    if metric == "median":
        samples = summarised_lists([result.times for result in results], metric)
        return Summary(column(metric), samples.spread, samples.count)
    if metric == "mean":
        return summary(column(metric), column("stddev"), [len(one.times) for one in results])
    if metric == "cpu_time":
        return summary(column("user") + column("system"))
    return summary(column(metric))


def _failures(results: list[_Result]) -> dict[int, str]:
    """With `--ignore-failure`, a command that crashed keeps its times."""
    return {
        row: "killed by a signal" if code is None else f"exit status {code}"
        for row, result in enumerate(results)
        for code in result.exit_codes
        if code != 0
    }


def _names(results: list[_Result]) -> list[str]:
    """The command, and any parameter that it does not show."""
    names = [result.command for result in results]
    uses = Counter(names)
    for row, result in enumerate(results):
        for key, value in result.parameters.items() if result.parameters else ():
            if uses[result.command] > 1 or str(value) not in result.command:
                names[row] += f" {key}={value}"
    return names


def _alternatives(
    results: list[_Result], names: list[str], parameters: dict[str, list[str]]
) -> dict[str, list[str]]:
    """`backend` and `input`. Several commands over the same parameters are alternatives for each
    value of them. One command's own values are alternatives to each other."""
    whole = {"backend": names, "input": [""] * len(names)}
    if not parameters:
        return whole
    others = {key: values for key, values in parameters.items() if key != "backend"}
    inputs = others.get("input") if len(others) == 1 else None
    inputs = inputs or [
        " ".join(f"{key}={values[row]}" for key, values in others.items())
        for row in range(len(results))
    ]
    if "backend" in parameters and not any(
        occurrences([*zip(parameters["backend"], inputs, strict=True)])
    ):
        return {"input": inputs}
    # For each value of the parameters, hyperfine runs the commands in the same order.
    positions = occurrences(inputs)
    if not any(positions) and "input" not in parameters:
        return whole
    templates: dict[str, list[str]] = defaultdict(list)
    for position, result in zip(positions, results, strict=True):
        templates[position].append(_template(result))
    # A value such as 1 may also stand elsewhere in a command, so take the fewest placeholders.
    best = {at: min(texts, key=lambda text: text.count("{")) for at, texts in templates.items()}
    return {"backend": [best[position] for position in positions], "input": inputs}


def _template(result: _Result) -> str:
    """The command as the user wrote it, such as `gemm --size {n}`."""
    command = result.command
    for key, value in (result.parameters or {}).items():
        if str(value):
            command = command.replace(str(value), f"{{{key}}}")
    return command
