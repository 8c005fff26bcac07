"""Only measurements of the same thing are repeats."""

import json
from pathlib import Path

import pytest
from support import compared, noisy, notes, refused, rows, rules, run, suite, write

from benchcompare import BenchcompareError, compare, record, trends

TIMES = {"gemm": 123456.7, "conv": 234567.8, "relu": 34567.9}


def table(name, *lines, header="kernel,M,tile,ns"):
    return write(name, "\n".join([header, *lines]))


def verdicts(result):
    return {row.kernel: row.verdict for row in result.kernels}


def test_each_machine_is_compared_with_itself_and_one_that_head_lacks_is_missing():
    suite("base/a.json", {"k": 100}, device="A"), suite("base/b.json", {"k": 900}, device="B")
    suite("head/a.json", {"k": 200}, device="A")
    assert [(r.machine, r.verdict) for r in compare("base", "head").kernels] == [
        ("A", "regressed"),
        ("B", "missing"),
    ]
    assert [r.machine for r in compare("base", "head", machine="a").kernels] == ["a"]


def test_a_kernel_rule_applies_on_every_machine_unless_it_names_one():
    for device in ("AMD MI250", "AMD MI250X"):
        suite(f"base/{device}.json", {"k": 100}, device=device)
        suite(f"head/{device}.json", {"k": 200}, device=device)
    assert compare("base", "head", kernels=[{"match": "k", "mute": True}]).gate.passed
    result = compare("base", "head", kernels=[{"match": "k", "mute": True, "machine": "mi250"}])
    assert [row.machine for row in result.kernels if row.fails] == ["AMD MI250X"]


def test_a_fast_machine_cannot_hide_a_slow_one_from_a_limit():
    for device, time in (("A", 104), ("B", 80)):
        suite(f"base/{device}.json", {"k": 100}, device=device)
        suite(f"head/{device}.json", {"k": time}, device=device)
    assert rules(compare("base", "head", max_total="3%")) == ["max_total"]


def test_another_problem_is_another_kernel_and_another_tile_is_a_difference():
    base = table("base.csv", "gemm,64,32,100", "gemm,128,32,400", "conv,8,32,100")
    head = table("head.csv", "gemm,64,32,100", "gemm,128,64,800", "conv,4,32,50")
    result = compare(base, head)
    assert verdicts(result) == {
        "gemm M=64": "unchanged",
        "gemm M=128": "regressed",
        "conv M=8": "missing",
        "conv M=4": "added",
    }
    assert rows(result)["gemm M=128"].differences == {"tile": ("32", "64")}
    assert result.rerun.kernels[-1] == "gemm"


def test_a_parameter_matches_in_any_letter_case_and_order():
    base = table("base.csv", "g,1,100", "g,2,900", header="kernel,M,ns")
    head = table("head.csv", "2,g,901", "1,g,300", header="m,Kernel,ns")
    assert list(verdicts(compare(base, head)).values()) == ["regressed", "unchanged"]


def test_another_tuning_parameter_and_a_machine_without_a_base_are_stated_at_the_top():
    result = compare(table("base.csv", "g,1,32,100"), table("head.csv", "g,1,64,101"))
    assert "from 32 to 64" in notes(result)["parameters_differ"].message
    suite("head/a.json", {"k": 1}, device="A"), suite("head/b.json", {"k": 9}, device="B")
    assert notes(compare(suite("a.json", {"k": 1.01}, device="A"), "head"))["no_base"].prominent


def test_a_rule_for_a_name_covers_all_its_parameters():
    base, head = (table(f"{t}.csv", f"gemm,64,1,{t}", f"gemm,128,1,{t}") for t in (100, 200))
    assert compare(base, head, kernels=[{"match": "gemm", "mute": True}]).gate.passed
    assert not compare(base, head, kernels=[{"match": "gemm M=64", "mute": True}]).gate.passed


def test_a_head_of_several_commits_is_an_error():
    header = "kernel,run,commit,ns"
    head = table("head.csv", "k,1,aaaa,100", "k,2,bbbb,1000", header=header)
    refused(run(table("base.csv", "k,1,0000,100", header=header), head), "aaaa", "bbbb", "commits")


def test_a_run_saved_again_in_another_layout_counts_once():
    first = suite("runs/a.json", TIMES)
    write("runs/b.json", json.dumps(json.loads(first.read_text()), indent=2))
    suite("runs/c.json", TIMES | {"relu": 34568})
    assert compare("runs").head.runs == 2


def test_the_same_bytes_are_one_run_but_stay_in_the_store_for_each_commit():
    path = suite("run.json", TIMES)
    for day, commit in enumerate(["aaaa", "aaaa", "bbbb"], 1):
        record(path, "store", commit=commit, time=f"2026-01-0{day}")
    head = suite("head.json", noisy(TIMES, 1, 0)[0])
    assert compare("store", head, last=2).base.runs == compare("store@aaaa", head).base.runs == 1
    assert trends("store").runs == 2


def test_files_with_different_kernels_are_parts_of_one_run():
    for index, times in enumerate(noisy(TIMES, 2, 0)):
        for kernel, time in times.items():
            suite(f"head/{kernel}-{index}.json", {kernel: time})
    result = compare(suite("base.json", TIMES), "head")
    assert result.head.runs == 2 and set(verdicts(result).values()) == {"unchanged"}


def test_a_suite_matches_with_or_without_its_level():
    result = compare(suite("b.json", {"k": 1}, "kb"), suite("h.json", {"k": 2}, "kb:level1"))
    assert verdicts(result) == {"k": "regressed"}


def test_runs_that_share_few_kernels_are_refused_at_once():
    lines = [f"same,{n},1" for n in range(3000)] + [f"k{n},{n},1" for n in range(3000)]
    with pytest.raises(BenchcompareError, match="share so few kernels"):
        compare(table("ragged.csv", *lines, header="kernel,run,ns"))


class TestNothingIsDroppedInSilence:
    def test_runs_that_died_partway(self):
        times = {f"k{n:02}": 1000 + n for n in range(20)}
        head = noisy(times, 3, 1)
        head[1:] = [dict(list(one.items())[:8]) for one in head[1:]]
        assert notes(compared(noisy(times, 3, 0), head))["partial_run"].prominent

    def test_a_rerun_of_both_sides_is_not_taken_for_a_crash(self):
        base, head = (
            [*noisy(TIMES, 1, n), *noisy({"relu": TIMES["relu"]}, 2, n + 2)] for n in (0, 1)
        )
        result = compared(base, head)
        assert result.gate.passed and "partial_run" not in notes(result)

    def test_a_file_named_like_the_runs_beside_it(self):
        (
            table("runs/run1.txt", "k,1", header="kernel,ns"),
            write("runs/run2.txt", "Segmentation fault"),
        )
        refused(run("runs"), "run2.txt", "crash")

    def test_a_kernel_that_fails_in_an_audit_or_is_new(self):
        assert rules(compare(suite("h.json", {"a": 1, "b": None}))) == ["failed"]
        assert rules(compared({"a": 1}, {"a": 1, "new": None})) == ["failed"]

    def test_a_head_that_copies_one_base_run(self):
        compared(noisy(TIMES, 3, 0), TIMES)
        assert notes(compare("base", "base/1.json"))["head_copies_base"].prominent

    def test_the_configuration_file_is_named(self):
        write("benchcompare.toml", 'allow = ["all"]')
        Path("sub").mkdir()
        done = run(
            suite("a.json", {"k": 1}).absolute(), suite("b.json", {"k": 9}).absolute(), cwd="sub"
        )
        assert done.returncode == 0 and "../benchcompare.toml" in done.stdout

    def test_one_run_that_looks_like_noise_says_so(self):
        base = {f"k{n}": 100 for n in range(10)}
        head = base | {"k0": 110, "k1": 112, "k2": 90, "k3": 88}
        assert notes(compared(base, head))["looks_like_noise"].prominent
        assert "looks_like_noise" not in notes(compared(base, base | {"k0": 110, "k1": 112}))
