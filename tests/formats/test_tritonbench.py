"""TritonBench's tables, JSON and CI records. All inputs are synthetic."""

import json

import pytest
from producer_files import error, pair, read, times
from support import notes, rows, write

import benchcompare
from benchcompare import compare

CSV = (
    "(M, N);torch-latency;triton-latency;triton-speedup;triton-accuracy\n"
    "(64, 32);2.0;1.0;2.0;1.0\n(128, 64);2.0;CUDA OOM;;\n(256, 64);2.0;0.1;20;0.0\n"
    "(512, 64);not supported;not supported;;\naverage;2.0;0.5;;\nhashes;;;;\n"
)


def console(*lines):
    return "\n".join(["  x_val        tk-latency", "-------  ----------------", *lines, ""])


def record(value, name="latency", shape=None, gpu=None, **extra):
    return {
        "runners": [{"name": f"runner-{value}", "gpu_info": gpu}],
        "model": {"name": "gemm", "backend": None if name == "pass" else "triton"},
        "metric": {
            "name": name,
            "benchmark_values": [value],
            "extra_info": {"input_shape": shape, **extra},
        },
    }


def test_csv_and_its_failures():
    found = read(CSV, baseline="torch")
    assert len(found) == 8
    row = found["triton (64, 32)"]
    assert (row.head, row.speedup) == (1e6, 2)
    assert row.attributes == {"M": "64", "N": "32", "backend": "triton", "input": "(64, 32)"}
    assert found["torch (64, 32)"].payoff == "not_recommended"
    assert found["triton (128, 64)"].reason == "CUDA OOM"
    assert "wrong output" in found["triton (256, 64)"].reason
    assert "the baseline torch failed" in found["triton (512, 64)"].reason
    error(CSV, "the backends are torch, triton", baseline="aten")
    error(CSV + "(1024, 64);2.0;1.", "line 8.*truncated")


def test_an_error_in_any_metric_fails_the_row():
    table = "x;a-gpu_peak_mem;a-latency;a-tflops\n1;CUDA OOM;;\n2;5;0.1;illegal address\n"
    assert [row.reason for row in read(table).values()] == ["CUDA OOM", "illegal address"]


def test_each_operators_table_is_read_with_its_own_header():
    log = "x;a-latency\n1;0.5\naverage;0.5\nRemoved 3 outliers; go on\n(M, H);b-gbps;c-gbps\n(2, 4);7;8\n"
    assert times(log) == {"a 1": 5e5, "b (2, 4)": 7, "c (2, 4)": 8}


def test_a_plain_table_is_not_taken_for_one():
    assert times("suite,kernel,ns\nrpc,p99-latency,5\n") == {"p99-latency": 5}


def test_a_shape_that_comes_twice_is_two_kernels():
    assert times("x;a-latency\n1;0.5\n1;0.7\n") == {"a 1": 5e5, "a 1 #2": 7e5}
    first, second = console(" (4, 8)               0.1"), console(" (4, 8)               0.3")
    found = compare(write("log", first + second)).kernels
    assert [(row.suite, row.head) for row in found] == [("table 1", 1e5), ("table 2", 3e5)]


def test_the_console_range_is_not_a_deviation():
    base, head = (console(f" (4, 8)  {ms} (±40.97%)") for ms in ("0.0500", "0.0600"))
    (row,) = pair(base, head).kernels
    assert (row.kernel, row.verdict, row.evidence) == ("tk (4, 8)", "regressed", "single")


def test_log_lines_among_the_rows_lose_nothing_in_silence():
    log = console(
        " (4, 8)  0.0500 (±40.97%)",
        "Removed 3 outliers from 50 samples",
        " (4, 9)  0.0700 (±40.97%)",
        "Warning: slow (4, 10)  0.0800 (±40.97%) path  taken",
        "average",
        "elapsed                12",
    )
    result = compare(write("log", log))
    assert list(rows(result)) == ["tk (4, 8)", "tk (4, 9)"]
    assert "line 6" in notes(result)["left_out"].message


def test_json_nightly_and_rates():
    def metrics(tflops):
        return {
            "tritonbench_gemm_fwd[x_(1, -2)-triton]_tflops": tflops,
            "tritonbench_gemm_fwd[x_average-triton]_tflops": 1,
            "tritonbench_gemm_fwd[triton]-tflops-avg": 1,
            "tritonbench_gemm_fwd-pass": 1,
        }

    result = pair(metrics(100), {"metrics": metrics("80"), "env": {"device": "H100"}})
    (row,) = result.kernels
    assert (row.suite, row.unit, row.ratio, row.verdict) == ("gemm_fwd", "TFLOPS", 0.8, "regressed")
    assert result.head.environment == {"device": "H100"}


def test_json_keys_with_hyphens_and_operators_with_other_metrics():
    metrics = {
        "tritonbench_attn_fwd[x_8-OSS]_FAv4-latency": "0.5",
        "tritonbench_attn_fwd[x_8-OSS]_FAv4-tflops": 40,
        "tritonbench_attn_fwd[x_8-OSS]_FAv4-best_config-BLOCK_M": 64,
        "tritonbench_attn_fwd[x_8-OSS]_FAv4-compile_time": 900,
        "tritonbench_launch_fwd[x_0-nop]_walltime": 0.012,
        "tritonbench_other_fwd[x_0-a]_speedup": 1.5,
        "tritonbench_scan_fwd-pass": 0,
    }
    result = compare(write("file", metrics))
    found = rows(result)
    assert {name: row.head or row.verdict for name, row in found.items()} == {
        "OSS-FAv4 8": 5e5,
        "nop 0": 12_000,
        "scan_fwd": "failed",
    }
    assert found["OSS-FAv4 8"].attributes["configuration"] == "BLOCK_M=64"
    assert "a 0" in notes(result)["left_out"].message
    assert times(metrics, metric="tflops")["OSS-FAv4 8"] == 40


def test_ci_records_that_collide_are_not_pooled_and_zero_is_an_error():
    lines = "\n".join(json.dumps(record(ms)) for ms in (1.5, 0.0))
    assert times(lines) == {"triton input 1": 1.5e6, "triton input 2": "failed"}


def test_ci_records_keep_medians_and_gpus_and_crashes():
    records = [
        record(1.0, shape="(4, 8)", gpu="H100", aggregation="p50"),
        record(9.0, "latency-avg", gpu="H100"),
        record(3.0, shape="(4, 8)", gpu="MI350", aggregation="p50"),
        record(0.0, "pass", gpu="MI350"),
    ]
    found = compare(write("file", records)).kernels
    assert [(row.machine, row.head or row.verdict) for row in found] == [
        ("H100", pytest.approx(1e6)),
        ("MI350", "failed"),
        ("MI350", pytest.approx(3e6)),
    ]


def test_operators_with_different_metrics_share_a_store():
    for side, scale in (("old", 1), ("new", 2)):
        write(f"{side}/a.json", {"tritonbench_a_fwd[x_1-k]_latency": scale})
        write(f"{side}/b.json", {"tritonbench_b_fwd[x_1-k]_tflops": 8 / scale})
    benchcompare.record("old", "store", commit="aaaa")
    assert [row.verdict for row in compare("store", "new").kernels] == ["regressed"] * 2
