import json

import pytest
from support import compared, noisy, refused, rules, run, suite, write

from benchcompare import BenchcompareError, combine, compare
from benchcompare.render import render

TIMES = {"gemm": 1e6, "relu": 5e4, "scan": (4e5, 2e5)}
MACHINES = {"AMD Instinct MI250": 1.5, "AMD Instinct MI300X": 1.0}


@pytest.fixture
def legs():
    """Each machine's runs, and its own result. Only gemm on the MI250 is slower."""
    for at, (device, factor) in enumerate(MACHINES.items()):
        for side, times in (("base", TIMES), ("head", TIMES | {"gemm": 1e6 * factor})):
            for index, one in enumerate(noisy(times, 4, seed=[at, len(side), int(side == "head")])):
                suite(f"{side}/{at}/{index}.json", one, device=device)
        write(f"legs/{at}.json", render(compare(f"base/{at}", f"head/{at}"), "json"))
    return ["legs/0.json", "legs/1.json"]


def test_legs_give_the_same_answer_as_sides_that_hold_every_machine(legs):
    combined, direct = combine(legs), compare("base", "head")
    for result in (combined, direct):
        assert [(r.machine, r.kernel) for r in result.kernels if r.fails] == [
            ("AMD Instinct MI250", "gemm")
        ]
        assert [part.name for part in result.machines] == list(MACHINES)
    assert combined.gate.status == "fail" and combined.summary.verdicts == direct.summary.verdicts
    for figure in ("ratio_geomean", "total_ratio", "speedup_weighted", "time_saved"):
        assert getattr(combined.summary, figure) == pytest.approx(getattr(direct.summary, figure))


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_a_kernel_that_slowed_on_one_machine_stands_out(legs, format):
    done = run("combine", "legs", "--format", format)
    assert done.returncode == 1 and "only on AMD Instinct MI250" in done.stdout


def test_a_leg_that_left_no_result_fails_by_name(legs):
    steps = [{"name": "Build", "conclusion": "failure"}]
    jobs = [
        {"name": "measure (h100)", "conclusion": "failure", "steps": steps},
        {"name": "measure (mi250)", "conclusion": "cancelled"},
    ]
    options = ["--expect", "mi300x,mi250,h100", "--context", write("jobs.json", {"jobs": jobs})]
    done = run("combine", legs[1], "legs/h100.json", *options, "--format", "json")
    assert done.returncode == 1
    assert [reason["message"] for reason in json.loads(done.stdout)["gate"]["reasons"]] == [
        "There is no result from mi250: its job was cancelled.",
        "There is no result from h100: its job failed at 'Build'.",
    ]
    assert combine(legs[1], expect="mi300x").gate.passed


@pytest.mark.parametrize("format", ["text", "markdown", "html", "json", "csv", "junit"])
def test_no_leg_at_all_is_a_failed_gate(format):
    assert run("combine", "legs/*.json", "--expect", "h100", "--format", format).returncode == 1


def test_overlapping_and_invalid_results_are_refused(legs):
    refused(run("combine", legs[0], legs[0]), "overlap", "gemm")
    refused(run("combine", legs[0], "base/0/0.json"), "base/0/0.json", "not the result")
    refused(run("combine", "absent.json"), "absent.json")
    with pytest.raises(BenchcompareError, match="--machine"):
        combine([compared({"k": 1}, {"k": 1.01})] * 2)


def test_a_limit_that_one_leg_breaks_is_kept_with_its_machine():
    slow = compared({"k": 100}, {"k": 104}, max_total="3%", machine="a")
    result = combine([slow, compared({"k": 100}, {"k": 80}, max_total="3%", machine="b")])
    assert rules(result) == ["max_total"] and result.gate.reasons[0].message.startswith("On a:")


def test_one_legs_identical_sides_do_not_speak_for_the_others():
    same = suite("same.json", {"k": 1})
    result = combine(
        [compare(same, same, machine="a"), compared({"k": 1}, {"k": 1.01}, machine="b")]
    )
    report = render(result)
    assert "nothing new" not in report.splitlines()[0] and "On a: Base and head" in report
