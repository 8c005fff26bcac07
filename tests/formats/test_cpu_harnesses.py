"""Google Benchmark, pytest-benchmark, pyperf and hyperfine: synthetic files, and real ones."""

import json
import math
import subprocess
import sys
from pathlib import Path

import pytest
from producer_files import error, pair, read, times
from support import notes, program, write

from benchcompare import compare
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.document import Document
from benchcompare.formats.registry import read_document


def google(name, time, **fields):
    return {"name": name, "real_time": time, "cpu_time": 1, "time_unit": "us"} | fields


def aggregate(name, kind, time):
    return google(f"{name}_{kind}", time, run_name=name, run_type="aggregate", aggregate_name=kind)


def test_google_benchmark():
    entries = [
        *(google("repeated", time) for time in (1, 2, 9)),
        aggregate("repeated", "mean", 4),
        aggregate("only", "mean", 7),
        aggregate("only", "cv", math.nan),
        google("crashed", 5, error_occurred=True, error_message="no device"),
        google("skipped", 5, skipped=True),
        {
            "name": "sort_BigO",
            "run_name": "sort",
            "run_type": "aggregate",
            "aggregate_name": "BigO",
        },
    ]
    content = {"benchmarks": entries}
    assert times(content) == {
        "repeated": 2000,
        "only": 7000,
        "crashed": "failed",
        "skipped": "failed",
    }
    assert times(content, metric="mean")["repeated"] == 4000
    assert times(content, metric="cpu_time")["repeated"] == 1000
    error(content, "only: only aggregates", metric="min")


@pytest.mark.parametrize("index", ["family_index", "per_family_instance_index", None])
def test_google_benchmarks_of_one_name_stay_apart(index):
    def report(second):
        entries = [
            google("scale/8", time, repetition_index=repetition)
            | ({"family_index": 0, index: number} if index else {})
            for number, time in enumerate((100, second))
            for repetition in range(2)
        ]
        return {"benchmarks": entries}

    found = pair(report(1), report(3)).kernels
    assert [(row.ratio, row.attributes["arg1"]) for row in found] == [(1, "8"), (3, "8")]


def test_another_version_of_google_benchmark_is_mentioned():
    base, head = (
        {"context": {"library_version": version}, "benchmarks": [google("a", 1)]}
        for version in ("v1.8.5", "v1.9.0")
    )
    assert "v1.8.5" in notes(pair(base, head))["environment_differs"].message


def test_pytest_benchmark_compares_medians():
    def report(median, mean):
        stats = {"mean": mean, "median": median, "stddev": 1e-2, "iqr": 1e-5, "rounds": 50}
        return {"benchmarks": [{"fullname": "a.py::t", "params": {"axes": 1}, "stats": stats}]}

    (row,) = pair(report(0.001, 0.003), report(0.002, 0.003)).kernels
    assert (row.kernel, row.head, row.verdict, row.evidence) == (
        "a.py::t",
        2e6,
        "regressed",
        "samples",
    )
    assert times(report(0.001, 0.003), metric="mean") == {"a.py::t": 3e6}
    error(report(1, 1), "choose from median, mean", metric="fastest")


@pytest.mark.parametrize(("dirty", "commit"), [(False, "abc123"), (True, "")])
def test_a_commit_is_stated_only_for_a_clean_tree(dirty, commit):
    content = {
        "commit_info": {"id": "abc123", "dirty": dirty},
        "benchmarks": [{"fullname": "t", "stats": {"mean": 1}}],
    }
    (run,) = read_document(Document.open(write("file", content)), ReadOptions())
    assert run.commit == commit


def test_real_pytest_benchmark_parameters_are_the_same_in_every_process():
    test = (
        "import pytest\n"
        "@pytest.mark.parametrize('n, thing', [(8, object())])\n"
        "def test_sum(benchmark, n, thing): benchmark.pedantic(sum, [range(n)], rounds=5)\n"
    )
    write("test_sum.py", test)
    command = [sys.executable, "-m", "pytest", "-q", "--rootdir=.", "--benchmark-json=out.json"]
    subprocess.run(command, check=True, capture_output=True)
    (row,) = compare("out.json").kernels
    (benchmark,) = json.loads(Path("out.json").read_text())["benchmarks"]
    assert row.head == pytest.approx(benchmark["stats"]["median"] * 1e9)
    assert (row.kernel, row.attributes["n"]) == ("test_sum.py::test_sum[8-thing0]", "8")
    assert "0x" not in row.attributes["thing"]


def test_pyperf_processes_are_runs_and_memory_keeps_its_unit():
    runs = [
        {"warmups": [[1, 99]]},
        {"values": [9, 10, 500], "warmups": [[1, 99]]},
        {"samples": [10]},
    ]
    benchmarks = [{"runs": runs}, {"metadata": {"name": "died"}, "runs": runs[:1]}]
    found = read({"metadata": {"name": "peak", "unit": "byte"}, "benchmarks": benchmarks})
    assert (found["peak"].head, found["peak"].head_runs, found["peak"].unit) == (10, 2, "bytes")
    assert found["died"].verdict == "failed"


def test_hyperfine_keeps_the_times_of_a_command_that_failed():
    entry = {"command": "run", "mean": 0.9, "median": 0.5, "stddev": None, "times": [0.5]}
    entries = [
        entry | {"exit_codes": [code, 0], "parameters": {"n": n}}
        for n, code in enumerate((0, 1, None))
    ]
    assert list(times({"results": entries}).values()) == [5e8, "failed", "failed"]


def test_real_hyperfine_commands_are_alternatives_for_each_parameter():
    options = ["-N", "-r", "3", "-L", "n", "1,2", "--export-json", "out.json"]
    commands = ["true {n} -j1", "echo {n}"]
    subprocess.run([program("hyperfine"), *options, *commands], check=True, capture_output=True)
    found = compare("out.json", baseline="echo {n}").kernels
    assert [
        (r.kernel, r.attributes["backend"], r.attributes["input"], bool(r.speedup)) for r in found
    ] == [
        ("echo 1", "echo {n}", "n=1", False),
        ("echo 2", "echo {n}", "n=2", False),
        ("true 1 -j1", "true {n} -j1", "n=1", True),
        ("true 2 -j1", "true {n} -j1", "n=2", True),
    ]
