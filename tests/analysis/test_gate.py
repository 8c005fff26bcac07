import pytest
from support import compared, noisy, notes, refused, rows, rules, run, suite, write

from benchcompare import BenchcompareError, compare


def test_rules_can_be_added_and_taken_away():
    base, head = {"a": 100, "b": (100, 100), "c": 1}, {"a": (100, 120), "b": (100, 100)}
    assert rules(compared(base, head)) == ["regressed", "missing"]
    assert rules(
        compared(base, head, allow="regressed,missing", fail_on=["backfired", "no_gain"])
    ) == ["backfired", "no_gain"]
    assert compared(base, head, allow="all").gate.passed


def test_missing_kernels_can_be_allowed_and_an_idle_exemption_is_noted():
    result = compared({"a": 1, "old_1": 1}, {"a": 1}, allow_missing=["old_*", "typo"])
    assert result.gate.passed and "typo" in notes(result)["unused_exemption"].message


def test_a_rename_is_suggested_and_then_compared():
    base, head = {"a": 1, "gemm_f16": 100}, {"a": 1, "gemm_fp16": 150}
    assert "--rename gemm_f16=gemm_fp16" in notes(compared(base, head))["likely_rename"].message
    assert rows(compared(base, head, rename=["gemm_f16=gemm_fp16"]))["gemm_fp16"].ratio == 1.5


def test_min_geomean_fails_when_there_is_none():
    assert rules(compare(suite("h", {"a": 100}), min_geomean=1.2)) == ["min_geomean"]
    assert compare(suite("h", {"a": (120, 100)}), min_geomean=1.2).gate.passed


def test_speedup_drop_ignores_the_machine_and_counts_a_dropped_recommendation():
    base = {"moved": (200, 100), "worn": (200, 100), "dropped": (200, 100), "slight": (200, 100)}
    head = {"moved": (400, 200), "worn": (200, 115), "dropped": 200, "slight": (200, 110)}
    result = compared(base, head, allow="all", max_speedup_drop="10%")
    assert [row.kernel for row in result.kernels if row.fails] == ["dropped", "worn"]


def test_speedup_drop_must_exceed_noise():
    base, head = ([{"k": (200, t)} for t in times] for times in ((80, 100, 125), (140, 90, 115)))
    assert compared(base, head, max_speedup_drop=10).gate.passed


def test_max_total_catches_many_small_losses():
    base, head = {"a": 1000, "b": 1000}, {"a": 1040, "b": 1040, "new": 9999}
    assert rules(compared(base, head, max_total="3%")) == ["max_total"]
    assert compared(base, head, max_total="4%").gate.passed


def test_kernel_rules_in_a_configuration_file():
    write(
        "benchcompare.toml",
        """
        threshold = "3%"
        kernels = [
          { match = "tiny_*", floor = "2us" },
          { match = "hopeless", mute = true },
          { match = "suite/loose", threshold = "30%" },
          { match = "optional", allow-missing = true },
        ]
        """,
    )
    base = {"tiny_copy": 3000, "hopeless": 100, "loose": 100, "optional": 1, "plain": 100}
    head = {"tiny_copy": 4500, "hopeless": 300, "loose": 120, "plain": 104}
    result = compared(
        noisy(base, 4, 1, 0.001), noisy(head, 4, 2, 0.001), config="benchcompare.toml"
    )
    assert [row.kernel for row in result.kernels if row.fails] == ["plain"]
    assert rows(result)["hopeless"].verdict == "regressed" and rows(result)["hopeless"].muted
    assert run("base", "head").returncode == 1
    assert run("base", "head", "--threshold", "5").returncode == 0


def test_pyproject_is_found_from_a_subfolder(monkeypatch):
    write("pyproject.toml", '[tool.benchcompare]\nallow = ["regressed"]')
    suite("sub/a.json", {"k": 1}), suite("sub/b.json", {"k": 2})
    monkeypatch.chdir("sub")
    assert run("a.json", "b.json").returncode == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("treshold = 5", "did you mean 'threshold'"),
        ('[[kernels]]\nmatch = "a"\nmuted = true', "unknown key 'muted'"),
        ("threshold = 0.05", "ambiguous"),
        ('fail-on = "slower"', "unknown rule"),
        ("floor = 2", "floor"),
        ("threshold = ", "TOML"),
    ],
)
def test_a_bad_configuration_is_refused(text, message):
    write("benchcompare.toml", text)
    refused(run(suite("a.json", {"k": 1})), "benchcompare.toml", message)


def test_a_part_can_be_chosen():
    suite("all/1.json", {"gemm": 1, "conv": 2}, "one"), suite("all/2.json", {"gemm": 3}, "two")
    assert [row.head for row in compare("all", suite="one", filter="^ge").kernels] == [1]
    with pytest.raises(BenchcompareError, match="matches no kernel"):
        compare("all", filter="nothing")
    with pytest.raises(BenchcompareError, match="the suites are one, two"):
        compare("all", suite="three")
