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
_NEGLIGIBLE = 1e-6
# The share of runs that are slow spikes, and the share of kernels like that. The last stands
# for kernels that have two speeds.
_SPIKES = {0.03: 0.8, 0.25: 0.2}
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
    jumps = _STEPS * np.diff(commits) / (commits[-1] - commits[0])
    chains, log_weights = [], []
    for noise in np.geomspace(min(threshold / 12, _USUAL_NOISE / 2), _LARGEST_NOISE, _NOISE_SIZES):
        spacing = max(min(0.7 * noise, threshold / 2), noise / 8)
        levels = _levels_near(costs, spacing, reach=3 * noise)
        jump = _jump_matrix(levels, spacing, threshold)
        prior = -0.5 * (np.log(noise / _USUAL_NOISE) / _NOISE_RANGE) ** 2
        for spikes, share in _SPIKES.items():
            density = _density(costs[:, None] - levels, noise, spikes, symmetric)
            log_likelihood = np.zeros((len(commits), len(levels)))
            np.add.at(log_likelihood, which, np.log(density))
            chains.append(chain := _Chain(log_likelihood, levels, jump, jumps))
            log_weights.append(chain.log_evidence + prior + np.log(share * spacing))
    weights = np.exp(np.array(log_weights) - max(log_weights))
    weights /= weights.sum()
    answers = [
        [weight * part for part in chain.answers(threshold)]
        for weight, chain in zip(weights, chains, strict=True)
        if weight > _NEGLIGIBLE
    ]
    chance, rise, flat, slower = (np.sum(parts, axis=0) for parts in zip(*answers, strict=True))
    return Posterior(commits, chance, rise / np.maximum(chance, 1e-300), flat, slower)


def _levels_near(costs: Floats, spacing: float, reach: float) -> Floats:
    """A lattice, without the stretches that are far from every run."""
    offsets = np.arange(-round(reach / spacing), round(reach / spacing) + 1)
    nearest = np.round((costs - costs[0]) / spacing)
    return costs[0] + spacing * np.unique(nearest[:, None] + offsets)


def _jump_density(size: Floats) -> Floats:
    return _TYPICAL_JUMP / (np.abs(size) + _TYPICAL_JUMP) ** 2


def _jump_matrix(levels: Floats, spacing: float, threshold: float) -> Floats:
    """The chance that a step from one level ends at another. Smaller changes count as noise."""
    change = levels - levels[:, None]
    direction = np.where(change > 0, _UPWARD, 1 - _UPWARD)
    return spacing * _jump_density(change) * direction * (np.abs(change) >= threshold / 2)


def _density(errors: Floats, noise: float, spikes: float, symmetric: bool) -> Floats:
    usual = 0.375 / noise * (1 + (errors / noise) ** 2 / 4) ** -2.5  # Student's t, 4 degrees.
    fast = 1.0 if symmetric else _FAST_SPIKES
    spike = _jump_density(errors) * np.where(errors > 0, 1.0, fast)
    return (1 - spikes * (1 + fast)) * usual + spikes * spike


class _Chain:
    """The forward-backward algorithm, for one kind of noise.

    `log_likelihood` is by measured commit and level, and `jumps` is each gap's prior for a step.
    """

    def __init__(self, log_likelihood: Floats, levels: Floats, jump: Floats, jumps: Floats) -> None:
        peaks = log_likelihood.max(axis=1, keepdims=True)
        self._likelihood = np.exp(log_likelihood - peaks)
        self._levels, self._jump, self._jumps = levels, jump, jumps
        self._forward = _sweep(self._likelihood[0], self._likelihood[1:], jump, jumps)
        self._flat = np.prod(1 - jumps) * self._likelihood.prod(axis=0).sum()
        self._total = max(self._forward[-1].sum() - (1 - _NO_STEP) * self._flat, 1e-300)
        self.log_evidence = np.log(self._total) + peaks.sum()

    def answers(self, threshold: float) -> tuple[Floats, Floats, float, float]:
        """Each gap's chance of a step up and its expected rise, then `flat` and `slower`."""
        likelihood, jump, jumps = self._likelihood, self._jump, self._jumps
        backward = _sweep(likelihood[-1], likelihood[-2::-1], jump.T, jumps[::-1])[::-1]
        before, after = self._forward[:-1], backward[1:] * jumps[:, None] / self._total
        change = self._levels - self._levels[:, None]
        up = jump * (change > 0)
        # Follow each level that the first commit may have to the last commit.
        firsts = np.flatnonzero(backward[0] >= _NEGLIGIBLE * backward[0].max())
        lasts = _sweep(np.diag(likelihood[0])[firsts], likelihood[1:], jump, jumps)[-1]
        return (
            (before @ up * after).sum(axis=1),
            (before @ (up * change) * after).sum(axis=1),
            _NO_STEP * self._flat / self._total,
            lasts[change[firsts] > threshold].sum() / self._total,
        )


def _sweep(start: Floats, likelihood: Floats, jump: Floats, jumps: Floats) -> Floats:
    """At each commit and level, the chance of that level and of every run up to there."""
    states = [start]
    for chance, at_commit in zip(jumps, likelihood, strict=True):
        states.append(((1 - chance) * states[-1] + chance * states[-1] @ jump) * at_commit)
    return np.array(states)
