import json

import numpy as np
import pytest
from support import frame, noisy, refused, run, side, write

from benchcompare import rank

BASE = {"gemm": 1000, "conv": 2000, "relu": 100}


def folder(name, seed, **changes):
    times = {kernel: time for kernel, time in (BASE | changes).items() if time}
    return side(name, *noisy(times, 4, seed))


@pytest.fixture
def sides():
    return [folder("base", 0), folder("wide", 1, gemm=800, conv=1500), folder("tall", 2, gemm=400)]


def test_the_order_the_best_for_each_kernel_and_the_gain_of_choosing(sides):
    result = rank(*sides)
    assert [one.name for one in result.candidates] == ["tall", "wide"] and result.winner == "tall"
    first = result.candidates[0]
    assert first.speedup_geomean_low < 2.5 ** (1 / 3) < first.speedup_geomean_high
    assert {one.kernel: sorted(one.best) for one in result.kernels} == {
        "gemm": ["tall"],
        "conv": ["wide"],
        "relu": ["tall", "wide"],
    }
    assert result.choice_speedup == pytest.approx((2000 / 1500) ** (1 / 3), rel=0.01)


@pytest.mark.parametrize("format", ["text", "markdown", "html", "json"])
def test_every_format_names_the_winner(sides, format):
    done = run("rank", *sides, "--format", format)
    assert done.returncode == 0 and done.stdout.index("tall") < done.stdout.index("wide")


@pytest.mark.parametrize("conv", [None, float("nan"), 2])
def test_a_missing_failed_or_implausible_kernel_wins_nothing(conv):
    base, honest = folder("base", 0), folder("honest", 1, conv=2400)
    broken = (
        side("broken", BASE | {"gemm": 500} | {"conv": conv})
        if conv
        else folder("broken", 2, gemm=500, conv=None)
    )
    result = rank(base, broken, honest)
    assert result.winner == "honest" and result.candidates[1].failed == ["conv"]
    assert [one.best for one in result.kernels if one.kernel == "conv"] == [["honest"]]


@pytest.mark.parametrize("candidates", [2, 12])
def test_identical_candidates_are_tied(candidates):
    random = np.random.default_rng(candidates)

    def runs():
        return frame(1000 * np.exp(0.04 * random.standard_t(4, (3, 2))))

    results = [rank(runs(), *(runs() for _ in range(candidates))) for _ in range(240 // candidates)]
    assert np.mean([bool(result.winner) for result in results]) <= 0.05
    assert np.mean([len(one.best) == 1 for result in results for one in result.kernels]) <= 0.05


def test_a_file_with_several_backends_is_ranked_by_itself():
    table = write("op.csv", "x_val;aten-latency;triton-latency\n64;1.0;0.5\n128;2.0;2.5\n")
    result = json.loads(run("rank", table, "--baseline", "aten", "--format", "json").stdout)
    assert [one["name"] for one in result["candidates"]] == ["triton", "aten"]
    assert {one["kernel"]: one["best"] for one in result["kernels"]} == {
        "64": ["triton"],
        "128": ["aten"],
    }
    refused(run("rank", table, "--baseline", "nope"), "aten, triton")
    refused(run("rank", write("one.csv", "kernel,ns\nk,1\n")), "give candidates")


def test_tuning_configurations_of_one_problem_are_compared():
    def table(name, tile, small, large):
        return write(name, f"kernel,M,tile,ns\ngemm,64,{tile},{small}\ngemm,4096,{tile},{large}\n")

    result = rank(
        table("b.csv", 32, 10, 900), table("a.csv", 64, 8, 900), table("c.csv", 128, 12, 500)
    )
    assert {one.kernel: one.best for one in result.kernels} == {
        "gemm M=64": ["a.csv"],
        "gemm M=4096": ["c.csv"],
    }
