"""The weighted mean change of many kernels, with an interval that respects shared noise."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from benchcompare.core.model import Floats
from benchcompare.stats.constants import REPEATED_WEIGHT
from benchcompare.stats.student import TAIL_95, critical


class Mean(NamedTuple):
    value: float
    error: float = np.nan  # The standard error; NaN if unknown
    df: float = np.nan

    def margin(self, tail: float = TAIL_95) -> float:
        """Half the width of the interval that leaves `tail` on each side; NaN if unknown."""
        if np.isnan(self.error):
            return np.nan
        return float(critical(np.array([self.df]), tail)[0]) * self.error


def mean_change(change: Floats, error: Floats, weights: Floats, *sides: Floats) -> Mean:
    """`sides` hold the runs behind `change`, a row each.

    Whatever slows a whole run moves all its kernels together, so the error is taken from how
    whole runs differ, and is never less than that of independent kernels.
    """
    weights = weights / weights.sum()
    value = float(weights @ change)
    counts = [np.isfinite(costs).sum(axis=0) for costs in sides]
    repeated = np.isfinite(error) & (np.max(counts, axis=0) > 1)
    if weights[repeated].sum() < REPEATED_WEIGHT:
        return Mean(value)
    per_run, df, inverse_runs = 0.0, 0, 0.0
    for costs, count in zip(sides, counts, strict=True):
        strays = np.nan_to_num(costs - np.nansum(costs, axis=0) / count)
        runs = int(np.isfinite(costs).any(axis=1).sum())
        per_run += float(np.square(strays @ weights).sum())
        df += runs - 1
        inverse_runs += float(weights @ (1 / count))
    independent = float(np.square(weights * error)[repeated].sum())
    variance = max(per_run / df * inverse_runs, independent)
    return Mean(value, float(np.sqrt(variance)), float(df))
