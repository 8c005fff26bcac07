import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchcompare import compare
from benchcompare.analysis.patterns import patterns_in
from benchcompare.render import render
from benchcompare.stats.patterns import _Tests

SWEEP = pd.DataFrame(
    itertools.product(["f8", "f16", "f32"], 2 ** np.arange(7, 15), ["nn", "nt"], [1, 4, 16]),
    columns=["dtype", "M", "layout", "batch"],
)
FIELDS = {name: column.astype(str).to_numpy(object) for name, column in SWEEP.items()}


def found(slowed, seed=0, size=0.3):
    change = np.random.default_rng(seed).normal(0, 0.01, len(SWEEP)) + size * np.asarray(slowed)
    return patterns_in(FIELDS, change, change > 0.05, "verdict", 0.05)


@pytest.mark.parametrize(
    ("query", "where"),
    [
        ("dtype == 'f8'", {"dtype": "f8"}),
        ("M >= 4096", {"M": ">=4096"}),
        ("M <= 256", {"M": "<=256"}),
        ("512 <= M <= 2048", {"M": "512..2048"}),
        ("dtype == 'f16' and M >= 2048", {"dtype": "f16", "M": ">=2048"}),
        ("layout == 'nt' and batch == 4", {"layout": "nt", "batch": "4"}),
    ],
)
def test_a_planted_condition_is_found_and_nothing_else(query, where):
    (pattern,) = found(SWEEP.eval(query))
    assert pattern.where == where and pattern.kernels == pattern.regressed == len(
        SWEEP.query(query)
    )
    assert (pattern.ratio, pattern.rest_ratio) == pytest.approx((math.exp(0.3), 1), rel=0.01)


def test_two_causes_are_both_found():
    slowed = SWEEP.eval("dtype == 'f8' or M == 128")
    assert [pattern.where for pattern in found(slowed)] == [{"dtype": "f8"}, {"M": "128"}]


def test_where_everything_regressed_the_worst_part_is_named():
    assert found(1 + (SWEEP.dtype == "f8"))[0].where == {"dtype": "f8"}
    worst = found(1 + SWEEP.eval("dtype == 'f8' and M >= 1024"))
    assert [one.where for one in worst] == [{"dtype": "f8"}, {"dtype": "f8", "M": ">=1024"}]
    assert found(np.ones(len(SWEEP))) == []


@pytest.mark.parametrize("share", [0.03, 0.2, 0.7])
def test_scattered_regressions_give_no_pattern(share):
    random = np.random.default_rng(1)
    sizes = random.exponential(1, (200, len(SWEEP))) * (random.random((200, len(SWEEP))) < share)
    assert np.mean([bool(found(one, seed)) for seed, one in enumerate(sizes)]) <= 0.05


def test_the_count_test_is_a_close_bound_on_fishers():
    tests = _Tests(np.zeros(200), np.arange(200) < 40, None)
    inside, hits = np.array([10, 30, 60, 100]), np.array([10, 15, 25, 35])
    exact = -stats.hypergeom.logsf(hits - 1, 200, 40, inside)
    assert (tests.fisher(inside, hits) <= exact + 1e-9).all()
    assert tests.fisher(inside, hits) == pytest.approx(exact, rel=0.01)


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_the_pattern_is_right_under_the_headline(format):
    base = SWEEP.assign(kernel="gemm", ns=SWEEP.M * 10.0)
    result = compare(base, base.assign(ns=base.ns * np.where(base.dtype == "f8", 1.3, 1.001)))
    report = " ".join(render(result, format).replace("`", "").split())
    sentence = "All 48 regressions have dtype=f8: +30.0%, against +0.1% for the rest."
    assert report.index(sentence) < report.index("48 kernels regressed")
    assert result.to_frame().M.max() == 2**14


def test_recommendations_that_did_not_pay_off_have_patterns_too():
    optimized = np.where(SWEEP.layout == "nt", 1100, 500)
    result = compare(SWEEP.assign(kernel="gemm", baseline_ns=1000, optimized_ns=optimized))
    assert [(p.subject, p.where) for p in result.patterns] == [("payoff", {"layout": "nt"})]
