"""What every kind of evidence is given, and what it returns."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from benchcompare.core.model import Floats, Ints, Summary
from benchcompare.stats.constants import FALSE_ALARM_BUDGET, LOOK_BUDGET, MATURE_ROUNDS


@dataclass(frozen=True)
class Samples:
    """Log costs, with a row for each run and a column for each kernel. NaN is no measurement."""

    before: Floats
    after: Floats
    threshold: Floats
    paired: bool = False  # A row of `before` and the same row of `after` come from one run.
    repeats: tuple[Summary, Summary] | None = None  # Inside the one run of each side.
    rounding: Floats | float = 0.0  # A change this small may be the source's rounding.
    history: Floats | None = None  # Earlier runs, oldest first.
    sequential: bool = False  # `measure` chose what to rerun, and looks after every round.

    @cached_property
    def runs_before(self) -> Ints:
        return np.isfinite(self.before).sum(axis=0)

    @cached_property
    def runs_after(self) -> Ints:
        return np.isfinite(self.after).sum(axis=0)

    @property
    def runs(self) -> Ints:
        """On the side that has fewer."""
        return np.minimum(self.runs_before, self.runs_after)

    @property
    def budget(self) -> float:
        """The chance of any false regression that this look at the suite may take."""
        if not self.sequential:
            return FALSE_ALARM_BUDGET
        return LOOK_BUDGET * min(1, len(self.after) / MATURE_ROUNDS) ** 2

    def at(self, columns: Ints) -> Samples:
        """The chosen kernels. `columns` must be ascending and distinct."""
        if len(columns) == len(self.threshold):
            return self
        return replace(
            self,
            before=self.before[:, columns],
            after=self.after[:, columns],
            threshold=self.threshold[columns],
            repeats=self.repeats and (self.repeats[0].at(columns), self.repeats[1].at(columns)),
            rounding=np.broadcast_to(self.rounding, len(self.threshold))[columns],
            history=None if self.history is None else self.history[:, columns],
        )


@dataclass(frozen=True)
class Contrast:
    """Each kernel's typical log cost on both sides, and how well their difference is known."""

    before: Floats
    after: Floats
    error: Floats  # The standard error of `change`; NaN where noise cannot be estimated.
    df: Floats  # The degrees of freedom of `error`.
    critical_change: Floats  # Noise could explain a change up to this size, in a suite like this.
    set_aside: Ints  # How many runs were left out of the estimate.

    @property
    def change(self) -> Floats:
        return self.after - self.before

    def at(self, columns: Ints) -> Contrast:
        return Contrast(**{name: values[columns] for name, values in vars(self).items()})

    def replaced(self, columns: Ints, part: Contrast) -> Contrast:
        """A copy that has `part` in the chosen columns."""
        fields = {name: values.copy() for name, values in vars(self).items()}
        for name, values in vars(part).items():
            fields[name][columns] = values
        return Contrast(**fields)
