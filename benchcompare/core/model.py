"""What readers produce (runs of measurements), and what analyses consume (a dataset)."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchcompare.core.notes import Note
from benchcompare.core.units import NS, Unit

# The names say what an array holds; NumPy's stubs lose exact dtypes in most arithmetic.
Floats = NDArray[Any]
Ints = NDArray[Any]
Bools = NDArray[Any]
Objects = NDArray[Any]

# The attributes that say how a kernel was launched, as every reader names them.
LAUNCH_FIELDS = ("grid", "workgroup", "registers", "lds", "scratch", "configuration")
# Those that label a whole file or repeat other fields, and so explain no change.
LABEL_FIELDS = ("tag", "input", "column", "failure", "occurrence")


@dataclass(frozen=True)
class Summary:
    """One number a row, with what is known of the repeats behind it inside one run."""

    typical: Floats
    spread: Floats | None = None  # The relative standard deviation of one repeat, or NaN.
    count: Floats | None = None  # The number of repeats.

    def at(self, rows: Ints) -> Summary:
        return Summary(self.typical[rows], _at(self.spread, rows), _at(self.count, rows))


@dataclass(frozen=True)
class Measurements:
    """The rows of one suite and one unit in one run, as columns.

    Rows with the same kernel and parameters are repeats. A time or a rate that is not positive
    and finite marks its kernel as failed.
    """

    suite: str  # Empty where the file names none.
    kernels: list[str]
    values: Summary  # What is delivered: the optimized value, where there is one.
    baseline: Summary | None = None  # Before any recommendation.
    recommended: Bools | None = None  # Given with `baseline`.
    unit: Unit = NS
    metric: str = ""  # Such as `median` or `B/op`; empty where the format has only one.
    failures: dict[int, str] = field(default_factory=dict)  # Why a row failed, whatever its value.
    resolution: Floats | None = None  # The step to which the source rounded each value.
    calls: Floats | None = None  # In a profile, the dispatches behind each value.
    # A column of text for each field, empty where a row has no value.
    attributes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    parameters: tuple[str, ...] = ()  # The attributes that tell apart rows of one name.
    # The low and high speedup that the recommender predicted for a row.
    predictions: dict[int, tuple[float, float]] = field(default_factory=dict)
    identities: list[str] | None = None  # Where the same kernel may go by different names.
    fast_p: bool = False  # The suite is scored by KernelBench's fast_p.
    # These rows are failures that stand for kernels with no result, unless another run has one.
    placeholders: bool = False

    def __post_init__(self) -> None:
        baseline = self.baseline.typical if self.baseline else None
        columns = (self.values.typical, baseline, self.recommended, self.resolution, self.calls)
        for column in (*columns, self.identities, *self.attributes.values()):
            if column is not None and len(column) != len(self.kernels):
                raise ValueError("the columns of a suite differ in length")
        if not set(self.parameters) <= self.attributes.keys():
            raise ValueError("a parameter is not among the attributes")

    def at(self, rows: Ints) -> Measurements:
        """The chosen rows, in the order given."""
        indexes = rows.tolist()

        def picked(column: Sequence[str]) -> list[str]:
            return list(map(column.__getitem__, indexes))

        def renumbered(by_row: dict[int, Any]) -> dict[int, Any]:
            pairs = enumerate(indexes) if by_row else ()
            return {new: by_row[old] for new, old in pairs if old in by_row}

        return replace(
            self,
            kernels=picked(self.kernels),
            values=self.values.at(rows),
            baseline=self.baseline and self.baseline.at(rows),
            recommended=_at(self.recommended, rows),
            failures=renumbered(self.failures),
            resolution=_at(self.resolution, rows),
            calls=_at(self.calls, rows),
            attributes={name: picked(column) for name, column in self.attributes.items()},
            predictions=renumbered(self.predictions),
            identities=self.identities and picked(self.identities),
        )


def _at(column: Floats | None, rows: Ints) -> Floats | None:
    return None if column is None else column[rows]


@dataclass(frozen=True)
class Run:
    """One execution of one or more suites, on one machine."""

    measurements: list[Measurements]
    environment: dict[str, str] = field(default_factory=dict)  # The device and software versions.
    notes: list[Note] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # Why a kernel was not run.
    label: str = ""  # Tells apart the runs of one file.
    commit: str = ""
    branch: str = ""
    time: str = ""  # ISO 8601.
    machine: str = ""  # The user's name for it; a file's own is `environment["device"]`.
    round: int = 0  # Counted from 1 where `measure` made the run. Later rounds are partial.
    # The registry sets these, and readers do not.
    source: str = ""
    format: str = ""
    digest: str = ""  # Of the file's content.

    @property
    def moment(self) -> datetime | None:
        return moment_of(self.time)

    @property
    def device(self) -> str:
        return self.machine or self.environment.get("device", "")

    @property
    def machine_name(self) -> str:
        """What a store files the run under."""
        return self.device or self.environment.get("host", "")


def moment_of(time: str | datetime) -> datetime | None:
    """None if it is no ISO 8601 time. A time with no zone is in UTC."""
    try:
        moment = datetime.fromisoformat(time.strip()) if isinstance(time, str) else time
        moment = moment.replace(tzinfo=moment.tzinfo or UTC)
        moment.astimezone(UTC)  # It overflows at the calendar's very ends.
    except (ValueError, OverflowError):
        return None
    return moment


class Group(NamedTuple):
    """The kernels that are run together. Either name may be empty."""

    machine: str
    suite: str


class Case(NamedTuple):
    """A kernel as its harness knows it, for asking to run it again."""

    suite: str
    name: str
    attributes: Mapping[str, str]


@dataclass(frozen=True)
class Side:
    """Matrices have a row a run and a column a kernel; NaN is absent or failed."""

    values: Floats
    baseline: Floats  # Equal to `values` where there is no pair.
    paired: Bools  # The run reported both a baseline and an optimized value.
    recommended: Bools
    present: Bools  # The run reported the kernel, whether or not it failed.
    failures: dict[int, str]  # Why a column failed.
    samples: Summary  # By kernel. Spread and count matter only where there is one run.
    baseline_samples: Summary
    resolution: Floats  # By kernel; 0 if it was not rounded.
    calls: Floats  # By kernel, the mean over runs; NaN unless it was profiled.
    runs: dict[Group, list[Run]]  # The first run behind each row, without its measurements.
    sources: list[Run]  # Every run, without its measurements.

    @property
    def reported(self) -> Bools:
        """By kernel: is it in any run?"""
        return np.asarray(self.present.any(axis=0))


@dataclass(frozen=True)
class Dataset:
    """Every side on the same columns. A column is one kernel, with one set of parameters, on one
    machine. Columns are sorted by machine, suite and kernel."""

    machines: Objects
    suites: Objects
    kernels: Objects  # Unique in a group: the name, then any parameters that tell it apart.
    names: Objects  # As the producer spells them.
    units: Objects
    higher_is_better: Bools
    zero: Floats  # What stands in the matrices for a count of 0, which has no logarithm; or NaN.
    groups: dict[Group, slice]
    attributes: dict[str, Objects]  # Head's value where it has one, else base's, else empty.
    differences: dict[int, dict[str, list[str]]]  # A column's fields that differ: base, then head.
    predictions: dict[int, tuple[float, float]]
    metrics: list[str]
    fast_p_suites: frozenset[str]
    head: Side
    base: Side | None = None
    history: Side | None = None
    notes: list[Note] = field(default_factory=list)

    def cost(self, values: Floats) -> Floats:
        """Logarithms, signed so that larger is worse for times and rates alike."""
        return np.log(values) * np.where(self.higher_is_better, -1.0, 1.0)

    def value(self, cost: Floats) -> Floats:
        """The inverse of `cost`."""
        return np.exp(np.clip(np.where(self.higher_is_better, -cost, cost), -700, 700))

    def typical(self, values: Floats, cost: Floats) -> Floats:
        """The value at `cost`; exactly the measured one, where it is that."""
        largest = np.fmax.reduce(values)
        return np.where(np.abs(self.cost(largest) - cost) < 1e-12, largest, self.value(cost))

    def group_of(self, column: int) -> Group:
        return Group(self.machines[column], self.suites[column])

    def cases(self, columns: Iterable[int]) -> list[Case]:
        fields = self.attributes.items()
        return [
            Case(self.suites[c], self.names[c], {name: text[c] for name, text in fields if text[c]})
            for c in columns
        ]

    @cached_property
    def labels(self) -> Objects:
        """Names for messages: with the suite and the machine where there are several."""
        labels = self.kernels
        if len({group.suite for group in self.groups}) > 1:
            labels = np.where(self.suites == "", labels, self.suites + "/" + labels)
        if len({group.machine for group in self.groups}) > 1:
            labels = np.where(self.machines == "", labels, labels + " on " + self.machines)
        return labels


class Build(NamedTuple):
    """One attempt to build a kernel, or to run one leg of a CI matrix."""

    kernel: str
    failure: str = ""  # Such as "failed at 'Build kernel' on rocm x86_64".
    cancelled: bool = False
    platform: str = ""
    finished: tuple[str, int] = ("", 0)  # The time and the attempt; a later one supersedes this.

    @property
    def reason(self) -> str:
        """Empty on success."""
        return "cancelled" if self.cancelled else self.failure


@dataclass(frozen=True)
class Context:
    """What files without timings say of kernels, by kernel name."""

    attributes: dict[str, dict[str, str]] = field(default_factory=dict)
    predictions: dict[str, tuple[float, float]] = field(default_factory=dict)
    unnamed: list[dict[str, str]] = field(default_factory=list)  # Registry entries, by fields.
    requested: list[str] = field(default_factory=list)
    builds: list[Build] = field(default_factory=list)
