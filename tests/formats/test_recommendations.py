"""A recommendation's kind and predicted gain. The reports follow perfxpert's schema."""

from pathlib import Path

import pytest
from support import notes, refused, rows, run, write

from benchcompare import compare

REPORT = {
    "schema_version": "0.3.3",
    "hotspots": [{"name": "gemm"}],
    "recommendations": [
        {"priority": "LOW", "category": "Launch Overhead"},
        {"priority": "HIGH", "category": "Occupancy", "predicted_impact_range": [1.15, 1.45]},
    ],
}


def results(**fields):
    row = {"kernel": "gemm", "baseline_ns": 100, "optimized_ns": 99} | fields
    return write("out/results.json", {"suite": "s", "results": [row]})


def advice(result):
    row = rows(result)["gemm"]
    return (row.attributes or {}).get("category"), row.predicted_speedup and [
        *row.predicted_speedup
    ]


def test_from_the_row():
    found = compare(results(category="unroll", predicted_speedup=[1.2, 1.5]))
    assert advice(found) == ("unroll", [1.2, 1.5])
    table = "kernel,baseline_ns,optimized_ns,Category,predicted_speedup\ngemm,2,1,tile,1.3x\n"
    assert advice(compare(write("f.csv", table))) == ("tile", [1.3, 1.3])
    refused(run(results(predicted_speedup="a lot")), "results[0]", "not a speedup")


@pytest.mark.parametrize("start", ["", "suite/", "/home/ci/suite/"])
def test_from_the_report_that_the_row_names_wherever_it_ran(start):
    write("out/gemm/.perfxpert/analysis.json", REPORT)
    result = compare(results(report_path=f"{start}gemm/.perfxpert/analysis.json"))
    assert advice(result) == ("Occupancy", [1.15, 1.45])


@pytest.mark.parametrize(
    "stated", ["../secret.json", "{here}/secret.json", "link.json", "up/secret.json", "a\0"]
)
def test_a_path_is_followed_only_inside_the_results_own_folder(stated):
    secret = write("secret.json", REPORT).absolute()
    path = results(report_path=stated.format(here=Path.cwd()))
    Path("out/link.json").symlink_to(secret)
    Path("out/up").symlink_to(secret.parent)
    result = compare(path)
    assert advice(result) == (None, None) and "unread_report" in notes(result)


def test_from_context():
    result = compare(results(), context=write("elsewhere/analysis.json", REPORT))
    assert advice(result) == ("Occupancy", [1.15, 1.45])


def test_a_report_among_the_results_is_not_one_of_them():
    results(report_path="reports/gemm.json"), write("out/reports/gemm.json", REPORT)
    assert advice(compare("out"))[0] == "Occupancy"


def test_failed_analyses_are_mentioned_at_the_top():
    result = compare(results(analysis_succeeded=False))
    assert notes(result)["analysis_failed"].prominent and rows(result)["gemm"].head == 99
