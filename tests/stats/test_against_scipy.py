"""Each statistic that is written by hand gives SciPy's value.

A suite of one kernel has no prior, so its tests are the textbook ones.
"""

import numpy as np
import pytest
from scipy import ndimage, stats

from benchcompare.core.model import Summary
from benchcompare.stats import history
from benchcompare.stats.decision import Samples, decide
from benchcompare.stats.levels import MAD_TO_SD, middle
from benchcompare.stats.means import mean_change
from benchcompare.stats.significance import suite_alpha
from benchcompare.stats.variance import suite_prior

BASE = np.array([0.010, -0.012, 0.004, -0.003, 0.016])
HEAD = np.array([0.031, 0.012, 0.019, 0.026, 0.040])
THRESHOLD = np.log([1.05])


def assert_agrees(decision, test):
    interval = test.confidence_interval()
    assert decision.p_value == pytest.approx(test.pvalue)
    assert decision.contrast.change - decision.margin == pytest.approx(interval.low)
    assert decision.contrast.change + decision.margin == pytest.approx(interval.high)


def test_separate_runs_are_students_test():
    decision = decide(Samples(BASE[:, None], HEAD[:4, None], THRESHOLD))
    assert_agrees(decision, stats.ttest_ind(HEAD[:4], BASE))


def test_pairs_are_the_paired_test():
    decision = decide(Samples(BASE[:, None], HEAD[:, None], THRESHOLD, paired=True))
    assert_agrees(decision, stats.ttest_rel(HEAD, BASE))


def test_repeats_are_welchs_test():
    repeats = tuple(
        Summary(np.ones(1), spread=np.array([spread]), count=np.array([count]))
        for spread, count in ((0.02, 30.0), (0.05, 50.0))
    )
    decision = decide(Samples(np.zeros((1, 1)), np.full((1, 1), 0.02), THRESHOLD, repeats=repeats))
    welch = stats.ttest_ind_from_stats(0.02, 0.05, 50, 0, 0.02, 30, equal_var=False)
    assert decision.p_value == pytest.approx(welch.pvalue, rel=0.01)


def test_the_prior_recovers_the_distribution_of_variances():
    random, df = np.random.default_rng(0), np.full(20_000, 6.0)
    observed = 0.02**2 * stats.f(6, 3).rvs(len(df), random)
    assert suite_prior(observed, df) == pytest.approx((0.02**2, 3), rel=0.05)


def test_the_suites_chances_of_a_false_alarm_add_up_to_the_budget():
    error, df = np.geomspace(0.001, 0.05, 100), np.full(100, 8.0)
    samples = Samples(np.zeros((5, 100)), np.zeros((5, 100)), np.repeat(THRESHOLD, 100))
    alpha = suite_alpha(samples, error, df)
    chances = np.minimum(alpha, stats.t(8).sf(THRESHOLD / error))
    assert chances.sum() == pytest.approx(0.02) and alpha > 0.02 / 100


def test_a_mean_of_kernels_that_move_together_has_the_interval_of_whole_runs():
    base, head = np.tile(BASE[:, None], 3), np.tile(HEAD[:, None], 3)
    mean = mean_change((head - base).mean(axis=0), np.zeros(3), np.ones(3), base, head)
    interval = stats.ttest_ind(HEAD, BASE).confidence_interval()
    assert (mean.value - mean.margin(), mean.value + mean.margin()) == pytest.approx(interval)


def test_medians():
    costs = np.random.default_rng(0).normal(size=(20, 3))
    assert middle(costs[:, 0]) == pytest.approx(np.median(costs[:, 0]))
    assert pytest.approx(1 / stats.norm.ppf(0.75), rel=1e-4) == MAD_TO_SD
    running = ndimage.median_filter(costs, size=(7, 1))
    assert history._running_median(costs)[3:-3] == pytest.approx(running[3:-3])
