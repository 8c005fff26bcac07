"""The row-at-a-time way for a reader to build a run. Units and failures are handled here."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from benchcompare.core.model import Floats, Measurements, Summary
from benchcompare.core.phrases import clipped
from benchcompare.core.units import Better, Unit, parse_unit
from benchcompare.formats.columnar import described as described


class Reading(NamedTuple):
    """A value with, where the source gives them, the deviation and count of its repeats."""

    value: float
    deviation: float | None = None
    repeats: float | None = None


class Measurement(NamedTuple):
    """One row, in the source's own unit. A kernel's repeated rows are its samples."""

    kernel: str
    reading: Reading
    unit: str
    suite: str = ""
    failure: str | None = None
    baseline: Reading | None = None  # makes `reading` a recommendation, audited against this
    resolution: float = 0.0  # the step to which the source rounded the value
    calls: float | None = None  # profilers: dispatches behind this mean
    attributes: Mapping[str, str] | None = None
    better: Better | None = None  # where the unit does not settle it
    identity: str | None = None  # what matches it across files, if its name does not


NO_READING = Reading(math.nan)
_REASON_LENGTH = 200  # producers put whole compiler logs in their error fields


def reading(
    value: float | None, deviation: float | None = None, count: float | None = None
) -> Reading:
    return Reading(math.nan if value is None else value, deviation, count)


def brief(error: object) -> str:
    return clipped(" ".join(str(error).split()), _REASON_LENGTH)


def to_measurements(measurements: Iterable[Measurement]) -> list[Measurements]:
    """A block for each suite and base unit."""
    units: dict[tuple[str, Better | None], tuple[Unit, float]] = {}
    groups: dict[tuple[str, Unit], tuple[list[Measurement], list[float]]]
    groups = defaultdict(lambda: ([], []))
    for row in measurements:
        if (spelling := (row.unit, row.better)) not in units:
            units[spelling] = parse_unit(*spelling)
        unit, scale = units[spelling]
        rows, scales = groups[row.suite, unit]
        rows.append(row)
        scales.append(scale)
    with np.errstate(all="ignore"):  # absurd values overflow, and then count as failed
        return [_block(*key, rows, np.array(scales)) for key, (rows, scales) in groups.items()]


def _block(suite: str, unit: Unit, rows: list[Measurement], scales: Floats) -> Measurements:
    recommended = np.array([row.baseline is not None for row in rows])
    paired = recommended.any()
    fields = dict.fromkeys(name for row in rows for name in row.attributes or ())
    calls = np.array([row.calls for row in rows], float)
    return Measurements(
        suite,
        [row.kernel for row in rows],
        _values([row.reading for row in rows], scales),
        baseline=_values([row.baseline or row.reading for row in rows], scales) if paired else None,
        recommended=recommended if paired else None,
        unit=unit,
        failures={index: brief(row.failure) for index, row in enumerate(rows) if row.failure},
        resolution=np.array([row.resolution for row in rows]) * scales,
        calls=None if np.isnan(calls).all() else calls,
        attributes={
            name: [(row.attributes or {}).get(name, "") for row in rows] for name in fields
        },
        identities=[row.identity or row.kernel for row in rows] if rows[0].identity else None,
    )


def _values(readings: list[Reading], scales: Floats) -> Summary:
    value, deviation, count = (np.array(column, float) for column in zip(*readings, strict=True))
    return Summary(value * scales, np.abs(deviation / value), count)
