"""Student's t distribution. SciPy is imported late, since one run a side never needs it."""

from __future__ import annotations

import numpy as np

from benchcompare.core.model import Floats

TAIL_95 = 0.025  # What a 95% interval leaves on each side.


def tail(df: Floats, t: Floats) -> Floats:
    """The chance of a statistic above `t`; NaN where `df` is."""
    if np.isnan(df).all():
        return df
    from scipy.special import stdtr

    return stdtr(df, -t)


def critical(df: Floats, chance: float = TAIL_95) -> Floats:
    """The statistic that is exceeded with this chance; NaN where `df` is."""
    if np.isnan(df).all():
        return df
    from scipy.special import stdtrit

    # Quantiles are slow to find, and a suite has few distinct degrees of freedom.
    distinct, index = np.unique(df, return_inverse=True)
    return -stdtrit(distinct, chance)[index]
