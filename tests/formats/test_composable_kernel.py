"""Composable Kernel's files, written here from its source. All are synthetic."""

import json

import pytest
from producer_files import pair, read
from support import notes, write

from benchcompare import compare

CK = "gemm_fp16_rcr_compv3_cshuffle_intrawave_False_False_False_False_256x256x32_2x2x1_32x32x16"


PROBLEM = dict.fromkeys("mnk", 512) | {"split_k": 1}


def test_time_is_recovered_from_the_rate():
    result = {
        "name": CK,
        "problem": PROBLEM,
        "perf_result": {"latency(ms)": 0.0, "tflops(TFlops)": 67.11},
    }
    row = read(result)[f"{CK} 512x512x512"]
    assert row.head == pytest.approx(4000, rel=1e-3) and row.attributes["tile"] == "256x256x32"


def test_the_script_json_and_csv_agree_and_the_best_are_not_counted_twice():
    entry = {"name": CK, "problem": PROBLEM, "time_ms": 1.2345}
    summary = {
        "benchmark_metadata": {},
        "kernel_results": [entry],
        "best_kernels_by_problem": {"p": entry},
    }
    (row,) = pair(summary, f'name,problem,time_ms\n{CK},"{PROBLEM}",1.2345\n').kernels
    assert (row.ratio, row.evidence) == (1, "single")


def test_wrong_results_fail_however_fast():
    table = "kernel,problem_idx,M,N,K,latency_ms,non_zero,verified\na,0,1,2,3,5,9,True\na,1,4,5,6,1,9,False\na,2,7,8,9,1,0,\n"
    assert [row.verdict for row in read(table).values()] == [None, "failed", "failed"]


def test_the_profilers_winner_may_change():
    header = "rocm_version,device_name,m,n,k,name,latency(ms)\n"
    result = pair(
        header + "6.3,MI300,8,8,8,a,1\n", header + "6.4,MI300,8,8,8,a,9\n6.4,MI300,8,8,8,b,2\n"
    )
    assert result.kernels[0].ratio == 2 and "6.4" in notes(result)["environment_differs"].message


def result(ms, tflops=0, name=CK, problem=PROBLEM, **fields):
    figures = {"latency(ms)": ms, "tflops(TFlops)": tflops}
    return {"name": name, "problem": problem | fields, "perf_result": figures}


@pytest.mark.parametrize("field", ["batch_count", "stride_a", "dtype_acc", "a_field_of_the_future"])
def test_every_field_of_a_problem_tells_it_apart(field):
    assert len(read([result(1, **{field: value}) for value in (4, 8)])) == 2


def test_the_operations_include_the_batch():
    contraction = {"g_dims": "2,4", "G_total": 8, "M_total": 512, "N_total": 512, "K_total": 512}
    for entry in (result(0.03, 67.11, batch_count=8), result(0.03, 67.11, problem=contraction)):
        (row,) = read(entry).values()
        assert row.head == pytest.approx(32_000, rel=1e-3)


def test_a_rate_that_contradicts_the_latency_is_not_used():
    (row,) = read(result(0.01, 67.11)).values()
    assert row.head == 10_000


def test_console_output_with_logging_and_verification():
    def verification(name, outcome):
        return f"For {name} Relative error threshold is 0.1\nThe verification result is:{outcome}\n"

    good = json.dumps(result(1.5, name="good"), indent=1)
    text = (
        f"{good}\n{verification('good', 'correct')}"
        f"{json.dumps(result(0.1, name='logged'))}\n{verification('logged', 'fail')}"
        f"{verification('quiet', 'fail')}Verification failed, skip kernel: quiet\n"
        f"*****\nThe best kernel instance is: {good}\n*****\n"
    )
    found = pair(text, text).kernels
    assert [(row.kernel, row.verdict, row.evidence) for row in found] == [
        ("good 512x512x512", "unchanged", "single"),
        ("logged 512x512x512", "failed", None),
        ("quiet", "failed", None),
    ]


def test_the_profilers_file_may_hold_several_machines():
    table = "rocm_version,device_name,m,n,k,name,latency(ms)\n6.3,A,8,8,8,a,1\n6.3,B,8,8,8,a,2\n"
    found = compare(write("file", table)).kernels
    assert {row.machine: row.head for row in found} == {"A": 1e6, "B": 2e6}
