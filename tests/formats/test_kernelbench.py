"""KernelBench's evaluations and baseline timings. All inputs are synthetic."""

import pytest
from producer_files import error, pair, times
from support import notes, write

from benchcompare import compare


def evaluation(ms, correct=True, sample=0, compiled=True, **metadata):
    return {
        "sample_id": sample,
        "compiled": compiled,
        "correctness": correct,
        "metadata": metadata,
        "runtime": ms,
        "runtime_stats": {"mean": ms, "std": 0.001, "num_trials": 100} if ms > 0 else {},
    }


LOG = "nvcc says\n" + "a line of warnings\n" * 100 + "error: no such function\n" + "more\n" * 100
PROBLEMS = {
    "1": [evaluation(0.1, sample=1), evaluation(1.5, hardware="H100")],
    "2": [evaluation(3.0)],
    "3": [evaluation(0.2, False)],
    "4": [evaluation(-1.0)],
    "6": [evaluation(-1.0, False, compiled=False, compilation_error=LOG)],
}


@pytest.fixture
def baseline():
    stats = {"mean": 3.0, "std": 0.001, "num_trials": 100}
    first = {f"{n}_Op{n}.py": stats for n in range(1, 7)}
    return str(write("times/torch.json", {"level1": first, "level2": {"1_Other.py": stats}}))


def test_an_audit_against_pytorch_with_fast_p(baseline):
    result = compare(write("eval.json", PROBLEMS), baseline=baseline, level=1)
    assert {row.kernel: row.payoff or row.attributes["failure"] for row in result.kernels} == {
        "1_Op1": "paid_off",
        "2_Op2": "no_gain",
        "3_Op3": "incorrect",
        "4_Op4": "not timed",
        "5_Op5": "no result",
        "6_Op6": "did not compile",
    }
    assert result.kernels[-1].reason == f"did not compile: {LOG.strip()}"
    shares = {"0": 2 / 6, "0.5": 2 / 6, "0.8": 2 / 6, "1": 1 / 6, "1.5": 1 / 6, "2": 0}
    assert result.summary.fast_p == pytest.approx(shares)
    assert result.head.environment == {"device": "H100", "baseline": "torch.json"}
    assert "1 sample" in notes(result)["left_out"].message
    error(PROBLEMS, "--level", baseline=baseline)


def test_a_rerun_of_one_problem_changes_nothing_for_the_rest(baseline):
    write("runs/all.json", PROBLEMS)
    first = compare("runs", baseline=baseline, level=1)
    write("runs/again.json", {"2": [evaluation(3.01, hardware="H100")]})
    second = compare("runs", baseline=baseline, level=1)
    assert [row.reason for row in second.kernels][2:] == [row.reason for row in first.kernels][2:]
    assert [(row.verdict, row.head_runs) for row in second.kernels[:2]] == [(None, 1), (None, 2)]
    assert second.summary.fast_p == first.summary.fast_p


def test_a_rerun_that_died_before_naming_its_gpu_fails_only_its_own_problem(baseline):
    write("runs/all.json", PROBLEMS)
    write("runs/again.json", {"2": [evaluation(-1.0, False, compiled=False)]})
    found = compare("runs", baseline=baseline, level=1).kernels
    assert [row.verdict for row in found[:2]] == [None, "failed"]


def test_an_error_beside_a_time_is_a_failure():
    assert times({"1": evaluation(1.0, cuda_error="illegal address")}) == {"1": "failed"}


def test_one_timing_file_is_audited_against_another(baseline):
    compiled = write("compiled.json", {"level2": {"1_Other.py": {"mean": 1.5}}})
    assert compare(compiled, baseline=baseline, level=2).kernels[0].speedup == 2


def test_the_old_layout_matches_a_baseline_side_by_number(baseline):
    (row,) = compare(baseline, write("eval.json", {"1": evaluation(6.0)}), level=2).kernels
    assert (row.kernel, row.ratio, row.evidence) == ("1_Other", 2, "samples")


def test_rounding_is_not_a_change():
    result = pair({"1": evaluation(1.00)}, {"1": evaluation(1.01)}, threshold="0.5%")
    assert result.gate.passed and "rounding" in result.kernels[0].reason
