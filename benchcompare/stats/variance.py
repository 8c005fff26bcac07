"""Each kernel's variance, pulled toward the suite's: the moderated t test of Smyth (2004)."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from benchcompare.core.model import Floats
from benchcompare.stats.constants import MAX_PRIOR_DF, NOISE_FLOOR
from benchcompare.stats.levels import Level


class Prior(NamedTuple):
    """The suite's variance, and how many degrees of freedom it counts for."""

    variance: float
    df: float

    def moderate(self, variance: Floats, df: Floats) -> tuple[Floats, Floats]:
        """The moderated variance, and its degrees of freedom."""
        total = df + self.df
        return (df * np.maximum(variance, NOISE_FLOOR**2) + self.df * self.variance) / total, total

    def error_between(self, first: Level, second: Level) -> tuple[Floats, Floats]:
        """The standard error of the difference of two means, and its degrees of freedom."""
        variance, df = self.moderate(*pooled_variance(first, second))
        return np.sqrt(variance * (1 / first.runs + 1 / second.runs)), df


def pooled_variance(first: Level, second: Level) -> tuple[Floats, Floats]:
    """A kernel's own variance over both sides, and its degrees of freedom."""
    df = first.runs + second.runs - 2
    return (first.squares + second.squares) / df, df


def suite_prior(variance: Floats, df: Floats) -> Prior:
    """Fitted to the moments of the log variances. It is weaker the more the kernels differ."""
    from scipy.special import digamma, zeta

    halves, index = np.unique(df / 2, return_inverse=True)
    logs = np.log(np.maximum(variance, NOISE_FLOOR**2)) - (digamma(halves) - np.log(halves))[index]
    # zeta(2, x) is the trigamma function, the variance that sampling alone gives these logs.
    excess = logs.var() - zeta(2, halves)[index].mean()
    candidates = np.linspace(MAX_PRIOR_DF, 0, 64, endpoint=False)
    prior_df = float(np.interp(excess, zeta(2, candidates / 2), candidates))
    centre = logs.mean() + digamma(prior_df / 2) - np.log(prior_df / 2)
    # A few kernels say little about each other, and one says nothing.
    others = len(logs) - 1
    return Prior(variance=float(np.exp(centre)), df=prior_df * others / (others + MAX_PRIOR_DF))
