import numpy as np
import pytest
from support import frame

from benchcompare import compare
from benchcompare.stats.decision import BETTER, SAME, WORSE, Samples, decide


@pytest.mark.parametrize("runs", [3, 5, 10])
def test_false_alarms_coverage_and_power_on_heavy_tailed_noise(runs):
    random = np.random.default_rng(runs)
    noise, threshold = random.lognormal(np.log(0.01), 0.7, 120), np.full(120, np.log(1.05))
    alarms, covered, caught = [], [], []
    for _ in range(200):
        base, head = random.standard_t(5, (2, runs, 120)) * noise
        clean = decide(Samples(base, head, threshold))
        alarms.append(clean.alarming.any())
        covered.append(np.abs(clean.contrast.change) < clean.margin)
        caught.append(decide(Samples(base, head + 0.2, threshold)).outcome == WORSE)
    assert np.mean(alarms) <= 0.05
    assert 0.93 < np.mean(covered) < 0.98
    assert np.mean(caught) > 0.9


def two_speeds(random, runs, slow_share, kernels=30):
    slow = random.random((runs, kernels)) < slow_share
    return random.normal(0, 0.01, slow.shape) + 0.25 * slow


def outcomes(base, head):
    question = Samples(base, head, np.full(base.shape[1], np.log(1.05)))
    return decide(question).outcome


@pytest.mark.parametrize("runs", [5, 15])
@pytest.mark.parametrize("slow_share", [0.3, 0.7])
def test_kernels_with_two_speeds_do_not_cry_wolf(runs, slow_share):
    random = np.random.default_rng(runs)
    sides = ([two_speeds(random, runs, slow_share) for _ in "ab"] for _ in range(200))
    assert np.mean([(outcomes(*pair) == WORSE).any() for pair in sides]) < 0.1


def test_slow_spells_do_not_hide_a_smaller_slowdown():
    random = np.random.default_rng(0)
    base, head = (two_speeds(random, 12, 0.3, kernels=200) for _ in "ab")
    found = outcomes(base, head + 0.1)
    assert np.mean(found == WORSE) > 0.75
    assert np.array_equal(found == WORSE, outcomes(head + 0.1, base) == BETTER)


def test_being_slow_more_often_is_not_unchanged():
    base, head = np.random.default_rng(0).normal(0, 0.015, (2, 12, 20))
    base[:1] += 0.25
    head[:6] += 0.25
    assert SAME not in outcomes(base, head)


def test_the_geomean_interval_allows_for_noise_that_a_whole_run_shares():
    random, covered = np.random.default_rng(0), []
    for _ in range(80):
        base, head = np.exp(
            10 + random.normal(0, 0.02, (2, 5, 1)) + random.normal(0, 0.005, (2, 5, 40))
        )
        summary = compare(frame(base), frame(head)).summary
        covered.append(summary.ratio_geomean_low < 1 < summary.ratio_geomean_high)
    assert np.mean(covered) > 0.87
