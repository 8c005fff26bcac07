"""Whether the machine changed its speed during a search, from repeats of the same commits."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from benchcompare.core.model import Floats, Ints

# The t statistic of a drift. It is strict, since many shapes are tried after every run, and
# since a drift that goes unseen only delays the answer.
_PLAIN = 7


def drift_found(at: Ints, costs: Floats, least: float) -> int | None:
    """After how many runs a drift of at least `least` was plain, if it ever was.

    Row `i` of `costs` has the logarithms that a run measured at commit `at[i]`.
    """
    moved = np.full(len(at), np.nan)  # Since the commit's first run, in the median kernel.
    for run, commit in enumerate(at):
        differences = costs[run] - costs[np.argmax(at == commit)]
        if len(finite := differences[np.isfinite(differences)]):
            moved[run] = np.median(finite)
    runs = tuple(zip(at.tolist(), np.nan_to_num(moved, nan=np.inf).tolist(), strict=True))
    return next((n for n in range(1, len(at) + 1) if _has_drifted(runs[:n], least)), None)


@lru_cache(maxsize=1024)
def _has_drifted(runs: tuple[tuple[int, float], ...], least: float) -> bool:
    """Does a steady or a sudden change explain how two commits or more differ from themselves?"""
    at, moved = np.array(runs).T
    times = np.flatnonzero(np.isfinite(moved))
    commits = at[times]
    if (freedom := len(times) - len(set(commits)) - 2) < 2:
        return False
    same = commits == commits[:, None]
    centring = np.eye(len(times)) - same / same.sum(axis=1)
    values = centring @ moved[times]
    for shape in np.vstack([times / len(at), times >= times[1:, None]]) @ centring:
        if len(set(commits[np.abs(shape) > 1e-9])) >= 2:
            size = shape @ values / (shape @ shape)
            squares = np.sort((values - size * shape) ** 2)[:-1]  # One spike is forgiven.
            error = np.sqrt(squares.sum() / freedom / (shape @ shape))
            if abs(size) > max(least, _PLAIN * error):
                return True
    return False
