import json

import numpy as np
import pytest
from support import HOSTILE_NAMES, frame, run, side

from benchcompare import record, trends
from benchcompare.render import render


def flat(runs=60, kernels=6, noise=0.005, seed=0):
    return np.random.default_rng(seed).lognormal(10, noise, (runs, kernels))


def steps(times):
    return [(p.kernel, p.run, p.verdict) for p in trends(frame(times)).change_points]


def test_several_steps_in_one_series():
    times = flat(200)
    times[20:, 0] *= 1.1
    times[100:104, 0] *= 1.3
    times[150:, 0] *= 0.8
    points = trends(frame(times)).change_points
    assert [(p.run, p.stands) for p in points] == [
        (20, False),
        (100, False),
        (104, True),
        (150, True),
    ]
    assert [p.ratio for p in points] == pytest.approx([1.1, 1.3, 1 / 1.3, 0.8], rel=0.01)


def test_spikes_and_small_steps_are_not_reported():
    times = flat()
    times[[0, 30, 31, 59], 0] *= 2
    times[30:, 1] *= 1.03
    assert steps(times) == []


def test_a_gap_hides_nothing_and_joins_the_event():
    times = flat()
    times[30:, :4] *= 1.2
    times[25:36, 3] = np.nan
    result = trends(frame(times))
    assert (result.change_points[3].previous_run, result.change_points[3].run) == (24, 36)
    assert [(event.run, event.regressed) for event in result.events] == [(30, 4)]


def test_a_sharp_step_is_not_blamed_on_the_commit_next_to_it():
    times = flat()
    times[30:, :5] *= 1.2
    times[31:, 5] *= 1.2
    assert [(event.run, event.regressed) for event in trends(frame(times)).events] == [
        (31, 1),
        (30, 5),
    ]


@pytest.mark.parametrize("seed", range(3))
def test_rates_on_heavy_tailed_noise(seed):
    random = np.random.default_rng(seed)
    times = np.exp(10 + 0.01 * random.standard_t(3, (50, 200)))
    at = random.integers(8, 42, 50)
    times[:, :50] *= np.where(np.arange(50)[:, None] >= at, 1.1, 1)
    found = [(int(kernel[1:]), run) for kernel, run, _ in steps(times)]
    assert sum(k < 50 and abs(run - at[k]) <= 2 for k, run in found) >= 49
    assert sum(k >= 50 for k, _ in found) <= 1


@pytest.mark.parametrize("noise", [0.001, 0.015])
def test_creep_is_not_a_step_and_two_speeds_are_not_creep(noise):
    times = flat(noise=noise)
    times[:, 0] *= 1.004 ** np.arange(60)
    times[np.random.default_rng(1).random(60) < 0.45, 1] *= 1.5
    times[::7, 2] *= 1.2
    result = trends(frame(times))
    assert result.change_points == []
    assert [(c.kernel, c.ratio) for c in result.creep] == [("k000", pytest.approx(1.24, abs=0.04))]
    assert [flaky.kernel for flaky in result.flaky][:2] == ["k001", "k002"]


def test_the_recommendations_record():
    runs = [
        {"good": (200, 100), "bad": (100, 120), "worn": (200, min(200, 100 + 6 * n))}
        for n in range(24)
    ]
    found = trends(side("past", *runs)).recommendations
    assert [found.by_run[index].paid_off for index in (0, -1)] == [2, 1]
    assert [(o.kernel, o.backfired) for o in found.repeat_offenders] == [("bad", 24)]
    assert [worn.kernel for worn in found.worn] == ["worn"]


def test_failing_on_a_recent_regression():
    times = flat()
    times[50:, 0] *= 1.2
    frame(times).to_csv("past.csv", index=False)
    statuses = [
        run("trends", "past.csv", *words).returncode
        for words in ([], ["--fail-on-recent", 9], ["--fail-on-recent", 10])
    ]
    assert statuses == [0, 0, 1]
    fresh = trends(frame(times[:52]), fail_on_recent=5)
    assert not fresh.gate.passed and not fresh.standing[0].confirmed


def test_machines_are_kept_apart():
    for machine, speed in (("old", 2), ("new", 1)):
        record(frame(flat(10) * speed), "store", machine=machine)
    result = trends("store")
    assert result.change_points == [] and len(result.geomeans) == 2


def test_every_format_shows_the_step_and_keeps_names_inert():
    past = side("past", *(dict.fromkeys(HOSTILE_NAMES[:4], 100 + 50 * (n >= 5)) for n in range(10)))
    result = trends(past)
    for format in ("text", "markdown", "html"):
        assert "4.json..5.json" in render(result, format) and "+50.0%" in render(result, format)
    assert "<script>alert" not in render(result, "html")
    assert json.loads(render(result, "json"))["change_points"][0]["run"] == 5
