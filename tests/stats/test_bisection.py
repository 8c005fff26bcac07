"""The search alone, on synthetic noise."""

import itertools

import numpy as np
import pytest

from benchcompare.stats.bisection import Probe, Search
from benchcompare.stats.step_posterior import step_posterior

LAST, THRESHOLD = 64, np.log(1.05)


def search(cost_at, built=(), broken=()):
    """`cost_at(commit, run)` gives the logarithm of each kernel's time."""
    at, costs, probe = [], [], Probe(0, None)
    while probe:
        row = np.atleast_1d(cost_at(probe.commit, len(at))).astype(float)
        if probe.kernels is not None:
            row[np.setdiff1d(np.arange(len(row)), probe.kernels)] = np.nan
        at.append(probe.commit)
        costs.append(row * np.nan if probe.commit in broken else row)
        state = Search(
            last=LAST,
            at=np.array(at),
            costs=np.array(costs),
            failed=np.zeros(np.shape(costs), bool),
            thresholds=np.full(len(row), THRESHOLD),
        )
        probe = state.next_probe(built) if len(at) > 1 else Probe(LAST, None)
    return state


def machine(steps, seed, drift=lambda run: 0, noise=0.01, spikes=0.0):
    random = np.random.default_rng(seed)

    def cost_at(commit, run):
        level = sum(size for culprit, size in steps.items() if commit >= culprit)
        spike = random.uniform(0.05, 0.4) * (random.random() < spikes)
        return level + drift(run) + random.normal(0, noise) + spike

    return cost_at


def blamed(state, kernel=0):
    return (
        [step.bad for step in state.standings[kernel].proven] if kernel in state.standings else []
    )


def test_spikes_are_not_blamed_and_the_search_is_cheap():
    culprits = range(1, LAST + 1)
    found = [search(machine({at: 0.1}, seed=at, spikes=0.05)) for at in culprits]
    assert sum(blamed(state) == [at] for state, at in zip(found, culprits, strict=True)) >= 61
    assert np.mean([len(state.at) for state in found]) <= 16
    assert not any(blamed(search(machine({}, seed, spikes=0.1))) for seed in range(60))


@pytest.mark.parametrize("culprits", list(itertools.combinations((1, 2, 23, 63, 64), 2)))
def test_two_steps_of_one_kernel(culprits):
    assert blamed(search(machine(dict(zip(culprits, (0.1, 0.15), strict=True)), seed=0))) == [
        *culprits
    ]


DRIFTS = {
    "warms": lambda run: 0.01 * run,
    "cools": lambda run: -0.01 * run,
    "slows at once": lambda run: 0.15 * (run > 0),
    "slows later": lambda run: 0.2 * (run > 4),
    "speeds up later": lambda run: -0.15 * (run > 3),
}


@pytest.mark.parametrize("drift", DRIFTS.values(), ids=DRIFTS)
def test_a_drifting_machine_neither_hides_a_culprit_nor_makes_one(drift):
    for culprit in (9, 37, 54):
        assert blamed(search(machine({culprit: 0.15}, culprit, drift))) == [culprit]
        assert not blamed(search(machine({}, culprit, drift)))


def test_a_load_that_wanders_by_more_than_the_step():
    found = []
    for seed in range(3):
        moves = np.random.default_rng(seed).normal(0, 0.07, 300)
        load = [*itertools.accumulate(moves, lambda level, move: 0.85 * level + move)]
        found += blamed(search(machine({40: 0.18}, seed, load.__getitem__, noise=0.03)))
    assert len(found) >= 2 and set(found) == {40}


def test_a_slow_creep_is_a_range():
    standing = search(lambda commit, run: 0.002 * commit).standings[0]
    assert not standing.proven and standing.unproven


def test_a_step_among_broken_commits_is_their_range():
    state = search(machine({27: 0.15}, seed=0), broken=range(20, 40))
    assert [step[:2] for step in state.standings[0].proven] == [(19, 40)] and len(state.at) < 40


def test_a_built_commit_is_preferred_if_it_is_near_the_middle():
    assert search(machine({40: 0.2}, seed=0), built=[3, 26]).at[2] == 26


def test_a_wide_noisy_suite_blames_nothing_else():
    random = np.random.default_rng(0)
    slowed = np.arange(150) < 2

    def cost_at(commit, run):
        spikes = random.uniform(0.05, 0.3, 150) * (random.random(150) < 0.05)
        return 0.12 * slowed * (commit >= 17) + random.normal(0, 0.01, 150) + spikes

    state = search(cost_at)
    assert {k: blamed(state, k) for k in range(150) if blamed(state, k)} == {0: [17], 1: [17]}
    assert np.isfinite(state.costs[(state.at > 0) & (state.at < LAST)]).sum() < 40


def test_the_posterior_finds_the_gap_and_the_size():
    at = np.array([0, 0, 10, 10, 20, 20, 64, 64])
    found = step_posterior(at, 7 + 0.2 * (at > 15), THRESHOLD, symmetric=False)
    assert found.chance == pytest.approx([0, 1, 0], abs=0.01)
    assert found.size[1] == pytest.approx(0.2, abs=0.005) and found.slower > 0.99
