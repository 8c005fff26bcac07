"""Judge each kernel by the best kind of evidence that it has."""

from __future__ import annotations

from typing import Protocol

import numpy as np

from benchcompare.core.model import Bools, Objects
from benchcompare.stats import history, lone_run, pairs, repeats, separate_runs, single_value
from benchcompare.stats.contrast import Contrast, Samples


class Evidence(Protocol):
    def applies(self, samples: Samples) -> Bools:
        """Which kernels have this kind of evidence?"""

    def estimate(self, samples: Samples) -> Contrast:
        """`samples` holds only kernels that have it, and that were measured on both sides."""


# Best first, each with its name in reports.
_KINDS: list[tuple[str, Evidence]] = [
    ("history", history),
    ("runs", lone_run),
    ("runs", pairs),
    ("runs", separate_runs),
    ("samples", repeats),
    ("single", single_value),
]


def estimate(samples: Samples) -> tuple[Contrast, Objects]:
    """Also gives the name of each kernel's evidence, which is None if a side lacks the kernel."""
    # A kernel that only one side has still needs that side's typical value.
    contrast = single_value.estimate(samples)
    names = np.full(len(samples.threshold), None, object)
    waiting = samples.runs > 0
    for name, kind in _KINDS:
        columns = np.flatnonzero(waiting & kind.applies(samples))
        if len(columns):
            contrast = contrast.replaced(columns, kind.estimate(samples.at(columns)))
            names[columns] = name
            waiting[columns] = False
    return contrast, names
