"""False alarms, catches and cost on synthetic noise. Every test is seeded."""

from typing import NamedTuple

import numpy as np
import pytest
from support import frame

from benchcompare import compare
from benchcompare.stats.decision import BETTER, SAME, UNSURE, WORSE, Samples, decide

KERNELS = 40


def normal(random, runs):
    return random.normal(0, 0.02, (runs, KERNELS))


def heavy_tails(random, runs):
    return random.standard_t(5, (runs, KERNELS)) * np.geomspace(0.003, 0.025, KERNELS)


def spikes(random, runs):
    hit = random.random((runs, KERNELS)) < 0.03
    return random.normal(0, 0.004, hit.shape) + hit * random.uniform(0.06, 0.18, hit.shape)


def two_speeds(random, runs):
    slow = random.random((runs, KERNELS)) < 0.3
    return random.normal(0, 0.004, slow.shape) + 0.12 * slow


def slow_spells(random, runs):
    slow = random.random((runs, KERNELS)) < 0.33
    return random.normal(0, 0.015, slow.shape) + slow * random.uniform(0.22, 0.44, slow.shape)


def bad_runs(random, runs):
    bad = random.random((runs, 1)) < 0.05
    return random.normal(0, 0.005, (runs, KERNELS)) + bad * random.uniform(0.1, 0.3, KERNELS)


def judged(base, head, **options):
    return decide(Samples(base, head, np.full(base.shape[1], np.log(1.05)), **options))


def measured(base, head):
    """The loop of `measure`: a kernel is run again while it needs more runs."""
    base, head, wanted = base.copy(), head.copy(), np.ones(base.shape[1], bool)
    for rounds in range(1, len(base) + 1):
        base[rounds - 1, ~wanted] = head[rounds - 1, ~wanted] = np.nan
        decision = judged(base[:rounds], head[:rounds], sequential=True)
        if not (wanted := np.isfinite(decision.more_runs)).any():
            break
    return decision


class Rates(NamedTuple):
    false: float  # Unchanged suites in which some kernel regressed.
    caught: float  # Slowed kernels that regressed.
    runs: float  # A side, for the mean kernel.


def rates(noise, base_runs, head_runs, earlier=0, judge=judged, slowdown=0.1, trials=150):
    random, results = np.random.default_rng(0), []
    slowed = np.arange(KERNELS) % 10 == 5
    for _ in range(trials):
        base, head = noise(random, base_runs), noise(random, head_runs)
        options = {"history": noise(random, earlier)} if earlier else {}
        clean = judge(base, head, **options)
        some = judge(base, head + slowdown * slowed, **options)
        caught = np.mean(some.outcome[slowed] == WORSE)
        results.append(((clean.outcome == WORSE).any(), caught, some.runs.mean()))
    return Rates(*np.mean(results, axis=0))


@pytest.mark.parametrize(
    ("noise", "runs", "false", "caught"),
    [
        (normal, 3, 0.05, 0.75),
        (heavy_tails, 3, 0.05, 0.8),
        (heavy_tails, 5, 0.05, 0.93),
        (spikes, 3, 0.05, 0.9),
        (spikes, 5, 0.03, 0.97),
        (bad_runs, 5, 0.03, 0.95),
        (two_speeds, 3, 0.08, 0.01),
        (two_speeds, 5, 0.08, 0.2),
        (two_speeds, 12, 0.08, 0.7),
        (slow_spells, 12, 0.08, 0.85),
    ],
)
def test_separate_runs(noise, runs, false, caught):
    found = rates(noise, runs, runs)
    assert found.false <= false and found.caught >= caught


@pytest.mark.parametrize("layout", [(10, 1, 0), (1, 1, 20)], ids=["lone", "history"])
@pytest.mark.parametrize(
    ("noise", "slowdown", "false", "caught"),
    [(heavy_tails, 0.1, 0.15, 0.6), (spikes, 0.4, 0.22, 0.6), (bad_runs, 0.1, 0.15, 0.7)],
)
def test_one_run_against_many(layout, noise, slowdown, false, caught):
    found = rates(noise, *layout, slowdown=slowdown)
    assert found.false <= false and found.caught >= caught


@pytest.mark.parametrize(
    ("noise", "false", "caught", "runs"),
    [(normal, 0.03, 0.96, 3), (spikes, 0.03, 0.97, 1.7), (heavy_tails, 0.03, 0.97, 2)],
)
def test_measure(noise, false, caught, runs):
    found = rates(noise, 15, 15, judge=measured, slowdown=0.07, trials=100)
    assert found.false <= false and found.caught >= caught and found.runs <= runs


def test_looking_after_every_round_does_not_inflate_false_alarms():
    random = np.random.default_rng(0)
    sides = (random.normal(0, 0.04, (2, 10, KERNELS)) for _ in range(200))
    assert np.mean([(measured(*pair).outcome == WORSE).any() for pair in sides]) <= 0.03


@pytest.mark.parametrize("noise", [heavy_tails, spikes, two_speeds, bad_runs])
@pytest.mark.parametrize("layout", [(2, 2), (3, 3), (5, 5), (10, 1), (1, 3)])
def test_doubt_stops_a_large_slowdown_and_no_interval_contradicts_its_verdict(noise, layout):
    random = np.random.default_rng(0)
    for _ in range(20):
        base, head = (noise(random, runs) for runs in layout)
        decision = judged(base, head + random.choice([0, 0, 0.1, -0.1, 0.3], KERNELS))
        change, outcome = decision.contrast.change, decision.outcome
        assert decision.alarming[change > np.log(1.2)].all()
        excludes_zero = np.abs(change) > decision.margin * (1 + 1e-9)
        assert excludes_zero[(outcome == WORSE) | (outcome == BETTER)].all()
        assert not excludes_zero[(outcome == UNSURE) & (np.abs(change) > np.log(1.05))].any()
        assert np.array_equal(excludes_zero, decision.p_value < 0.05)


@pytest.mark.parametrize("runs", [2, 3, 5, 10])
def test_intervals_hold_the_true_change(runs):
    random, covered = np.random.default_rng(runs), []
    for _ in range(100):
        decision = judged(heavy_tails(random, runs), heavy_tails(random, runs))
        covered.append(np.abs(decision.contrast.change) < decision.margin)
    assert 0.93 < np.mean(covered) < 0.98


def test_swapping_the_sides_mirrors_the_outcome_under_slow_spells():
    random = np.random.default_rng(0)
    base, head = slow_spells(random, 12), slow_spells(random, 12) + 0.1
    assert np.array_equal(judged(base, head).outcome == WORSE, judged(head, base).outcome == BETTER)


def test_being_slow_more_often_is_not_unchanged():
    base, head = np.random.default_rng(0).normal(0, 0.015, (2, 12, 20))
    base[:1] += 0.25
    head[:6] += 0.25
    assert SAME not in judged(base, head).outcome


def test_the_geomean_interval_allows_for_noise_that_a_whole_run_shares():
    random, covered = np.random.default_rng(0), []
    for _ in range(80):
        base, head = np.exp(
            10 + random.normal(0, 0.02, (2, 5, 1)) + random.normal(0, 0.005, (2, 5, 40))
        )
        summary = compare(frame(base), frame(head)).summary
        covered.append(summary.ratio_geomean_low < 1 < summary.ratio_geomean_high)
    assert np.mean(covered) > 0.87
