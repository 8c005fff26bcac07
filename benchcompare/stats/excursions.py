"""Runs in which much of a suite moved together and came back, as it does on another host."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from benchcompare.core.model import Bools, Floats
from benchcompare.core.samples import median

_SHARE = 0.2  # Of the suite, after taking away the kernels that moved the other way.
_FEWEST_KERNELS = 5  # Fewer may well share a regression, and say nothing of the machine.
_LONGEST = 10  # In runs. Anything longer has lasted, and is left to be found as steps.
_REFERENCE_RUNS = 5
_FOLLOWS = 0.5  # A correlation.
_CHANCE_SDS = 2.0  # More kernels must move one way than tossed coins would.


class Excursion(NamedTuple):
    runs: list[int]
    moved: Bools  # By kernel: did it pass the threshold?
    shift: float  # The median change in cost of those that did.
    ended: bool  # It is false if the history ends before the suite is back.


class Excursions(NamedTuple):
    found: list[Excursion]
    aside: Bools  # Shaped like the costs: the measurements that the ended ones spoiled.


def find_excursions(costs: Floats, threshold: Floats) -> Excursions:
    """`costs` is one suite on one machine, with a row a run."""
    result = Excursions([], np.zeros(costs.shape, bool))
    if costs.shape[1] < _FEWEST_KERNELS:
        return result
    usual = [0]  # The ordinary runs since the suite last moved for good.
    spoiled: set[int] = set()
    for run in range(1, len(costs)):
        if run in spoiled:
            continue
        reference = median(costs[usual[-_REFERENCE_RUNS:]])
        if not (sign := _direction(costs[run] - reference, threshold)):
            usual.append(run)
            continue
        changes = sign * (costs[run : run + 2 * _LONGEST + 1] - reference)
        moved = changes[0] > threshold
        away, ended = _runs_away(changes[:, moved])
        runs = [run + offset for offset in away]
        shift = sign * float(np.nanmedian(changes[away][:, moved]))
        if ended and len(runs) <= min(_LONGEST, 2 * len(usual)):
            # A kernel that did not come back with the rest keeps its runs.
            left = np.fmax(changes[away[-1] + 1], 0)
            result.aside[runs] = changes[away] - left > threshold / 2
            result.found.append(Excursion(runs, moved, shift, ended=True))
            spoiled.update(runs)
            continue
        if len(runs) <= _LONGEST // 2 and runs[-1] == len(costs) - 1:
            result.found.append(Excursion(runs, moved, shift, ended=False))
        usual = [run]
    return result


def _direction(changes: Floats, threshold: Floats) -> int:
    """1 if much of the suite is slower, -1 if faster, and otherwise 0."""
    slower, faster = int((changes > threshold).sum()), int((changes < -threshold).sum())
    needed = max(
        _FEWEST_KERNELS, _SHARE * np.isfinite(changes).sum(), _CHANCE_SDS * (slower + faster) ** 0.5
    )
    return int(np.sign(slower - faster)) if abs(slower - faster) >= needed else 0


def _runs_away(changes: Floats) -> tuple[list[int], bool]:
    """The runs in which the kernels that moved in the first are still away, and if they return.

    One stray run is no return: that takes as many runs back as away, or three in a row.
    """
    kept = median((changes / changes[0]).T)  # By run, the share of the move that is left.
    away: list[int] = []
    for offset, share in enumerate(kept.tolist()):
        if not share < 1 / 3:
            away.append(offset)
        elif offset + 1 >= 2 * len(away) or offset - away[-1] >= 3:
            return away, True
    return away, False


def follows_suite(strays: Floats, excursions: list[Excursion]) -> Bools:
    """By kernel: does it stray when the kernels of the excursions do, and in their direction?"""
    if not excursions:
        return np.zeros(strays.shape[1], bool)
    moved = np.any([excursion.moved for excursion in excursions], axis=0)
    # Only directions are compared, so that one wild run does not decide.
    signs = np.sign(np.nan_to_num(strays))
    common = signs[:, moved].mean(axis=1)
    with np.errstate(invalid="ignore"):
        return common @ signs / np.sqrt((common @ common) * np.abs(signs).sum(axis=0)) > _FOLLOWS
