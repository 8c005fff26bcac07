"""Whatever `trends` calls slower is slower, by about the stated amount. All series are synthetic."""

import numpy as np
import pytest
from scipy import stats
from support import frame, notes

from benchcompare import trends
from benchcompare.stats import cuts


def flat(runs=60, kernels=6, noise=0.005, seed=0):
    return np.random.default_rng(seed).lognormal(10, noise, (runs, kernels))


def standing(times, **options):
    return {row.kernel: row for row in trends(frame(times), **options).standing}


def staircases(random, runs, kernels):
    """True levels, with up to four steps that last at least 10 runs."""
    levels = np.ones((runs, kernels))
    for column in range(kernels):
        for run in random.choice(range(10, runs - 9, 10), random.integers(5), replace=False):
            levels[run:, column] *= random.choice([0.5, 0.8, 0.9, 1.1, 1.25, 2])
    return levels


@pytest.mark.parametrize("seed", range(4))
def test_standing_is_the_loss_since_the_best_level_despite_spikes_and_gaps(seed):
    random = np.random.default_rng(seed)
    levels = staircases(random, 120, 100)
    times = levels * flat(120, 100, 0.01, seed)
    times[:-2][random.random((118, 100)) < 0.02] *= 1.5
    times[:-1][random.random((119, 100)) < 0.02] = np.nan
    lost = levels[-1] / levels.min(axis=0)
    rows = trends(frame(times)).standing
    for row in rows:
        assert row.ratio == pytest.approx(lost[int(row.kernel[1:])], rel=0.03)
        assert row.now / row.was == pytest.approx(row.ratio)
    assert {row.kernel for row in rows} >= {f"k{k:03}" for k in np.flatnonzero(lost > 1.08)}
    assert [row.ratio for row in rows] == sorted((row.ratio for row in rows), reverse=True)


@pytest.mark.parametrize("seed", range(2))
def test_the_stated_range_holds_the_step(seed):
    times = flat(60, 200, 0.02, seed)
    at = np.random.default_rng(seed).integers(10, 50, 200)
    times *= np.where(np.arange(60)[:, None] >= at, 1.08, 1)
    rows = trends(frame(times)).standing
    held = [row.since.after.run < at[int(row.kernel[1:])] <= row.since.by.run for row in rows]
    assert len(rows) >= 195 and np.mean(held) >= 0.97


@pytest.mark.parametrize(("runs", "rise"), [(15, 1.3), (60, 1.3), (60, 1.1), (300, 2)])
def test_a_ramp_is_creep_of_its_whole_size(runs, rise):
    times = flat(runs)
    times[:, 0] *= np.geomspace(1, rise, runs)
    result = trends(frame(times))
    assert [row.ratio for row in result.standing] == [pytest.approx(rise, rel=0.03)]
    assert [row.ratio for row in result.creep] == [pytest.approx(rise, rel=0.03)]
    assert result.flaky == result.change_points == []


def test_creep_rises_over_its_own_range_in_a_wandering_series():
    random = np.random.default_rng(0)
    levels = np.exp(random.normal(0, 0.008, (150, 100)).cumsum(axis=0))
    found = trends(frame(levels * flat(150, 100))).creep
    assert len(found) >= 10
    for row in found:
        truth = levels[:, int(row.kernel[1:])]
        rise = truth[row.span.by.run :][:5].mean() / truth[: row.span.after.run + 1][-5:].mean()
        assert rise > 1.02 and row.ratio == pytest.approx(rise, abs=0.06)


@pytest.mark.parametrize("slow_share", [0.1, 0.3, 0.5])
def test_two_speeds_are_flaky_and_rarely_called_slower(slow_share):
    times = flat(60, 200)
    times[np.random.default_rng(1).random(times.shape) < slow_share] *= 1.5
    result = trends(frame(times))
    assert len(result.standing) <= 4 and len(result.flaky) >= 80


def test_a_kernel_that_settles_at_the_faster_of_two_speeds_is_neither_creeping_nor_flaky():
    times = flat(100)
    times[5:70, 0] *= np.where(np.random.default_rng(0).random(65) < 0.6, 1.6, 1)
    result = trends(frame(times))
    assert result.standing == result.creep == result.flaky == []


@pytest.mark.parametrize("runs", [16, 29])
def test_a_stray_run_beside_a_step_does_not_hide_it_and_widens_its_range(runs):
    times = flat(runs)
    times[[5, *range(7, runs)], 0] *= 1.45
    times[16:, 0] *= 1.07
    row = standing(times)["k000"]
    assert row.ratio == pytest.approx(1.45 * (1.07 if runs > 16 else 1), rel=0.02)
    assert (row.since.after.run, row.since.by.run) == (4, 7)


@pytest.mark.parametrize("fixed_for", [2, 3, 20])
@pytest.mark.parametrize(("left", "expected"), [(1.5, [1.5]), (1.035, [])])
def test_fixes_are_netted_out(fixed_for, left, expected):
    times = flat()
    times[20:-fixed_for, 0] *= 3
    times[-fixed_for:, 0] *= left
    result = trends(frame(times), fail_on_recent=50)
    assert [row.ratio for row in result.standing] == pytest.approx(expected, rel=0.02)
    assert result.gate.passed == (not expected)
    assert result.change_points[0].stands == bool(expected)


def test_a_lost_gain_stands_but_a_brief_dip_does_not():
    times = flat()
    times[20:35, 0] *= 0.8
    times[20:23, 1] *= 0.8
    times[20:35, 2] *= 0.5
    times[35:, 2] *= 0.6
    rows = standing(times)
    assert list(rows) == ["k000", "k002"]
    assert rows["k002"].since_start == pytest.approx(0.6, rel=0.02)


@pytest.mark.parametrize("runs", [1, 2])
def test_a_large_slowdown_in_the_last_runs_is_unconfirmed(runs):
    times = flat()
    times[-runs:, 0] *= 10
    times[[*range(5, 50, 7), *range(-runs, 0)], 1] *= 1.5  # It has done this before.
    result = trends(frame(times), fail_on_recent=3)
    assert [(row.kernel, row.confirmed, row.runs_ago) for row in result.standing] == [
        ("k000", False, runs)
    ]
    assert (result.gate.passed, result.gate.status) == (False, "undecided")


@pytest.mark.parametrize("runs", range(3, 9))
def test_a_slowdown_of_everything_fails_however_new_it_is(runs):
    times = flat(40, 30)
    times[[10, 20]] *= 1.6
    times[-runs:] *= 1.15
    result = trends(frame(times), fail_on_recent=10)
    assert len(result.standing) == 30 and not result.gate.passed


def test_a_slow_host_that_has_been_seen_before_leaves_the_gate_undecided():
    times = flat(40, 30)
    times[[10, 20, 21, 38, 39]] *= 1.6
    result = trends(frame(times), fail_on_recent=10)
    assert result.standing == [] and "suite_slowed" in notes(result)
    assert (result.gate.passed, result.gate.status) == (True, "undecided")


@pytest.mark.parametrize("factor", [0.6, 1.6])
def test_a_suite_that_moves_together_and_comes_back_is_one_event(factor):
    times = flat(30, 40)
    times[[8, 19, 23, 24, 25], :20] *= factor
    times[12:, 0] *= 1.2
    result = trends(frame(times))
    assert [[run.run for run in event.runs] for event in result.machine_events] == [
        [8, 19, 23, 24, 25]
    ]
    assert [(row.kernel, round(row.ratio, 1)) for row in result.standing] == [("k000", 1.2)]
    assert len(result.change_points) == 1 and result.flaky == []


@pytest.mark.parametrize("slow_share", [0.2, 0.5, 0.8])
def test_flipping_between_two_hosts_rarely_passes_for_a_regression(slow_share):
    alarms = flaky = 0
    for seed in range(30):
        times = flat(60, 12, seed=seed)
        times[np.random.default_rng(seed).random(60) < slow_share] *= 1.6
        result = trends(frame(times))
        alarms += bool(result.standing)
        flaky += bool(result.flaky)
    assert alarms <= 2 and flaky <= 4


def test_a_rate_that_falls_is_slower():
    rates = flat()
    rates[30:, 0] *= 0.5
    rates[30:, 1] *= 2
    table = frame(rates).rename(columns={"ns": "rate"})
    (row,) = trends(table, key="kernel", value="rate", unit="TFLOPS").standing
    assert (row.kernel, row.ratio) == ("k000", pytest.approx(0.5, rel=0.02))


def test_a_start_too_short_to_be_a_level_is_still_mentioned():
    times = flat(12)
    times[2:, 0] *= 4
    result = trends(frame(times))
    assert "k000" in notes(result)["faster_at_first"].message
    assert result.gate.status == "undecided"


def test_the_hand_written_tests_agree_with_scipy():
    random = np.random.default_rng(0)
    for _ in range(20):
        low, high = random.normal(0, 1, 15), random.normal(1.5, 1, 9)
        ranks = stats.mannwhitneyu(high, low, False, "greater", method="asymptotic")
        assert cuts._rank_sum_chance(low, high) == pytest.approx(ranks.pvalue)
        table = [[(side > 0.7).sum(), (side <= 0.7).sum()] for side in (high, low)]
        exact = stats.fisher_exact(table, "greater")
        assert cuts._split_chance(low, high, 0.7) == pytest.approx(exact.pvalue)
