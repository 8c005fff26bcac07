import numpy as np
import pytest
from support import frame, notes, rows

from benchcompare import compare, record


@pytest.fixture
def runs():
    return np.random.default_rng(0).lognormal(np.linspace(9, 14, 8), 0.004, (26, 8))


def judge(runs, head=None, history=None, **options):
    history = frame(runs[:-2]) if history is None else history
    return compare(
        frame(runs[-2:-1]), frame(runs[-1:] if head is None else head), history=history, **options
    )


def test_a_single_run_is_tested_against_its_own_past(runs):
    runs[[3, 9, 15], 1] *= 1.3
    runs[-1, :2] *= 1.1
    result = judge(runs)
    quiet, spiky = result.kernels[:2]
    assert (quiet.verdict, quiet.evidence) == ("regressed", "history") and quiet.p_value < 1e-3
    assert spiky.verdict == "inconclusive" and "history" in spiky.reason
    assert result.rerun.kernels == ["k001"]


def test_an_old_step_does_not_inflate_noise(runs):
    runs[:10, 0] *= 2
    runs[-1, 0] *= 1.08
    assert judge(runs).kernels[0].verdict == "regressed"


def test_losing_a_gain_that_base_has_just_made_is_a_regression(runs):
    runs[-2, 0] /= 1.3
    assert judge(runs).kernels[0].verdict == "regressed"


def test_twice_as_slow_is_suspect_whatever_the_past(runs):
    runs[[3, 9, 15], 0] *= 3
    runs[-1, 0] *= 2.2
    assert judge(runs).kernels[0].fails == ("suspect",)


def test_a_kernel_without_a_past_falls_back_to_the_threshold(runs):
    runs[:-2, 7] = np.nan
    runs[-1, 7] *= 1.07
    row = rows(judge(runs))["k007"]
    assert (row.verdict, row.evidence) == ("regressed", "single")


def test_only_the_same_machine_counts(runs):
    record(frame(runs[:-2]), "store", machine="quiet")
    record(
        frame(runs[:-2] * np.random.default_rng(1).lognormal(0, 0.2, (24, 8))),
        "store",
        machine="noisy",
    )
    slower = runs[-1:] * 1.1
    assert judge(runs, slower, "store", machine="quiet").summary.verdicts == {"regressed": 8}
    assert judge(runs, slower, "store", machine="noisy").summary.verdicts == {"inconclusive": 8}
    unknown = judge(runs, slower, "store")
    assert (
        unknown.kernels[0].evidence == "single"
        and "--machine" in notes(unknown)["history_unused"].message
    )


def test_one_bad_past_run_does_not_blind_the_rule(runs):
    runs[12] *= 1.5
    runs[-1, 0] *= 1.08
    assert judge(runs).kernels[0].verdict == "regressed"


def test_a_lucky_base_is_set_aside_where_earlier_runs_were_as_lucky(runs):
    runs[[3, 9, -2], 0] /= 1.3
    result = judge(runs)
    row = result.kernels[0]
    assert row.verdict == "unchanged" and row.ratio == pytest.approx(1, abs=0.02)
    assert "runs_set_aside" in notes(result)


@pytest.mark.parametrize("runs_ago", [2, 3, 4, 5])
def test_a_recent_gain_is_not_taken_for_luck(runs, runs_ago):
    runs[-1 - runs_ago : -1, 0] /= 1.12
    assert judge(runs).kernels[0].verdict == "regressed"


@pytest.mark.parametrize("runs_ago", [1, 2, 3, 4])
def test_head_is_not_blamed_for_a_slowdown_that_base_already_has(runs, runs_ago):
    runs[-1 - runs_ago :, 0] *= 1.4
    assert judge(runs).gate.passed
