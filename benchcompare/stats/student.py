"""Student's t distribution, and the gamma-function terms that the moderated variance needs.

Importing scipy.special for these would double the time of a small comparison. The tests hold
each function to SciPy's value.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from benchcompare.core.model import Bools, Floats

# asinh(t), densest where tails are read; the far end is t = 5e12.
_GRID = 30 * np.linspace(0, 1, 2048) ** 2.5
_SHIFT = 8  # steps of recurrence, after which the asymptotic series are good to 1e-8


def tail(df: Floats, t: Floats) -> Floats:
    """The chance of a statistic above `t`, for `t` of 0 or more."""
    logs = np.empty(len(df))
    for chosen, log_tails in _tables(df):
        logs[chosen] = np.interp(np.arcsinh(t[chosen]), _GRID, log_tails)
    return np.exp(logs)


def critical(df: Floats, chance: float = 0.025) -> Floats:
    """The statistic that is exceeded with this chance."""
    found = np.empty(len(df))
    for chosen, log_tails in _tables(df):
        found[chosen] = np.sinh(np.interp(-np.log(chance), -log_tails, _GRID))
    return found


def digamma(x: Floats | float) -> Floats:
    far = np.add(x, _SHIFT)
    series = np.log(far) - 1 / (2 * far) - 1 / (12 * far**2) + 1 / (120 * far**4)
    return series - sum(1 / np.add(x, step) for step in range(_SHIFT))


def trigamma(x: Floats) -> Floats:
    far = x + _SHIFT
    series = 1 / far + 1 / (2 * far**2) + 1 / (6 * far**3) - 1 / (30 * far**5)
    return series + sum(1 / (x + step) ** 2 for step in range(_SHIFT))


def _tables(df: Floats) -> Iterator[tuple[Bools, Floats]]:
    """Degrees of freedom that are too close to matter share a table."""
    rounded = np.where(df < 3, df.round(2), np.where(df < 12, df.round(1), df.round()))
    rounded = np.where(df < 60, rounded, np.minimum(df, 1000).round(-1))
    for value in sorted(set(rounded.tolist())):
        yield rounded == value, _log_tails(value)


@lru_cache(maxsize=512)
def _log_tails(df: float) -> Floats:
    """Integrates the density from the far end, taking it as exponential between data points."""
    density = np.log(np.cosh(_GRID)) - (df + 1) / 2 * np.log1p(np.sinh(_GRID) ** 2 / df)
    change = np.maximum(np.abs(np.diff(density)), 1e-12)
    widths = np.diff(_GRID) * -np.expm1(-change) / change
    pieces = np.maximum(density[:-1], density[1:]) + np.log(widths)
    tails = np.logaddexp.accumulate(np.append(pieces, density[-1] - np.log(df))[::-1])[::-1]
    return tails - tails[0] - np.log(2)
