"""NVBench, Hugging Face's `kernels benchmark` and primbench. All inputs are synthetic."""

import numpy as np
import pytest
from producer_files import error, pair, read, times
from support import write

from benchcompare import BenchcompareError, compare

COLD = "nv/cold/time/gpu"


def state(name, seconds=None, skip="", tag=f"{COLD}/mean", more=None, **axes):
    values = {tag: seconds, f"{COLD}/stdev/relative": "inf", "nv/cold/sample_size": "2"}
    summaries = [
        {"tag": tag, "data": [{"name": "value", "value": value}]}
        for tag, value in (values | (more or {})).items()
    ]
    return {
        "name": name,
        "axis_values": [{"name": axis, "value": value} for axis, value in axes.items()],
        "is_skipped": bool(skip),
        "skip_reason": skip,
        "summaries": None if skip else summaries,
    }


def report(*states, models=("A100",) * 8):
    devices = [{"id": index, "name": name} for index, name in enumerate(models)]
    return {"devices": devices, "benchmarks": [{"name": "copy", "states": states}]}


def test_nvbench_errors_and_skips():
    never = state("never", skip="Not a conversion")
    base = report(state("a", "0.001"), state("b", "0.001"), state("c", "0.001"), never)
    broken = state("b", skip="Unexpected error: 700"), state("c", skip="Too big")
    found = pair(base, report(state("a", "0.001"), *broken, never)).kernels
    assert [(row.head, row.reason) for row in found] == [
        (1e6, None),
        (None, "Unexpected error: 700"),
        (None, "skipped: Too big"),
    ]


def test_nvbench_of_2021():
    summaries = {"Average GPU Time (Cold)": {"value": {"value": "2e-6"}}}
    states = {"Device=0 N=4": {"summaries": summaries, "axis_values": {"N": {"value": "4"}}}}
    row = read({"benchmarks": [{"name": "old", "states": states}]})["old Device=0 N=4"]
    assert (row.head, row.attributes["N"], row.attributes["benchmark"]) == (2000, "4", "old")


def test_nvbench_matches_gpus_by_model_and_not_by_index():
    base, head = (report(state(f"Device={index} N=2^4", "0.001", N="16")) for index in (4, 0))
    (row,) = pair(base, head).kernels
    assert (row.kernel, row.ratio, row.attributes["N"]) == ("copy Device=0 N=2^4", 1, "16")
    states = [state(f"Device={index}", f"0.00{index + 1}") for index in range(3)]
    found = compare(write("file", report(*states, models=("A100", "L4", "A100")))).kernels
    assert [(row.machine, row.kernel, row.head) for row in found] == [
        ("A100", "copy Device=0", 1e6),
        ("A100", "copy Device=1", 3e6),
        ("L4", "copy Device=0", 2e6),
    ]


def test_nvbench_never_compares_one_kind_of_time_with_another():
    more = {f"{COLD}/median": "0.002", "nv/batch/time/gpu/mean": "0.001"}
    on_cpu = state("host", "0.005", tag="nv/cpu_only/time/cpu/mean")
    new = report(on_cpu, state("gpu", "0.003", more=more))
    assert times(new) == {"copy gpu": 2e6, "copy host": 5e6}
    assert times(new, metric="batch") == {"copy gpu": 1e6, "copy host": 5e6}
    old = report(on_cpu, state("gpu", "0.003"))
    assert [row.ratio for row in pair(old, new).kernels] == [1, 1]
    error(old, "choose from mean, cpu_time", metric="batch")
    with pytest.raises(BenchcompareError, match="cannot be compared"):
        pair(report(state("host", "0.005")), new)


def test_hugging_face_kernels_and_a_stall():
    def result(name, samples, **fields):
        timing = {
            "mean_ms": np.mean(samples),
            "std_ms": np.std(samples),
            "max_ms": max(samples),
            "q3_ms": np.quantile(samples, 0.75),
            "iterations": len(samples),
        }
        return {"workload": name, "timingResults": timing, **fields}

    steady = [0.5] * 100
    results = [
        result("a", steady),
        result("b", steady, verified=False),
        result("c", [50, *steady[1:]]),
    ]
    content = {"machineInfo": {"gpu": "L4"}, "results": results}
    assert times(content) == {"a": 5e5, "b": "failed", "c": pytest.approx(5.05e5)}
    assert times(content, metric="mean")["c"] == pytest.approx(9.95e5)


@pytest.mark.parametrize("gpu", [{"gpu_name": "MI210"}, {"gpu": {"name": "MI210"}}])
def test_primbench(gpu):
    entry = {"name": "int", "items": 1000, "items_per_second": 1e9, "meta": {"type": "int"}}
    row = read({"context": {"general": gpu}, "specializations": [entry]})["int"]
    assert (row.head, row.machine, row.attributes["type"]) == (pytest.approx(1000), "MI210", "int")
