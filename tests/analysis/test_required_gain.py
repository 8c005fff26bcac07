import itertools

import numpy as np
import pytest
from support import compared, frame, noisy, rules, run, suite

from benchcompare import compare, measure
from benchcompare.render import render

TIMES = {"a": 1000, "b": 2000}


def judged(factor, noise=0.003, runs=5, **options):
    head = {kernel: time / factor for kernel, time in TIMES.items()}
    return compared(
        noisy(TIMES, runs, 1, noise), noisy(head, runs, 2, noise), require_gain="3%", **options
    )


@pytest.mark.parametrize(
    ("factor", "noise", "runs", "status"),
    [
        (1.04, 0.003, 5, "pass"),
        (1.02, 0.003, 5, "fail"),
        (1.04, 0.04, 3, "undecided"),
        (1.04, 0, 1, "undecided"),
        (1.3, 0, 1, "pass"),
        (1.001, 0, 1, "fail"),
    ],
)
def test_accept_reject_or_rerun(factor, noise, runs, status):
    result = judged(factor, noise, runs)
    assert (result.gate.status, result.gate.passed) == (status, status == "pass")
    assert result.rerun or status != "undecided"
    assert run("base", "head", "--require-gain", "3%").returncode == (status != "pass")
    for format in ("text", "markdown", "html"):
        assert status.upper() in render(result, format) and "required gain" in render(
            result, format
        )


@pytest.mark.parametrize("head", [{"a": 100}, {"a": 100, "b": None}, {"a": 100, "b": 1}])
def test_a_wrong_or_missing_kernel_is_never_accepted(head):
    result = compared(TIMES, head, require_gain="3%", allow="all")
    assert (result.gate.status, rules(result)) == ("fail", ["require_gain"])


def test_the_same_file_is_no_gain():
    same = suite("same.json", TIMES)
    assert compare(same, same, require_gain=3).gate.status == "fail"


def test_the_limit_of_implausible_can_be_lowered():
    assert compared({"k": 1000}, {"k": 80}).gate.passed
    assert rules(compared({"k": 1000}, {"k": 80}, implausible="10x")) == ["implausible"]


@pytest.mark.parametrize(("factor", "status"), [(1.045, "pass"), (1.015, "fail")])
def test_measure_reruns_until_it_knows(factor, status):
    seeds = itertools.count()

    def side(time):
        return lambda kernels: frame(
            np.random.default_rng(next(seeds)).lognormal(np.log(time), 0.01, (1, 4))
        )

    result = measure(side(1000), side(1000 / factor), require_gain="3%")
    assert (result.gate.status, result.cost.stopped) == (
        status,
        "settled",
    ) and result.cost.rounds > 1
