"""`bisect`, as a command on real repositories and as a Python call."""

import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from repositories import (
    BENCH,
    PYTHON,
    TIMES,
    calls,
    commit,
    everything_in,
    git,
    report_of,
)
from support import notes, refused, run

from benchcompare import BenchcompareError, bisect
from benchcompare.render import render

COMMITS = [f"c{index}" for index in range(33)]
COMMAND = ["--", PYTHON, "bench.py"]


class Machine:
    """`steps` has each kernel's factors by commit. It leaves out a kernel at `absent` commits."""

    def __init__(self, steps, broken=(), absent=()):
        self.steps, self.broken, self.absent = steps, broken, absent
        self.random, self.calls = np.random.default_rng(0), []

    def __call__(self, commit, kernels):
        position = int(commit[1:])
        self.calls.append((position, kernels))
        if position in self.broken:
            return None
        names = [name for name in kernels or TIMES if (name, position) not in self.absent]
        factors = [[f for at, f in self.steps.get(n, {}).items() if at <= position] for n in names]
        times = [1000 * np.prod(some) * self.random.normal(1, 0.003) for some in factors]
        return pd.DataFrame({"kernel": names, "ns": times})


def found(result):
    return [(sorted(culprit.kernels), culprit.commit) for culprit in result.culprits]


def test_several_culprits_and_kernels_that_slowed_together():
    machine = Machine(
        {"gemm": {7: 1.2, 25: 1.1}, "relu": {7: 1.1}, "fft": {19: 2}, "scan": {4: 0.5}}
    )
    result = bisect(machine, COMMITS)
    assert found(result) == [(["gemm", "relu"], "c7"), (["fft"], "c19"), (["gemm"], "c25")]
    assert result.culprits[1].range == ("c18", "c19")
    assert result.culprits[1].ratio == pytest.approx(2, rel=0.02)
    inside = [kernels for position, kernels in machine.calls if 0 < position < 32]
    assert {name for kernels in inside for name in kernels} == {"gemm", "relu", "fft"}
    for format in ("text", "markdown", "html"):
        assert "c19" in render(result, format) and "●" in render(result, format)


def test_no_slowdown():
    result = bisect(Machine({"gemm": {9: 1.01}}), COMMITS)
    assert result.conclusive and not result.culprits and result.runs == 4


def test_noise_is_not_called_clean():
    random = np.random.default_rng(3)

    def wild(commit, kernels):
        return pd.DataFrame({"kernel": ["gemm"], "ns": [random.lognormal(7, 0.3)]})

    result = bisect(wild, COMMITS, max_runs=12)
    assert not any(one.commit for one in result.culprits) and render(result).startswith("UNDECIDED")


def test_broken_commits_are_skipped_and_never_blamed():
    assert found(bisect(Machine({"gemm": {20: 1.2}}, broken=range(10, 18)), COMMITS)) == [
        (["gemm"], "c20")
    ]
    result = bisect(Machine({"gemm": {16: 1.2}}, broken=(15, 16)), COMMITS)
    assert (result.culprits[0].commit, result.culprits[0].range) == (None, ("c14", "c17"))
    assert not result.conclusive and "2 could not be measured" in render(result)
    with pytest.raises(BenchcompareError, match=r"c0 .* cannot be measured"):
        bisect(Machine({}, broken=[0]), COMMITS)


def test_a_kernel_that_is_absent_at_a_commit_does_not_hide_it_from_the_others():
    machine = Machine({"gemm": {16: 1.2}, "relu": {16: 1.2}}, absent=[("gemm", 16), ("fft", 32)])
    result = bisect(machine, COMMITS)
    assert found(result) == [(["relu"], "c16"), (["gemm"], None)]
    assert "fft" in notes(result)["no_result_at_bad"].message


def test_a_rate_that_falls_is_a_slowdown():
    def rate(commit, kernels):
        value = 80 if int(commit[1:]) >= 5 else 100
        return pd.DataFrame({"name": ["gemm"], "tflops": [value]})

    result = bisect(rate, COMMITS, key="name", value="tflops", unit="TFLOPS")
    assert found(result) == [(["gemm"], "c5")] and result.culprits[0].ratio == pytest.approx(
        1.25, rel=0.02
    )


def test_a_budget_leaves_a_range_and_resuming_closes_it():
    machine = Machine({"gemm": {11: 1.2}})
    stopped = bisect(machine, COMMITS, budget=0, folder="kept")
    assert found(stopped) == [(["gemm"], None)] and stopped.stopped == "budget"
    result = bisect(machine, COMMITS, folder="kept", resume=True)
    assert found(result) == [(["gemm"], "c11")] and result.runs == len(machine.calls)


@pytest.fixture
def history(repository):
    """The slowdown comes in by a merge, and one commit does not build."""
    commit("Start", {"bench.py": BENCH, "times.json": TIMES, "build.sh": "true"})
    git("tag", "-a", "-m", "v1", "v1")
    git("switch", "--quiet", "-c", "topic")
    commit("Retile gemm", {"times.json": TIMES | {"gemm": 1200}})
    git("switch", "--quiet", "main")
    for index in range(1, 7):
        commit(f"Edit {index}", {"build.sh": "false" if index == 4 else "true"})
    git("merge", "--quiet", "--no-ff", "-m", "Merge <b>topic</b>", "topic")
    culprit = git("rev-parse", "HEAD")
    commit("Edit the notes", {"notes.txt": ""})
    return culprit


def test_the_command_follows_first_parents_and_resumes_after_an_interrupt(repository, history):
    before, arguments = everything_in(repository), ["v1..HEAD", "--build", "sh build.sh", *COMMAND]
    stop = {"STOP_AT": "6", "STOP_WITH": str(signal.SIGINT.value)}
    refused(run("bisect", *arguments, env=stop), "interrupted")
    report = report_of("bisect", "-o", "../report.html", *arguments)
    (culprit,) = report["culprits"]
    assert (culprit["commit"], culprit["subject"]) == (history, "Merge <b>topic</b>")
    assert [one["subject"] for one in report["commits"] if one["skipped"]] == ["Edit 4"]
    assert sum(one["runs"] for one in report["commits"]) == len(calls()) - 1
    assert everything_in(repository) == before
    assert "<b>topic" not in Path("../report.html").read_text()


def test_exit_statuses(history):
    assert run("bisect", "v1..", "--budget", "0", *COMMAND).returncode == 1
    assert run("bisect", "v1..HEAD", "--filter", "relu", *COMMAND).returncode == 0
    assert calls()[-1] == ["relu"]
    refused(run("bisect", "HEAD..v1", *COMMAND), "older commit first")
    refused(run("bisect", "v1", *COMMAND), "GOOD..BAD")
    refused(run("bisect", "v1..HEAD", "--build", "false", *COMMAND), "building")
