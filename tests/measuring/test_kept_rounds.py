"""Kept rounds give measure's own answer, and nothing of the user's is lost."""

import hashlib
import itertools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import notes, rows, suite, write

from benchcompare import BenchcompareError, compare, measure

SHAPES = [("gemm", size) for size in (64, 128, 256)] + [(f"k{index}", 1) for index in range(12)]


def table(factor=1.0, leaves_out=(), seed=0):
    """A side that returns DataFrames, in which gemm has three sizes."""
    random = np.random.default_rng(seed)

    def run(kernels):
        return pd.DataFrame(
            {
                "kernel": name,
                "M": size,
                "ns": 1000 * size * random.normal(factor if name == "gemm" else 1, 0.002),
            }
            for name, size in SHAPES
            if kernels is None or (name in kernels and (name, size) not in leaves_out)
        )

    return run


def test_one_shape_drops_out_and_the_kept_rounds_say_the_same():
    result = measure(table(), table(0.8, [("gemm", 128)], seed=1), folder="kept")
    found = [row.verdict for row in result.kernels if row.kernel.startswith("gemm")]
    assert sorted(found) == ["failed", "improved", "improved"]
    again = compare("kept/base", "kept/head")
    assert (
        again.kernels == result.kernels and again.gate == result.gate and again.head == result.head
    )
    assert "partial_run" not in notes(again)


def test_payoffs_and_repeated_bytes_are_kept_too():
    times = {f"k{index}": 1000 for index in range(9)} | {"bad": (1000, 1200)}
    result = measure(None, lambda kernels: suite("head.json", times), folder="kept")
    assert compare("kept/head").kernels == result.kernels and rows(result)["bad"].head_runs > 1
    assert notes(result)["cached_results"].prominent


def test_cached_results_are_still_seen_when_read_again():
    cached = suite("cached.json", {"a": 100, "b": 200})
    measure(lambda _: cached, lambda _: cached, folder="kept")
    assert "identical_sides" in notes(compare("kept/base", "kept/head"))


def test_rounds_are_not_read_with_options_that_they_ignore():
    measure(table(), table(seed=1), folder="kept")
    with pytest.raises(BenchcompareError, match="not measured with --baseline eager"):
        compare("kept/base", "kept/head", baseline="eager")


def test_python_resumes_only_when_asked():
    head, asked = table(1.2, seed=1), []

    def counting(kernels):
        asked.append(kernels)
        return head(kernels)

    measure(table(), counting, folder="kept", max_rounds=2)
    assert measure(table(), counting, folder="kept", resume=True).cost.rounds == len(asked)
    measure(table(), counting, folder="kept", max_rounds=1)
    assert asked.count(None) == 2 and len(list(Path("kept/head").iterdir())) == 1


@pytest.mark.parametrize("state", [{"job": "nightly"}, "not JSON", None])
def test_a_folder_of_the_users_is_refused_untouched(state):
    write("mine/base/round-01.json", "mine")
    if state:
        write("mine/measure.json", state)
    before = sorted(Path("mine").rglob("*"))
    with pytest.raises(BenchcompareError, match="did not write"):
        measure(None, table(), folder="mine")
    assert sorted(Path("mine").rglob("*")) == before


def test_a_folder_of_the_first_release_is_taken_over_and_the_users_files_in_it_stay():
    job = hashlib.sha256().hexdigest()
    write("old/measure.json", {"job": job, "finished": False, "asked": {"head/round-07": job}})
    ours = [write(f"old/{name}", "old") for name in ("head/round-07", "logs/head-07.log")]
    theirs = [
        write(f"old/{name}", "mine") for name in ("head/kernel.hip", "logs/todo", "report.md")
    ]
    measure(None, table(), folder="old")
    assert [path.exists() for path in itertools.chain(ours, theirs)] == [False] * 2 + [True] * 3
