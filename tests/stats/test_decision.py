"""What single kernels are called, and what is rerun."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from support import frame, notes, rules

from benchcompare import compare
from benchcompare.stats.decision import SAME, UNSURE, WORSE, Samples, decide


def quiet(runs, seed, kernels=12):
    return np.random.default_rng(seed).lognormal(12, 0.004, (runs, kernels))


def judged(base, head, **options):
    threshold = np.full(base.shape[1], np.log(1.05))
    return decide(Samples(np.log(base), np.log(head), threshold, **options))


def test_a_spike_is_set_aside_and_mentioned():
    head = quiet(5, 1)
    head[2, 0] *= 3
    result = compare(frame(quiet(5, 0)), frame(head))
    assert result.kernels[0].verdict == "unchanged"
    assert "k000" in notes(result)["runs_set_aside"].message


def test_a_speed_that_base_had_once_and_head_always_stops_the_gate():
    base, head = quiet(3, 0), quiet(3, 1)
    base[2, 0] *= 2
    head[:, 0] *= 2
    assert judged(base, head).alarming[0]


@pytest.mark.parametrize(("slow", "runs"), [(2, 5), (2, 8), (3, 10), (4, 15)])
def test_spikes_that_recur_on_one_side_are_not_set_aside(slow, runs):
    head = quiet(runs, 1)
    head[:slow, 0] *= 10
    decision = judged(quiet(runs, 0), head)
    assert decision.alarming[0] and decision.set_aside[0] == 0


@pytest.mark.parametrize(("factor", "broken"), [(1.12, []), (1.3, ["suspect"])])
def test_one_run_that_bases_own_spikes_could_explain_is_undecided(factor, broken):
    base, head = quiet(30, 0), quiet(1, 1)
    base[::6, 0] *= 1.3
    head[0, 0] *= factor
    result = compare(frame(base), frame(head))
    row = result.kernels[0]
    assert (row.verdict, rules(result)) == ("inconclusive", broken)
    assert row.ratio_low <= 1 < row.ratio and row.p_value >= 0.05


@pytest.mark.parametrize("runs", [1, 3])
def test_a_head_that_is_over_fifty_times_faster_stops_the_gate(runs):
    head = quiet(runs, 1)
    head[:, 0] /= 60
    assert rules(compare(frame(quiet(runs, 0)), frame(head))) == ["implausible"]


@pytest.mark.parametrize("runs", [1, 3])
def test_measure_reruns_a_kernel_just_under_the_threshold_and_no_other(runs):
    base = quiet(runs, 0)
    head = base * ([1.049] + [1] * 11)
    decision = judged(base, head, sequential=True)
    assert decision.outcome[0] == SAME
    assert np.flatnonzero(np.isfinite(decision.more_runs)).tolist() == [0]


def test_a_noisy_first_round_settles_fewer_kernels():
    base = quiet(1, 0)
    decision = judged(base, base * np.linspace(0.96, 1.04, 12), sequential=True)
    assert np.isfinite(decision.more_runs[6:]).all()


def test_a_slowdown_that_measure_leaves_unsettled_is_suspect():
    base, head = np.array([[100.0], [104]]), np.array([[108.0], [118]])
    decision = judged(base, head, sequential=True)
    assert (decision.outcome[0], decision.suspect[0]) == (UNSURE, True)
    assert not judged(base, head).suspect[0]


def test_kernels_with_different_numbers_of_runs_each_use_their_own_evidence():
    base, head = quiet(8, 0, 4), quiet(8, 1, 4) * 1.1
    base[1:, 0] = head[1:, :2] = head[:, 2] = np.nan
    decision = judged(base, head)
    assert decision.evidence.tolist() == ["single", "runs", None, "runs"]
    assert (decision.outcome == WORSE).tolist() == [True, True, False, True]


@pytest.mark.parametrize("usual_runs", [(1, 1), (3, 3), (6, 1)])
def test_ragged_runs_take_little_more_memory_than_their_matrices(usual_runs):
    base, head = np.full((2, 1500, 1500), np.nan)
    for seed, (costs, runs) in enumerate(zip((base, head), usual_runs, strict=True)):
        costs[:runs] = np.log(quiet(runs, seed, 1500))
        costs[:, :1] = np.log(quiet(1500, seed, 1))
    samples = Samples(base, head, np.full(1500, np.log(1.05)))
    decide(samples)  # Imports are not to be counted.
    tracemalloc.start()
    decide(samples)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.5 * (base.nbytes + head.nbytes)


def test_one_run_a_side_does_not_import_scipy():
    script = (
        "import sys, numpy as np\n"
        "from benchcompare.stats.decision import Samples, decide\n"
        "decide(Samples(np.zeros((1, 5)), np.ones((1, 5)), np.full(5, 0.05)))\n"
        "sys.exit('scipy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
