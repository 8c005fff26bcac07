"""How a reader hands over what it found: whole columns, in the source's own units."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from benchcompare.core.errors import SettingsError
from benchcompare.core.model import Measurements, Summary
from benchcompare.core.phrases import clipped
from benchcompare.core.settings import ReadOptions
from benchcompare.core.units import Better, parse_unit

_FAILURE_LENGTH = 20_000  # Producers put whole compiler logs in their error fields.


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
    resolution: ArrayLike | None = None,
    calls: ArrayLike | None = None,
    attributes: Mapping[str, Sequence[str]] | None = None,
    parameters: Sequence[str] = (),
    predictions: Mapping[int, tuple[float, float]] | None = None,
    identities: list[str] | None = None,
) -> list[Measurements]:
    """A block for each suite, unit and metric, each of which is one text or one for each row.

    A row whose `baseline` is not NaN is a recommendation. `better` is for units that do not
    settle the direction. `Measurements` describes the rest.
    """
    recommended = None if baseline is None else ~np.isnan(baseline.typical)
    if baseline is None or recommended is None or not recommended.any():
        baseline = recommended = None
    else:
        baseline = replace(
            baseline, typical=np.where(recommended, baseline.typical, values.typical)
        )
    fields = {name: texts for name, texts in (attributes or {}).items() if any(texts)}
    whole = Measurements(
        suite="",
        kernels=kernels,
        values=values,
        baseline=baseline,
        recommended=recommended,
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
    blocks = []
    for (its_suite, its_unit, its_metric), rows in _grouped(
        len(kernels), suite, unit, metric
    ).items():
        block = whole if rows is None else whole.at(np.array(rows))
        blocks.append(
            _in_base_unit(replace(block, suite=its_suite, metric=its_metric), its_unit, better)
        )
    return blocks


def _grouped(
    size: int, *columns: str | Sequence[str]
) -> Mapping[tuple[str, ...], list[int] | None]:
    """The rows of each combination of values; None for all of them."""
    if not size:
        return {}
    distinct = [{column} if isinstance(column, str) else set(column) for column in columns]
    if all(len(values) == 1 for values in distinct):
        return {tuple(values.pop() for values in distinct): None}
    spelled = ([column] * size if isinstance(column, str) else column for column in columns)
    rows = defaultdict(list)
    for row, key in enumerate(zip(*spelled, strict=True)):
        rows[key].append(row)
    return rows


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
