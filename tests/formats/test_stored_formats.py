"""A run that release 0.1.0 stored is compared like with like, whatever a reader gives now."""

import shutil

import pytest
from support import ROOT

from benchcompare import BenchcompareError, compare, record, trends

STORES = ROOT / "fixtures" / "store-v1-formats"
NAMES = sorted(path.name for path in STORES.iterdir())


def input_of(name):
    return next((STORES / name).glob("input.*"))


@pytest.mark.parametrize("name", NAMES)
def test_a_file_equals_what_was_stored_of_it(name):
    """In each of these files the median, or the capped mean, is far from the mean."""
    result = compare(STORES / name / "store", input_of(name))
    assert [row.ratio for row in result.kernels] == pytest.approx([1] * len(result.kernels))


@pytest.mark.parametrize("name", NAMES)
def test_the_series_goes_on(name):
    shutil.copytree(STORES / name / "store", "store")
    record(input_of(name), "store", commit="bbbb", branch="main", time="2030-01-01")
    result = trends("store").to_dict()
    assert (result["runs"], result["absent"]) == (2, [])
    assert all(len(suite["runs"]) == 2 for suite in result["suites"])
    assert result["kernels"] == len(compare("store@aaaa", "store@bbbb").kernels)


def test_a_stored_mean_is_not_compared_with_a_median_on_request():
    with pytest.raises(BenchcompareError, match="mean"):
        compare(
            STORES / "pytest-benchmark" / "store", input_of("pytest-benchmark"), metric="median"
        )
