import math

import numpy as np
import pytest
from support import EXAMPLE, compared, frame, noisy, notes, rows, rules, side, suite, write

from benchcompare import compare

STEADY = {f"k{index}": 1000.0 * (index + 1) for index in range(10)}


def test_the_example_has_a_regression_a_backfire_and_a_no_gain():
    found = rows(compare(EXAMPLE / "base", EXAMPLE / "head"))
    assert found["flash_attention_fwd"].verdict == "regressed"
    assert found["rope_bf16"].payoff == "backfired"
    assert found["reduce_sum_rows"].payoff == "no_gain"


def test_one_run_is_decided_by_the_threshold_and_called_unconfirmed():
    result = compared(
        {"slow": 100, "edge": 100, "fast": 100}, {"slow": 106, "edge": 105, "fast": 50}
    )
    found = rows(result)
    assert [found[k].verdict for k in ("slow", "edge", "fast")] == [
        "regressed",
        "unchanged",
        "improved",
    ]
    slow = found["slow"]
    assert (slow.evidence, slow.p_value, slow.ratio_low, slow.ratio) == ("single", None, None, 1.06)
    assert rules(result) == ["regressed"] and "unconfirmed" in notes(result)
    assert result.rerun.kernels == ["slow"] and result.rerun.filter == "^(slow)$"


def test_runs_give_an_interval_and_a_p_value():
    row = rows(compared(noisy(STEADY, 5, 1), noisy(STEADY | {"k0": 1200}, 5, 2)))["k0"]
    assert (row.verdict, row.evidence, row.base_runs) == ("regressed", "runs", 5)
    assert row.ratio_low < 1.2 < row.ratio_high and row.p_value < 1e-6


def test_one_run_against_several_takes_noise_from_the_several():
    row = rows(compared(noisy(STEADY, 6, 1), STEADY | {"k0": 1200}))["k0"]
    assert (row.verdict, row.evidence) == ("regressed", "runs")


@pytest.mark.parametrize("runs", [1, 2, 3, 5])
@pytest.mark.parametrize("times", [STEADY, {"k0": 1000.0}])
def test_a_blatant_slowdown_is_never_lost_by_adding_runs(runs, times):
    result = compared(noisy(times, runs, 1, 0.03), noisy(times | {"k0": 1400}, runs, 2, 0.03))
    assert rows(result)["k0"].fails and not result.gate.passed


def test_a_slowdown_of_every_kernel_is_a_regression():
    slower = {kernel: time * 1.1 for kernel, time in STEADY.items()}
    assert compared(noisy(STEADY, 4, 1), noisy(slower, 4, 2)).summary.verdicts == {"regressed": 10}


def test_one_spike_among_runs_is_not_a_regression():
    head = noisy(STEADY, 5, 2)
    head[2]["k3"] *= 1.6
    assert compared(noisy(STEADY, 5, 1), head).summary.verdicts == {"unchanged": 10}


def test_a_kernel_that_is_often_far_slower_is_not_called_unchanged():
    head = noisy(STEADY, 5, 2)
    for run in head[:2]:
        run["k3"] *= 1.6
    assert rows(compared(noisy(STEADY, 5, 1), head))["k3"].verdict == "inconclusive"


def test_an_undecided_kernel_names_the_next_step():
    base, head = ([{"k": time} for time in times] for times in ((100, 130, 80), (125, 95, 140)))
    result = compared(base, head)
    row = result.kernels[0]
    assert row.verdict == "inconclusive" and f"{row.more_runs} more runs" in row.reason
    assert result.gate.passed
    assert rules(compared(base, head, fail_on="inconclusive")) == ["inconclusive"]


def test_noisy_but_slower_in_every_run_is_suspect():
    result = compared([{"k": 100}, {"k": 130}], [{"k": 160}, {"k": 260}])
    assert (result.kernels[0].verdict, rules(result)) == ("inconclusive", ["suspect"])


def test_a_second_slow_head_run_does_not_turn_the_gate_green():
    assert rules(compared({"k": 100}, [{"k": 136}, {"k": 146}])) == ["suspect"]


def test_unequal_counts_and_constant_runs_are_an_ordinary_test():
    row = compared([{"k": 10000}] * 10, [{"k": 10001}] * 9).kernels[0]
    assert (row.verdict, row.base_runs, row.head_runs, row.head) == ("unchanged", 10, 9, 10001)
    assert 0 < row.p_value <= 1


def test_missing_and_added_kernels_stay_out_of_the_geomean():
    result = compared({"a": 100, "gone": 5}, {"a": 102, "new": 9000})
    assert result.summary.verdicts == {"added": 1, "missing": 1, "unchanged": 1}
    assert result.summary.ratio_geomean == pytest.approx(1.02)
    assert "--allow-missing" in result.gate.reasons[0].message


def test_a_whole_suite_can_be_missing():
    suite("base/1.json", {"a": 1}, "one"), suite("base/2.json", {"a": 2}, "two")
    result = compare("base", suite("head.json", {"a": 1}, "one"))
    assert [(row.suite, row.verdict) for row in result.kernels] == [
        ("one", "unchanged"),
        ("two", "missing"),
    ]
    assert result.base.runs == 1


@pytest.mark.parametrize("bad", [0, -1, None, math.nan, math.inf])
def test_a_bad_time_is_a_failure_and_never_a_speedup(bad):
    result = compared({"a": (200, 100), "b": 100}, {"a": (200, bad), "b": 101})
    row = rows(result)["a"]
    assert (row.verdict, row.payoff, row.speedup, row.ratio) == ("failed", None, None, None)
    assert row.reason and rules(result) == ["failed"] and rows(result)["b"].verdict == "unchanged"


def test_a_failure_in_base_does_not_gate_and_its_fix_is_added():
    result = compared({"fixed": 0, "broken": 0, "ok": 5}, {"fixed": 7, "broken": 0, "ok": 5})
    assert [row.verdict for row in result.kernels] == ["failed", "added", "unchanged"]
    assert result.gate.passed


def test_absence_from_a_whole_run_is_a_crash_but_a_small_file_is_a_rerun():
    head = noisy(STEADY, 3, 2)
    del head[1]["k4"]
    assert rows(compared(noisy(STEADY, 3, 1), head))["k4"].verdict == "failed"
    result = compared(noisy(STEADY, 3, 1), [*noisy(STEADY, 2, 2), {"k4": 5001}])
    assert result.gate.passed and rows(result)["k4"].head_runs == 3


def test_a_near_zero_time_cannot_carry_the_geomean_gate():
    result = compare(suite("h.json", {"a": (1e6, 1), "b": (110, 100)}), min_geomean=1.2)
    assert rows(result)["a"].payoff == "implausible"
    assert result.summary.speedup_weighted == pytest.approx(1.1)
    assert rules(result) == ["implausible", "min_geomean"]


def test_payoffs_and_their_totals():
    times = {"won": (1000, 500), "flat": (400, 400), "lost": (100, 150), "untouched": 9000}
    result = compare(suite("h.json", times))
    payoffs = {name: row.payoff for name, row in rows(result).items()}
    assert payoffs == {
        "won": "paid_off",
        "flat": "no_gain",
        "lost": "backfired",
        "untouched": "not_recommended",
    }
    summary = result.summary
    assert summary.speedup_geomean == pytest.approx((2 * 1 / 1.5) ** (1 / 3))
    assert summary.speedup_weighted == pytest.approx((2**1000 / 1.5**100) ** (1 / 1500))
    assert (summary.time_saved, summary.time_lost) == (500, 50)
    assert result.gate.passed and all(row.verdict is row.base is None for row in result.kernels)


def test_payoffs_are_paired_so_a_slow_run_cancels():
    runs = [
        {"k": (1000 * speed, 900 * speed + index)} for index, speed in enumerate((1, 1.5, 0.8, 1.2))
    ]
    assert compare(side("head", *runs)).kernels[0].payoff == "paid_off"


def test_the_baseline_tells_the_machine_from_the_optimization():
    result = compared({"a": (1000, 500), "b": (1000, 500)}, {"a": (1300, 650), "b": (1000, 990)})
    found = rows(result)
    assert "machine or toolchain" in found["a"].reason and not found["a"].lost_payoff
    assert "lost gain" in found["b"].reason and found["b"].lost_payoff


def test_baselines_are_compared_when_only_one_side_is_optimized():
    base = write(
        "b.json",
        {
            "suite": "suite",
            "mode": "analysis_only",
            "results": [{"kernel": "a", "baseline_ns": 1000}],
        },
    )
    result = compare(base, suite("h.json", {"a": (1200, 600)}))
    assert result.kernels[0].ratio == 1.2 and "baselines_compared" in notes(result)


def test_another_gpu_is_compared_and_stated_at_the_top():
    result = compare(suite("a", {"k": 1}, device="MI300X"), suite("b", {"k": 1}, device="MI250"))
    assert result.notes[0].prominent and "MI250" in result.notes[0].message


def random_sides(seed):
    random = np.random.default_rng(seed)
    kernels, (base_runs, head_runs) = 30, random.integers(1, 8, 2)
    level, noise = random.uniform(8, 15, kernels), random.lognormal(-4.5, 1, kernels)
    shift = random.choice([0, 0, 0.1, -0.2, 0.04], kernels)
    return (
        np.exp(level + offset + noise * random.standard_t(3, (runs, kernels)))
        for offset, runs in ((0, base_runs), (shift, head_runs))
    )


@pytest.mark.parametrize("seed", range(12))
class TestProperties:
    def test_swapping_sides_inverts_the_ratio(self, seed):
        base, head = map(frame, random_sides(seed))
        mirror = {"regressed": "improved", "improved": "regressed"}
        for one, other in zip(
            compare(base, head).kernels, compare(head, base).kernels, strict=True
        ):
            assert one.ratio * other.ratio == pytest.approx(1)
            assert other.verdict == mirror.get(one.verdict, one.verdict)

    def test_order_and_units_change_nothing(self, seed):
        base, head = random_sides(seed)
        shuffled = (
            frame(head[::-1] / 1000).sample(frac=1, random_state=seed).rename(columns={"ns": "us"})
        )
        expected, found = compare(frame(base), frame(head)), compare(frame(base), shuffled)
        for one, other in zip(expected.kernels, found.kernels, strict=True):
            assert one.verdict == other.verdict
            assert (one.ratio, one.ratio_high) == pytest.approx((other.ratio, other.ratio_high))

    def test_a_side_against_itself_has_no_regression(self, seed):
        base, _ = random_sides(seed)
        result = compare(frame(base), frame(base))
        assert result.gate.passed and "identical_sides" in notes(result)
        assert {row.ratio for row in result.kernels} == {1}
