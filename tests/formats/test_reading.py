import gzip
import json
import resource

import pandas as pd
import pytest
from support import notes, refused, results, rows, run, suite, write

from benchcompare import BenchcompareError, compare

TIMES = {"gemm": (2000, 1250.5), "relu": 300}
CSV = "kernel,baseline_ns,optimized_ns,perfxpert_recommended\ngemm,2000,1250.5,True\nrelu,300,300,False\n"
ONE_SUITE = {"suite": "s", "version": "0.2.0", "results": results(TIMES)}

SAME_RUN = {
    "published": {"suites": {"s": ONE_SUITE}},
    "one suite": ONE_SUITE,
    "nightly": {"suite": "s", "geomean": 1.6, "per_kernel": results(TIMES)},
    "array": results(TIMES),
    "JSON Lines": "\n".join(map(json.dumps, results(TIMES))),
    "numbers as strings": json.dumps(ONE_SUITE).replace("2000", '"2000"'),
    "gzip": gzip.compress(json.dumps(ONE_SUITE).encode()),
    "JSON in UTF-16": json.dumps(ONE_SUITE).encode("utf-16"),
    "CSV": CSV,
    "yes and 0": CSV.replace("True", "yes").replace("False", "0"),
    "BOM and CRLF": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "CSV in UTF-16": CSV.encode("utf-16"),
    "decimal commas": CSV.replace(",", ";").replace(".", ","),
    "tabs": CSV.replace(",", "\t"),
    "thousands": CSV.replace("1250.5", '"1,250.5"'),
    "header case": CSV.replace("kernel,baseline_ns", " Kernel , Baseline NS"),
    "title and blank rows": "Nightly results,,,\n\n" + CSV.replace("\nrelu", "\n,,,\n\nrelu"),
}


@pytest.mark.parametrize("form", SAME_RUN)
def test_every_form_of_a_run_reads_the_same(form):
    found = compare(write("no_extension", SAME_RUN[form])).kernels
    assert [(r.kernel, r.head, r.baseline, r.payoff) for r in found] == [
        ("gemm", 1250.5, 2000, "paid_off"),
        ("relu", 300, None, "not_recommended"),
    ]


def test_an_analysis_failure_leaves_the_time_valid():
    entries = [
        {"kernel": "a", "baseline_ns": 5, "analysis_succeeded": False},
        {"kernel": "b", "baseline_ns": 0, "error": "rocprof crashed"},
    ]
    found = rows(compare(write("f", {"suite": "s", "mode": "analysis_only", "results": entries})))
    assert (found["a"].head, found["b"].verdict, found["b"].reason) == (
        5,
        "failed",
        "rocprof crashed",
    )


def test_names_stay_as_written_under_the_c_locale():
    write("f.csv", "kernel,ns\nNA,1\nnull,2\n007,3\n7,4\nカーネル,5\n")
    done = run(
        "f.csv",
        "--format",
        "json",
        env={"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"},
    )
    assert [row["kernel"] for row in json.loads(done.stdout)["kernels"]] == [
        "007",
        "7",
        "NA",
        "null",
        "カーネル",
    ]


def test_repeated_rows_and_lists_are_samples_of_one_run():
    base = write("a.csv", "kernel,ns\nk,99\nk,100\nk,101\n")
    row = compare(
        base, write("b.json", [{"kernel": "k", "ns": [119, 120, 500, 121, 118]}])
    ).kernels[0]
    assert (row.base, row.head, row.base_runs, row.evidence) == (100, 120, 1, "samples")


def test_a_copied_file_counts_once():
    suite("head/a.json", TIMES), suite("head/b.json", TIMES)
    result = compare("head")
    assert result.head.runs == 1 and "duplicate_file" in notes(result)


def test_a_file_without_a_suite_matches_by_name_unless_that_is_ambiguous():
    (
        suite("base/1.json", {"a": 100, "both": 1}, "one"),
        suite("base/2.json", {"b": 100, "both": 1}, "two"),
    )
    assert rows(compare("base", write("h.csv", "kernel,ns\na,100\nb,150")))["b"].suite == "two"
    with pytest.raises(BenchcompareError, match="both is in both one and two"):
        compare("base", write("h.csv", "kernel,ns\nboth,1"))


def test_data_frames_in_and_out():
    base = pd.DataFrame({"kernel": ["a", "b"], "ns": [100, 100]})
    table = compare(base, base.assign(ns=[150, None])).to_frame()
    assert table["verdict"].tolist() == ["regressed", "failed"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", ["empty"]),
        (json.dumps(ONE_SUITE)[:-20], ["truncated", "line 1"]),
        (gzip.compress(CSV.encode())[:-9], ["gzip"]),
        (CSV + "conv,5", ["line 4", "truncated"]),
        ("kernel,ns\na,1\nb,fast\n", ["line 3", "'fast'"]),
        ("kernel;ns\na;1.234\n", ["line 2", "decimal"]),
        (CSV.replace("True", "maybe"), ["line 2", "'maybe'"]),
        ("kernel,ns\n", ["no results"]),
        ({"suite": "s", "results": []}, ["no results"]),
        ({"suite": "s", "results": [{"baseline_ns": 1}]}, ["kernel", "results[0]"]),
        ([{"kernel": "k", "ns": 1, f"key{i}": 1} for i in range(2000)], ["limit of 1,000"]),
        ({"hello": 1}, ["known format"]),
        (b"kernel,ns\ncaf\xe9,1\n", ["line 2", "UTF-8"]),
        ("[" * 100_000, ["nested"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_bad_input_names_the_file_the_place_and_the_cause(content, words):
    refused(run(write("bad.json", content)), "bad.json", *words)


def test_input_past_the_limits_is_refused_in_little_memory():
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (600 << 20, 600 << 20))

    with write("huge.json", "").open("wb") as sparse:
        sparse.truncate(2 << 30)
    write("bomb.gz", gzip.compress(b" " * (1 << 24)) * 70)
    for name in ("huge.json", "bomb.gz"):
        refused(run(name, preexec_fn=cap), name, "limit of 1 GiB")
