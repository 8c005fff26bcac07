"""How a reader hands over what it found: whole columns, in the source's own units."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from benchcompare.core.errors import SettingsError
from benchcompare.core.model import Bools, Ints, Measurements, Run, Summary
from benchcompare.core.phrases import clipped, natural_order
from benchcompare.core.settings import ReadOptions
from benchcompare.core.units import Better, parse_unit

Key = TypeVar("Key", bound=Hashable)

_RUN_FIELDS = ("run", "commit", "date")
_FAILURE_LENGTH = 200_000  # Producers put whole compiler logs in their error fields.


def chosen_metric(options: ReadOptions, format: str, offered: Sequence[str]) -> str:
    """The user's, else that of the stored runs being compared, else the first of `offered`."""
    wanted = options.metric or options.stored_metrics.get(format)
    for name in offered:
        if wanted and name.lower() == wanted.lower():
            return name
    if options.metric:
        raise SettingsError(f"--metric {options.metric}: choose from {', '.join(offered)}")
    return offered[0]


def described(**fields: object) -> dict[str, str]:
    """Attributes or an environment, less the fields that the file left out."""
    return {key.replace("_", " "): str(value) for key, value in fields.items() if value}


def numbered(keys: Iterable[Key]) -> tuple[list[Key], Ints]:
    """The distinct keys in the order in which they come, and each key's place among them."""
    number: dict[Key, int] = defaultdict(count().__next__)
    numbers = np.fromiter(map(number.__getitem__, keys), np.intp)
    return list(number), numbers


def summary(
    values: ArrayLike, deviation: ArrayLike | None = None, repeats: ArrayLike | None = None
) -> Summary:
    """`deviation` is the standard deviation of one repeat, in the values' unit. None is NaN."""
    typical = np.array(values, float)
    if deviation is None or repeats is None:
        return Summary(typical)
    with np.errstate(all="ignore"):
        return Summary(
            typical, np.abs(np.array(deviation, float) / typical), np.array(repeats, float)
        )


def measured(
    kernels: list[str],
    values: Summary,
    unit: str | Sequence[str],
    *,
    suite: str | Sequence[str] = "",
    metric: str | Sequence[str] = "",
    better: Better | None = None,
    failures: Mapping[int, object] | None = None,
    baseline: Summary | None = None,
    recommended: Bools | None = None,
    resolution: ArrayLike | None = None,
    calls: ArrayLike | None = None,
    attributes: Mapping[str, Sequence[str]] | None = None,
    parameters: Sequence[str] = (),
    predictions: Mapping[int, tuple[float, float]] | None = None,
    identities: list[str] | None = None,
) -> list[Measurements]:
    """A block for each suite, unit and metric, each of which is one text or one for each row.

    A row whose `baseline` is not NaN is a recommendation, unless `recommended` says which are.
    `better` is for units that do not settle the direction. `Measurements` describes the rest.
    """
    if baseline is not None and recommended is None:
        recommended = ~np.isnan(baseline.typical)
        typical = np.where(recommended, baseline.typical, values.typical)
        baseline = replace(baseline, typical=typical) if recommended.any() else None
    fields = {name: texts for name, texts in (attributes or {}).items() if any(texts)}
    whole = Measurements(
        suite="",
        kernels=kernels,
        values=values,
        baseline=baseline,
        recommended=recommended if baseline else None,
        failures={
            r: clipped(str(why).strip(), _FAILURE_LENGTH) for r, why in (failures or {}).items()
        },
        resolution=None if resolution is None else np.zeros(len(kernels)) + np.array(resolution),
        calls=None if calls is None else np.array(calls, float),
        attributes=fields,
        parameters=tuple(name for name in parameters if name in fields),
        predictions=dict(predictions or {}),
        identities=identities,
    )
    return [
        _in_base_unit(replace(block, suite=its_suite, metric=its_metric), its_unit, better)
        for (its_suite, its_unit, its_metric), block in _divided(whole, suite, unit, metric)
    ]


def in_runs(
    blocks: Iterable[Measurements],
    by: Sequence[str] = ("device",),
    environment: Mapping[str, str] | None = None,
) -> list[Run]:
    """A run for each combination of the attributes `by`, which describe a run and not a row.

    `run` becomes its label, `commit` its commit and `date` its time. The others join its
    environment.
    """
    parts: dict[tuple[str, ...], list[Measurements]] = defaultdict(list)
    for block in blocks:
        rest = {name: texts for name, texts in block.attributes.items() if name not in by}
        columns = [block.attributes.get(name, "") for name in by]
        for key, part in _divided(replace(block, attributes=rest), *columns):
            parts[key].append(part)
    stated = [dict(zip(by, key, strict=True)) for key in parts]
    runs = [
        Run(
            measurements=measurements,
            environment={**(environment or {}), **_environment(fields)},
            label=label,
            commit=fields.get("commit", ""),
            time=fields.get("date", ""),
        )
        for fields, label, measurements in zip(stated, _labels(stated), parts.values(), strict=True)
    ]
    orders = [natural_order(fields.get("run", "")) for fields in stated]
    return [runs[index] for index in sorted(range(len(runs)), key=orders.__getitem__)]


def on_each_device(run: Run, blocks: list[Measurements]) -> list[Run]:
    """A stored run with `blocks` for its own, divided by their attribute `device`."""
    parts = in_runs(blocks, environment=run.environment) or [replace(run, measurements=blocks)]
    if len(parts) == 1:
        return [replace(run, measurements=parts[0].measurements, environment=parts[0].environment)]
    unnamed = replace(run, machine="")  # One name cannot stand for several machines.
    return [
        replace(unnamed, measurements=p.measurements, environment=p.environment, label=p.label)
        for p in parts
    ]


def _environment(fields: Mapping[str, str]) -> dict[str, str]:
    return {name: text for name, text in fields.items() if text and name not in _RUN_FIELDS}


def _labels(stated: list[dict[str, str]]) -> list[str]:
    """The runs' own names if those are distinct, or else all that differs among them."""
    names = [fields.get("run", "") for fields in stated]
    if len(set(names)) == len(names):
        return names
    varying = [name for name in stated[0] if len({fields[name] for fields in stated}) > 1]
    return [" ".join(fields[name] for name in varying if name != "date") for fields in stated]


def _divided(
    block: Measurements, *columns: str | Sequence[str]
) -> list[tuple[tuple[str, ...], Measurements]]:
    """The rows of each combination of values. A column may be one text for all rows."""
    if not block.kernels:
        return []
    groups = np.zeros(len(block.kernels), np.intp)
    for column in columns:
        if not isinstance(column, str) and column.count(column[0]) < len(column):
            distinct, numbers = numbered(column)
            groups = groups * len(distinct) + numbers

    def key_of(row: int) -> tuple[str, ...]:
        return tuple(column if isinstance(column, str) else column[row] for column in columns)

    if not groups.any():
        return [(key_of(0), block)]
    order = np.argsort(groups, kind="stable")
    parts = np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
    return [(key_of(rows[0]), block.at(rows)) for rows in sorted(parts, key=lambda rows: rows[0])]


def _in_base_unit(block: Measurements, spelling: str, better: Better | None) -> Measurements:
    unit, scale = parse_unit(spelling, better)
    baseline = block.baseline
    with np.errstate(all="ignore"):  # Absurd values overflow, and then count as failed.
        return replace(
            block,
            unit=unit,
            values=replace(block.values, typical=block.values.typical * scale),
            baseline=baseline and replace(baseline, typical=baseline.typical * scale),
            resolution=None if block.resolution is None else block.resolution * scale,
        )
