"""What readers produce (runs of measurements), and what analyses consume (a dataset)."""

from __future__ import annotations

from dataclasses import dataclass, field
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


@dataclass(frozen=True)
class Summary:
    """One number a row, with what is known of the repeats behind it inside one run."""

    typical: Floats
    spread: Floats | None = None  # relative standard deviation of one repeat; NaN if unknown
    count: Floats | None = None  # repeats

    def at(self, rows: Ints) -> Summary:
        arrays = (self.spread, self.count)
        return Summary(self.typical[rows], *(a if a is None else a[rows] for a in arrays))


@dataclass(frozen=True)
class Measurements:
    """Rows of one suite and one unit in one run. A repeated kernel's rows are samples.

    A value that is not positive and finite marks its kernel as failed.
    """

    suite: str  # "" where the file names none
    kernels: list[str]
    values: Summary  # what is delivered: the optimized value where there is one
    baseline: Summary | None = None  # before any recommendation; None if nothing was optimized
    recommended: Bools | None = None  # given with `baseline`
    unit: Unit = NS
    failures: dict[int, str] = field(default_factory=dict)  # row -> why, whatever its value
    resolution: Floats | None = None  # the step to which the source rounded each value
    calls: Floats | None = None  # profilers: dispatches behind each mean
    attributes: dict[int, dict[str, str]] = field(default_factory=dict)  # row -> fields
    identities: list[str] | None = None  # where the same kernel may go by different names
    fast_p: bool = False  # the suite is scored by KernelBench's fast_p


@dataclass(frozen=True)
class Run:
    """One execution of one or more suites."""

    measurements: list[Measurements]
    environment: dict[str, str] = field(default_factory=dict)  # device and software versions
    notes: list[Note] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # kernel -> why it was not run
    label: str = ""  # tells apart the runs of one file
    commit: str = ""
    branch: str = ""
    time: str = ""  # ISO 8601
    machine: str = ""
    # Set by the registry, not by readers:
    source: str = ""
    format: str = ""
    digest: str = ""  # of the file's content

    @property
    def machine_name(self) -> str:
        return self.machine or self.environment.get("device") or self.environment.get("host", "")


@dataclass(frozen=True)
class Side:
    """Matrices have a row a run and a column a kernel; NaN is absent or failed."""

    values: Floats
    baseline: Floats  # equal to `values` where there is no pair
    paired: Bools  # the run reported both a baseline and an optimized value
    recommended: Bools
    present: Bools  # reported, whether or not it failed
    failures: dict[int, str]  # column -> why
    samples: Summary  # by kernel; spread and count matter only where there is one run
    baseline_samples: Summary
    resolution: Floats  # by kernel; 0 if not rounded
    calls: Floats  # by kernel, mean over runs; NaN unless profiled
    runs: dict[str, list[Run]]  # suite -> the run behind each row, without its blocks

    @property
    def reported(self) -> Bools:
        """By kernel: is it in any run?"""
        return np.asarray(self.present.any(axis=0))


@dataclass(frozen=True)
class Dataset:
    """Every side on the same columns, sorted by suite and name."""

    suites: Objects
    kernels: Objects
    units: Objects  # names
    higher_is_better: Bools
    suite_columns: dict[str, slice]
    attributes: dict[int, dict[str, str]]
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
        """The value at `cost`; exactly the measured one where every run gave the same."""
        largest = np.fmax.reduce(values)
        return np.where(largest == np.fmin.reduce(values), largest, self.value(cost))

    @cached_property
    def labels(self) -> Objects:
        """Names for messages: with the suite where there are several."""
        if len(self.suite_columns) == 1:
            return self.kernels
        return np.where(self.suites == "", self.kernels, self.suites + "/" + self.kernels)


class Build(NamedTuple):
    """One attempt to build a kernel."""

    kernel: str
    reason: str  # "failed at 'Build kernel' on rocm x86_64" or "cancelled"; empty on success
    platform: str = ""
    finished: tuple[str, int] = ("", 0)  # time and attempt; a later one supersedes this

    @property
    def cancelled(self) -> bool:
        return self.reason == "cancelled"


@dataclass(frozen=True)
class Context:
    """What files without timings say of kernels, by kernel name."""

    attributes: dict[str, dict[str, str]] = field(default_factory=dict)
    unnamed: list[dict[str, str]] = field(default_factory=list)  # registry entries, by fields
    requested: list[str] = field(default_factory=list)
    builds: list[Build] = field(default_factory=list)
