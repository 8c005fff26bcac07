"""Harnesses that need a GPU, through stand-ins that have their flags and their traps."""

from pathlib import Path

import pytest
from repositories import (
    PYTHON,
    calls,
    commit,
    everything_in,
    report_of,
    verdicts,
)
from support import refused, run, write

from benchcompare.core.model import Case
from benchcompare.harnesses import harness_named, rerun_command
from benchcompare.harnesses.harness import Order

pytestmark = pytest.mark.usefixtures("repository")


def measured(*command):
    return report_of("measure", "--against", "main", "--", PYTHON, *command)


PERFXPERT = """
import argparse, json, pathlib, re, subprocess
parser = argparse.ArgumentParser()
parser.add_argument("--suite-root", type=pathlib.Path)
parser.add_argument("--filter", default=".*")
given, results = parser.parse_args(), []
for folder in sorted(given.suite_root.glob("benchmarks/*")):
    if re.search(given.filter, folder.name):
        before, patched = int((folder / "ns").read_text()), (folder / "patch").exists()
        if not patched or not subprocess.run(["git", "apply", "patch"], cwd=folder).returncode:
            after = int((folder / "ns").read_text())
            results.append(dict(kernel=folder.name, baseline_ns=before, optimized_ns=after, perfxpert_recommended=patched))
(given.suite_root / "results.json").write_text(json.dumps({"suite": "tritonbench-rocm", "results": results}))
"""
PATCH = "--- a/ns\n+++ b/ns\n@@ -1 +1 @@\n-1000\n+{}\n--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+1\n"


def test_each_round_of_a_perfxpert_driver_starts_clean(repository):
    files = {f"suite/benchmarks/k{index}/ns": "1000\n" for index in range(8)}
    commit(
        "Start",
        files | {"drive_tritonbench.py": PERFXPERT, "suite/benchmarks/k0/patch": PATCH.format(700)},
    )
    write("suite/benchmarks/k0/patch", PATCH.format(1300))
    before = everything_in(repository)
    report = measured("drive_tritonbench.py", "--suite-root", "suite")
    assert verdicts(report) == {"k0": "regressed"} and everything_in(repository) == before
    assert (report["kernels"][0]["payoff"], report["kernels"][1]["head_runs"]) == ("backfired", 1)
    outside = ["--", PYTHON, "drive_tritonbench.py", "--suite-root", repository.parent]
    refused(run("measure", "--against", "main", *outside), "outside the repository")


TRITONBENCH = """
import argparse, json, os
parser = argparse.ArgumentParser()
parser.add_argument("--op")
parser.add_argument("--output-json")
given = parser.parse_args()
for op in given.op.split(","):
    print(op, file=open(os.environ["CALLS"], "a"))
    ms = json.load(open("times.json"))[op]
    cells = {f"tritonbench_{op}_fwd[x_{size}-triton]_latency": str(ms * size) for size in (1, 2, 4)}
    json.dump(cells, open(given.output_json, "w"))
"""


def test_tritonbench_keeps_every_operator_and_reruns_one():
    commit("Start", {"run.py": TRITONBENCH, "times.json": {"gemm": 1.001, "softmax": 1.001}})
    write("times.json", {"gemm": 1.001, "softmax": 1.501})
    report = measured("run.py", "--op", "gemm,softmax")
    assert [row["verdict"] for row in report["kernels"]] == ["unchanged"] * 3 + ["regressed"] * 3
    assert calls().count(["gemm"]) < calls().count(["softmax"])


KERNELBENCH = """
import json, os, pathlib, sys
given = dict(word.split("=") for word in sys.argv[1:])
first, last = eval(given.get("subset", "1, 100"))
folder = pathlib.Path(__file__).parent.parent / "runs" / given["run_name"]
path = folder / "eval_results.json"
results = json.loads(path.read_text()) if path.exists() else {}
for number, ms in json.loads((folder / "times.json").read_text()).items():
    if first <= int(number) <= last and number not in results:
        print(number, file=open(os.environ["CALLS"], "a"))
        results[number] = [dict(sample_id=0, compiled=True, correctness=True, runtime=ms)]
path.write_text(json.dumps(results))
"""


def test_kernelbench_measures_again_what_its_result_file_already_has():
    times = {str(number): 1.01 for number in range(1, 13)}
    files = {"scripts/eval_from_generations.py": KERNELBENCH, ".gitignore": "eval_results.json"}
    commit("Start", files | {"runs/mine/times.json": times})
    write("runs/mine/times.json", times | dict.fromkeys(("2", "3", "9"), 1.51))
    report = measured("scripts/eval_from_generations.py", "run_name=mine", "level=1")
    assert verdicts(report) == dict.fromkeys(("2", "3", "9"), "regressed")
    assert calls().count(["5"]) == 2 and calls().count(["9"]) == 2 * report["cost"]["rounds"]


def arguments(harness, command, cases):
    (launch,) = harness_named(harness).launches(Order(command.split(), Path("out"), cases))
    return " ".join(launch.arguments)


def state(benchmark, name, **axes):
    return Case("", f"{benchmark} Device=0 {name}", {"benchmark": benchmark, **axes})


def test_nvbench_selects_each_state_as_its_name_spells_it():
    cases = [
        state("copy", f"T=I32 Block size=2^{p}", T="I32", **{"Block size": str(2**p)})
        for p in (4, 6)
    ]
    assert arguments("nvbench", "bench -b copy --timeout 1", cases) == (
        "bench --timeout 1 -b copy -a T=I32 -a Block size[pow2]=4 "
        "-b copy -a T=I32 -a Block size[pow2]=6 --json out/results.json"
    )
    awkward = [state("sort", f"T={name} N=5", T=name, N="5") for name in ("I8", "pair<I8, F32>")]
    assert arguments("nvbench", "bench", awkward) == "bench -b sort -a N=5 --json out/results.json"
    assert (
        arguments("nvbench", "bench -b a -b b", cases) == "bench -b a -b b --json out/results.json"
    )


def test_primbench_gets_a_pattern_that_cpp_can_compile():
    assert arguments("primbench", "bench --filter x", [Case("", "{a: [1]}", {})]) == (
        r"bench --filter ^(\{a: \[1]})$ --json-out out/results.json"
    )


@pytest.mark.parametrize(
    ("format", "case", "advice"),
    [
        ("tritonbench", Case("fp8_gemm_fwd_bwd", "a 1", {}), "--op fp8_gemm --mode fwd_bwd"),
        ("kernelbench", Case("level2", "19_ReLU", {}), "level=2 'subset=(19,19)'"),
        ("perfxpert", Case("kernelbench-rocm:level1", "a", {}), "--level level1 --filter '^(a)$'"),
        ("nvbench", state("copy", "N=1", N="1"), "-b copy -a N=1 --json rerun.json"),
    ],
)
def test_advice(format, case, advice):
    assert advice in rerun_command(format, [case])


@pytest.mark.parametrize("format", ["tritonbench", "pytest-benchmark", "go", "perfxpert"])
def test_a_name_never_becomes_an_option_of_the_advice(format):
    assert rerun_command(format, [Case("-x; y", "-x; y", {})]) is None
