"""The real pytest-benchmark, Google Benchmark, Go and hyperfine.

Each benchmark reports a set time, so that no test depends on the clock.
"""

import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest
from repositories import PYTHON, commit, everything_in, report_of, verdicts
from support import need, program, refused, run, write

from benchcompare import compare
from benchcompare.core.model import Case
from benchcompare.harnesses import rerun_command

pytestmark = pytest.mark.usefixtures("repository")
AWKWARD = ['sort<{"a":[1,2]}>', "it's a/b (c)", "x|y^$.*+?", "-n=4-8", "back\\slash"]
SLOWED = [*AWKWARD, *(f"{index}_{'x' * 25}" for index in range(5))]
NAMES = [*SLOWED, *(f"case_{index}" for index in range(4990))]


def write_times(names, slowed=()):
    write("times.txt", "".join(f"{1500 if name in slowed else 1000} {name}\n" for name in names))


def measured(*arguments):
    return report_of("measure", "--against", "main", *arguments)


def assert_only_the_slowed_are_rerun(report, count, slowed):
    reruns = [row for row in report["kernels"] if row["head_runs"] > 1]
    assert len(report["kernels"]) == count and len(reruns) == slowed
    assert verdicts(report) == {row["kernel"]: "regressed" for row in reruns}


def names_run_in_round_one(folder=".benchcompare"):
    (run_,) = json.loads(Path(folder, "head/round-01.json").read_text())["runs"]
    return [name for block in run_["measurements"] for name in block["kernels"]]


PYTEST = """
import os, pytest
TIMES = {name: int(ns) for ns, name in (line[:-1].split(" ", 1) for line in open("times.txt"))}

@pytest.mark.parametrize("name", TIMES)
def test_kernel(benchmark, name):
    benchmark.pedantic(lambda: None)
    benchmark.stats.stats.data[:] = [TIMES[name] * 1e-9]
    assert not (name == "wrong" and os.path.exists("broken")), "wrong output"

def test_crash(benchmark):
    benchmark.pedantic(lambda: 1 / (not os.path.exists("broken")))
    benchmark.stats.stats.data[:] = [1e-6]
"""
PYTEST_FILES = {"test_speed.py": PYTEST, "pytest.ini": "[pytest]\naddopts = -x --benchmark-disable"}
PYTEST_COMMAND = ["--", PYTHON, "-m", "pytest", "--benchmark-quiet"]


def test_pytest_benchmark():
    write_times(NAMES)
    commit("Start", PYTEST_FILES)
    write_times(NAMES, SLOWED)
    report = measured("--max-rounds", "2", *PYTEST_COMMAND)
    assert len(report["kernels"]) == len(NAMES) + 1
    assert [row["ratio"] for row in report["kernels"] if row["head_runs"] > 1] == pytest.approx(
        [1.5] * len(SLOWED)
    )


def test_a_failed_pytest_test_is_failed_whatever_its_time():
    write_times(["wrong", *AWKWARD])
    commit("Start", PYTEST_FILES)
    write("broken", "")
    report = measured(*PYTEST_COMMAND)
    failed = {"test_speed.py::test_kernel[wrong]": "failed", "test_speed.py::test_crash": "failed"}
    assert verdicts(report) == failed and "wrong output" in str(report["kernels"])
    assert verdicts(compare(".benchcompare/base", ".benchcompare/head").to_dict()) == failed
    measured("--filter", "sort<", "--dir", "elsewhere", *PYTEST_COMMAND)
    assert len(names_run_in_round_one("elsewhere")) == 1
    refused(
        run("measure", "--against", "main", "--filter", "absent", *PYTEST_COMMAND), "matches no"
    )


def test_the_advice_for_pytest_runs_exactly_those_tests():
    write_times(AWKWARD)
    write("test_speed.py", PYTEST)
    subprocess.run([PYTHON, "-m", "pytest", "--benchmark-json=all.json"], check=True)
    names = [row.kernel for row in compare("all.json").kernels][2:]
    line = rerun_command("pytest-benchmark", [Case("", name, {}) for name in names])
    subprocess.run(f"{shlex.quote(PYTHON)} -m {line}", shell=True, check=True)
    assert [row.kernel for row in compare("rerun.json").kernels] == names


GOOGLE = """
#include <benchmark/benchmark.h>
#include <fstream>
int main(int argc, char** argv) {
  std::ifstream times("times.txt");
  double ns;
  for (std::string name; times >> ns && times.get() && std::getline(times, name);)
    benchmark::RegisterBenchmark(name.c_str(), [ns](benchmark::State& state) {
      for (auto _ : state) state.SetIterationTime(ns * 1e-9);
    })->UseManualTime()->Iterations(1);
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
"""


def test_google_benchmark():
    prefix = Path(program("cmake")).parent.parent  # The library is installed with CMake.
    need((prefix / "include/benchmark/benchmark.h").exists(), "Google Benchmark beside cmake")
    flags = f"-I{prefix}/include -L{prefix}/lib -Wl,-rpath,{prefix}/lib -lbenchmark -pthread"
    build = ["--build", f"{program('g++')} bench.cpp -o bench {flags}"]
    long_names = [f"{index}{'x' * 4000}" for index in range(30)]  # Too many for one pattern.
    write_times(NAMES + long_names)
    commit("Start", {"bench.cpp": GOOGLE})
    write_times(NAMES + long_names, SLOWED + long_names)
    report = measured(*build, "--", "./bench")
    assert_only_the_slowed_are_rerun(report, len(NAMES) + 30, len(SLOWED) + 30)
    measured(*build, "--filter", r"\[1,2\]\}", "--", "./bench")
    assert len(names_run_in_round_one()) == 1

    (built, *_) = Path(os.environ["XDG_CACHE_HOME"]).rglob("bench")
    refused(run("measure", "--against", "main", "--", built), "outside the repository")
    Path("bench").symlink_to(built)
    names = sorted(verdicts(report))[-3:]
    subprocess.run(rerun_command("google-benchmark", [Case("", n, {}) for n in names]), shell=True)
    assert [row.kernel for row in compare("rerun.json").kernels] == names


GO = """package speed

import ("os"; "strconv"; "strings"; "testing")

func BenchmarkKernel(b *testing.B) {
	text, _ := os.ReadFile("times.txt")
	for _, line := range strings.Split(strings.TrimSpace(string(text)), "\\n") {
		number, name, _ := strings.Cut(line, " ")
		ns, _ := strconv.ParseFloat(number, 64)
		b.Run(name, func(b *testing.B) { b.ReportMetric(ns, "ns/op") })
	}
}

func BenchmarkChecked(b *testing.B) {
	if _, err := os.Stat("broken"); err == nil { b.Fatal("wrong output") }
	b.ReportMetric(1000, "ns/op")
}
"""
GO_FILES = {"speed_test.go": GO, "go.mod": "module example.invalid/speed\ngo 1.20\n"}


def test_go():
    command = ["--", program("go"), "test", "-benchtime=1x", "-cpu=1", "./..."]
    write_times(NAMES)
    commit("Start", GO_FILES)
    write_times(NAMES, SLOWED)
    assert_only_the_slowed_are_rerun(measured(*command), len(NAMES) + 1, len(SLOWED))


def test_a_go_name_that_ends_like_a_processor_count_is_rerun_alone():
    write_times(AWKWARD)
    commit("Start", GO_FILES)
    write_times(AWKWARD, ["-n=4-8"])
    report = measured("--", program("go"), "test", "-benchtime=1x", "-cpu=1")
    assert verdicts(report) == {"Kernel/-n=4-8": "regressed"}


def test_a_failed_go_benchmark_a_filter_and_the_advice():
    command = ["--", program("go"), "test", "-bench", ".", "-benchtime=1x"]
    write_times(AWKWARD)
    commit("Start", GO_FILES)
    write("broken", "")
    report = measured(*command)
    assert verdicts(report) == {"Checked": "failed"}
    measured("--filter", "n=4", *command)
    assert names_run_in_round_one() == ["Kernel/-n=4-8"]
    cases = [Case(row["suite"], row["kernel"], {}) for row in report["kernels"][2:]]
    subprocess.run(
        rerun_command("go", cases), shell=True, env=os.environ | {"GOFLAGS": "-benchtime=1x"}
    )
    assert [row.kernel for row in compare("rerun.txt").kernels] == [case.name for case in cases]
    write("speed_test.go", "not Go")
    refused(run("measure", "--against", "main", *command), "status 1", "speed_test.go")


def test_hyperfine(repository):
    commit("Start", {"work.sh": "true"})
    before = everything_in(repository)
    report = measured("--max-rounds", "1", "--", program("hyperfine"), "-N", "-r2", "sh work.sh")
    assert report["head"]["formats"] == ["hyperfine"] and everything_in(repository) == before
