import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from support import HOSTILE_NAMES, ROOT, frame, notes, rules, run, side, suite, write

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
    assert [(c.kernel, c.ratio) for c in result.creep] == [("k000", pytest.approx(1.266, abs=0.03))]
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


def test_a_mute_rule_works_on_every_machine():
    times = flat(20)
    times[10:, :2] *= 1.5
    for machine, speed in (("old", 2), ("new", 1)):
        record(frame(times * speed), "store", machine=machine)
    muted = [{"match": "k000", "mute": True}, {"match": "k001", "mute": True, "machine": "old"}]
    result = trends("store", kernels=muted, fail_on_recent=20)
    assert len(result.standing) == 4 and result.gate.status == "fail"
    assert [(r.suite, r.kernel, r.machine) for r in result.standing if not r.muted] == [
        ("", "k001", "new")
    ]


def test_hosted_runners_with_a_new_name_for_each_job_are_one_series():
    for night in range(10):
        path = suite(f"{night}.json", {"k": 100 + 50 * (night >= 5) + night / 10})
        record(path, "store", machine=f"runner-{night}", commit=f"c{night}")
    result = trends("store")
    assert [row.since.by.commit for row in result.standing] == ["c5"]
    assert "pooled_machines" in notes(result)


def test_runs_are_put_in_time_order_and_keep_their_own_names():
    for night in range(20):
        benches = {"other": 5} if 10 <= night < 14 else {"k000": 100 + 50 * (night >= 12)}
        entry = {
            "commit": {"id": f"c{night:02}", "timestamp": f"2026-03-{night + 1:02}T02:00:00Z"},
            "date": 1772330400_000 + night * 86400_000,
            "tool": "customSmallerIsBetter",
            "benches": [{"name": k, "value": value, "unit": "us"} for k, value in benches.items()],
        }
        history = json.dumps({"entries": {"Benchmark": [entry]}})
        write(f"past/{20 - night}.js", f"window.BENCHMARK_DATA = {history}")
    (row,) = trends("past").standing
    assert (row.since.after.name, row.since.by.name) == ("c09", "c14")
    assert row.since.by.time.startswith("2026-03-15")
    assert row.bisect == "benchcompare bisect c09..c14 --filter '^(k000)$' -- COMMAND"


def test_the_payoff_lately_is_that_of_each_machines_own_latest_runs():
    for machine, nights, optimized in (("long", 24, 50), ("short", 6, 150)):
        for night in range(24 - nights, 24):
            path = suite("run.json", {"k": (100, optimized + night / 100)})
            time = f"2026-03-{night + 1:02}T02:00Z"
            record(path, "store", machine=machine, commit=f"c{night}", time=time)
    result = trends("store")
    found = result.recommendations
    assert found.paid_lately == 0.5
    assert [run.recommended for run in found.by_run] == [1] * 18 + [2] * 6
    assert result.gate.status == "undecided" and "1 backfiring" in render(result)


def test_failing_and_gone_kernels_are_never_green():
    runs = [{"fine": 100, "fails": 100, "goes": 100} for _ in range(12)]
    for index, times in enumerate(runs):
        times |= {"weekly": 100} if index % 3 == 0 else {}
        if index >= 9:
            times["fails"] = None
            del times["goes"]
    past = side("past", *runs)
    result = trends(past)
    assert [(row.kernel, row.state, row.since.name) for row in result.absent] == [
        ("fails", "failing", "9.json"),
        ("goes", "gone", "9.json"),
    ]
    assert result.gate.passed and "✅" not in render(result, "markdown")
    assert rules(trends(past, fail_on_recent=3)) == ["failed", "missing"]
    assert rules(trends(past, fail_on_recent=3, allow_missing="goes")) == ["failed"]
    assert rules(trends(past, fail_on_recent=2)) == []


def test_a_machine_that_stopped_reporting_is_named():
    for machine, nights in (("busy", 20), ("silent", 8)):
        for night in range(nights):
            path = suite("run.json", {"k": 100 + night / 100})
            record(path, "store", machine=machine, time=f"2026-03-{night + 1:02}T02:00Z")
    assert notes(trends("store"))["stale_suite"].subject == "suite on silent"


@pytest.mark.parametrize("runs", range(1, 8))
def test_a_short_or_empty_series_gives_a_report(runs):
    past = side("past", *({"k": 100 + n, "never": None} for n in range(runs)))
    result = trends(past)
    assert ("few_runs" in notes(result)) == (runs < 6)
    for format in ("text", "markdown", "html", "json"):
        assert "never" in render(result, format)


def test_the_recipe_keeps_a_store_on_a_branch_and_fails_on_a_slowdown():
    recipe = yaml.safe_load((ROOT / "docs" / "recipes" / "history-pages.yml").read_text())
    named = [step for step in recipe["jobs"]["publish"]["steps"] if "name" in step]
    script = "\n".join(f"({step['run']})" for step in named)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def shell(lines, folder=".", **variables):
        env = os.environ | {"PATH": path} | variables
        return subprocess.run(["bash", "-ec", lines], cwd=folder, env=env, capture_output=True)

    shell(
        "git init -b main origin; git -C origin -c user.name=a -c user.email=a@b.c commit --allow-empty -m a"
    )
    for night, times in enumerate([[100, 101, 102, 103], [300]]):
        shell(f"git clone origin {night}")
        table = frame([[time] for time in times])
        write(f"{night}/results.json", table.to_json(orient="records"))
        done = shell(script, str(night), GITHUB_SHA=f"c{night}")
        assert done.returncode == night, done.stderr
    assert "c0..c1" in Path("1/site/index.html").read_text()
    assert len(shell("git -C origin ls-tree -r benchmark-history").stdout.splitlines()) == 5
