"""github-action-benchmark's custom JSON and its history. All inputs are synthetic."""

import json
from pathlib import Path

import pytest
from producer_files import error, pair, times
from support import write

from benchcompare import BenchcompareError, compare, record, trends


def bench(value, unit, name="x"):
    return {"name": name, "unit": unit, "value": value, "range": "5%"}


def data_js(tool, *runs):
    entries = [
        {
            "commit": {"id": f"{day:07}", "author": {"name": "Some Author"}},
            "date": 1_750_000_000_000 + day * 86_400_000,
            "tool": tool,
            "benches": benches,
        }
        for day, benches in enumerate(runs)
    ]
    return "window.BENCHMARK_DATA = " + json.dumps({"entries": {"Benchmark": entries[::-1]}}) + "\n"


def test_custom_json_asks_for_a_direction():
    assert pair([bench(100, "req/s")], [bench("70", "req/s")]).kernels[0].verdict == "regressed"
    assert pair([bench(2, "ms")], [bench(2000, "us")]).kernels[0].ratio == 1
    error([bench(1, "points")], "--better")
    error([bench(1, "MB")], "--better")
    assert pair([bench(2, "GB")], [bench(1000, "MB")], better="higher").kernels[0].ratio == 0.5
    with pytest.raises(BenchcompareError, match="cannot be compared"):
        pair([bench(1, "ms")], [bench(1, "req/s")])


def test_entries_of_one_name_stay_apart_and_a_rate_keeps_its_direction():
    base = [bench(100, "ops/ms"), bench(500, "MB"), bench(0, "allocs/op", "y")]
    head = [bench(60, "ops/ms"), bench(750, "MB"), bench(40, "allocs/op", "y")]
    assert [row.verdict for row in pair(base, head, better="lower").kernels] == ["regressed"] * 3


@pytest.mark.parametrize(
    ("tool", "standing"), [("customBiggerIsBetter", 1), ("customSmallerIsBetter", 0)]
)
def test_the_history_is_in_time_order_and_its_tool_gives_the_direction(tool, standing):
    runs = [[bench((100 if day < 12 else 60) + day % 3 / 10, "points")] for day in range(24)]
    result = trends(write("data.js", data_js(tool, *runs))).to_dict()
    assert len(result["standing"]) == standing


def test_a_pytest_history_goes_on_in_pytests_own_files():
    runs = [[bench(1000 + day, "iter/sec", "a.py::t")] for day in range(3)]
    recorded = record(write("data.js", data_js("pytest", *runs)), "store")
    assert len(recorded.added) == 3
    assert not any(b"Some Author" in path.read_bytes() for path in Path("store").iterdir())
    stats = {"mean": 2 / 1002, "median": 1e-4}
    head = write("head.json", {"benchmarks": [{"fullname": "a.py::t", "stats": stats}]})
    assert compare("store", head).kernels[0].ratio == pytest.approx(2)


def test_what_the_action_kept_twice_or_took_for_a_time():
    go = [
        bench(5, "ns/op\t 8 B/op", "B"),
        bench(5, "ns/op", "B - ns/op"),
        bench(8, "B/op", "B - B/op"),
    ]
    assert times(data_js("go", go)) == {"B": 5, "B - B/op": 8}
    statistics = {"a_mean": 9, "a_median": 7, "a_stddev": 1, "a_cv": 0.1, "row_mean": 3}
    google = [bench(value, "ns/iter", name) for name, value in statistics.items()]
    assert times(data_js("googlecpp", google)) == {"a": 7, "row_mean": 3}
