"""Where one kernel's cost stepped up, from noisy runs at a few commits.

This is a hidden Markov model. The hidden state is the kernel's level, which stays or jumps from
one commit to the next. The noise has heavy tails and an unknown size, which is integrated out.
Every value is a logarithm of cost.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from benchcompare.core.model import Floats, Ints

_STEPS = 0.1  # Roughly the odds of each further step in the range.
_NO_STEP = 0.02  # Weighs down a range with no step at all, since someone chose to bisect it.
_UPWARD = 0.85  # The share of steps that are slowdowns, in a range that someone bisects.
_TYPICAL_JUMP = 0.15  # Half of all steps and spikes are smaller than this.
_USUAL_NOISE = 0.01  # The standard deviation of one run, which may be several times more or less.
_NOISE_RANGE = 1.2  # The standard deviation of that guess, as a logarithm.
_LARGEST_NOISE = 0.25
_NOISE_SIZES = 7
_TAILS = 4  # Degrees of freedom of Student's t.
# The share of runs that are slow spikes, and how many machines are like that. The last stands
# for kernels that have two speeds.
_SPIKES = np.array([0.03, 0.25])
_SPIKE_PRIOR = np.array([0.8, 0.2])
_FAST_SPIKES = 0.2  # For each slow one.


class Posterior(NamedTuple):
    """A gap lies between two neighbours among the measured commits."""

    commits: Ints  # Those measured, in order.
    chance: Floats  # By gap, that it holds a step up.
    size: Floats  # By gap, of that step.
    flat: float  # The chance that there is no step at all.
    slower: float  # The chance that the last commit is slower than the first by the threshold.


def step_posterior(at: Ints, costs: Floats, threshold: float, symmetric: bool) -> Posterior:
    """Run `i` measured commit `at[i]`. Spikes are mostly slow, unless `symmetric`."""
    commits, which = np.unique(at, return_inverse=True)
    runs_of = (which == np.arange(len(commits))[:, None]).astype(float)
    jumps = _STEPS * np.diff(commits) / (commits[-1] - commits[0])
    noises = np.geomspace(min(threshold / 12, _USUAL_NOISE / 2), _LARGEST_NOISE, _NOISE_SIZES)
    fits = []
    for noise in noises:
        spacing = max(min(0.7 * noise, threshold / 2), noise / 8)
        levels = _levels_near(costs, spacing, reach=3 * noise)
        density = _density(costs[:, None] - levels, noise, symmetric)
        fits.append(_fit(runs_of @ np.log(density), levels, spacing, jumps, threshold))
    evidence, chance, rise, flat, slower = map(np.array, zip(*fits, strict=True))
    prior = -0.5 * (np.log(noises / _USUAL_NOISE) / _NOISE_RANGE) ** 2
    log_weights = evidence + prior[:, None] + np.log(_SPIKE_PRIOR)
    weights = np.exp(log_weights - log_weights.max())
    weights /= weights.sum()
    chance, rise = (np.einsum("ns,ngs->g", weights, by_gap) for by_gap in (chance, rise))
    size = rise / np.maximum(chance, 1e-300)
    return Posterior(commits, chance, size, np.vdot(weights, flat), np.vdot(weights, slower))


def _levels_near(costs: Floats, spacing: float, reach: float) -> Floats:
    """A lattice, without the stretches that are far from every run."""
    offsets = np.arange(-round(reach / spacing), round(reach / spacing) + 1)
    nearest = np.round((costs - costs[0]) / spacing)
    return costs[0] + spacing * np.unique(nearest[:, None] + offsets)


def _jump_density(size: Floats) -> Floats:
    return _TYPICAL_JUMP / (np.abs(size) + _TYPICAL_JUMP) ** 2


def _density(errors: Floats, noise: float, symmetric: bool) -> Floats:
    """Of each error, for each rate of spikes."""
    usual = 0.375 / noise * (1 + (errors / noise) ** 2 / _TAILS) ** (-(_TAILS + 1) / 2)
    fast = 1.0 if symmetric else _FAST_SPIKES
    spike = _jump_density(errors) * np.where(errors > 0, 1.0, fast)
    rates = _SPIKES[:, None, None]
    return (1 - rates * (1 + fast)) * usual + rates * spike


def _fit(
    log_likelihood: Floats, levels: Floats, spacing: float, jumps: Floats, threshold: float
) -> tuple[Floats, ...]:
    """The forward-backward algorithm, on an array by rate of spikes, commit and level.

    For each rate it gives the log evidence, each gap's chance of a step up, each gap's expected
    rise, the chance of no step, and the chance of a slowdown over the whole range.
    """
    peaks = log_likelihood.max(axis=2, keepdims=True)
    likelihood = np.exp(log_likelihood - peaks).swapaxes(0, 1)
    change = levels - levels[:, None]
    jump = spacing * _jump_density(change) * np.where(change > 0, _UPWARD, 1 - _UPWARD)
    jump[np.abs(change) < threshold / 2] = 0
    up = np.where(change > 0, jump, 0)
    moves = [(1 - chance) * np.eye(len(levels)) + chance * jump for chance in jumps]

    forward, backward = [likelihood[0]], [likelihood[-1]]
    ends = likelihood[0][:, :, None] * np.eye(len(levels))  # By first and latest level.
    for move, at_commit in zip(moves, likelihood[1:], strict=True):
        ends = (ends @ move) * at_commit[:, None, :]
        forward.append(ends.sum(axis=1))
    for move, at_commit in zip(moves[:0:-1], likelihood[-2:0:-1], strict=True):
        backward.append((backward[-1] @ move.T) * at_commit)
    flat = np.prod(1 - jumps) * likelihood.prod(axis=0).sum(axis=1)
    total = np.maximum(forward[-1].sum(axis=1) - (1 - _NO_STEP) * flat, 1e-300)
    before = np.array(forward[:-1])
    after = np.array(backward[::-1]) * jumps[:, None, None] / total[:, None]
    return (
        np.log(total * spacing) + peaks.sum(axis=(1, 2)),
        ((before @ up) * after).sum(axis=2),
        ((before @ (up * change)) * after).sum(axis=2),
        _NO_STEP * flat / total,
        (ends * (change > threshold)).sum(axis=(1, 2)) / total,
    )
