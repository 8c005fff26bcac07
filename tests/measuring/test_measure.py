import itertools
import json
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from support import COMMAND, frame, notes, program, refused, rows, rules, run, suite, write

from benchcompare import compare, measure
from benchcompare.measuring.process import Interrupted, Runner

TIMES = {f"k{index:02}": 1000.0 * (index + 1) for index in range(40)}


class Bench:
    """A synthetic side. `script(round, kernel)` may give a time, or False to leave one out."""

    def __init__(self, name, times=TIMES, noise=0.003, seed=0, script=None, log=None, filters=True):
        self.name, self.times, self.noise, self.script, self.filters = (
            name,
            times,
            noise,
            script,
            filters,
        )
        self.random = np.random.default_rng([seed, len(name), ord(name[0])])
        self.calls, self.log = [], [] if log is None else log

    def __call__(self, kernels):
        self.calls.append(kernels)
        self.log.append(self.name)
        times = {}
        for kernel in kernels if kernels and self.filters else self.times:
            scripted = self.script and self.script(len(self.calls), kernel)
            if scripted is not False:
                time = np.multiply(
                    scripted or self.times[kernel], np.exp(self.random.normal(0, self.noise))
                )
                times[kernel] = tuple(time.tolist()) if time.ndim else float(time)
        return suite(f"{self.name}.json", times)


def test_only_the_doubtful_kernel_is_rerun_and_the_sides_alternate():
    log = []
    base, head = Bench("base", log=log), Bench("head", TIMES | {"k00": 1100}, log=log)
    result = measure(base, head)
    assert head.calls == base.calls == [None, ["k00"], ["k00"], ["k00"]]
    assert log == ["base", "head", "head", "base"] * 2
    assert (rows(result)["k00"].verdict, rows(result)["k00"].evidence) == ("regressed", "runs")
    assert (result.cost.measurements, result.cost.measurements_at_ten_runs) == (86, 800)


def test_a_spike_in_head_is_cleared_and_one_in_base_hides_nothing():
    head = Bench("head", TIMES | {"k01": 2200}, script=lambda *at: {(1, "k00"): 1300}.get(at))
    base = Bench("base", script=lambda *at: {(1, "k01"): 2600}.get(at))
    found = rows(measure(base, head))
    assert (found["k00"].verdict, found["k01"].verdict) == ("unchanged", "regressed")


def test_looking_after_every_round_does_not_inflate_false_alarms():
    alarms = [
        not measure(
            Bench("base", noise=0.025, seed=seed), Bench("head", noise=0.025, seed=seed)
        ).gate.passed
        for seed in range(60)
    ]
    assert sum(alarms) <= 3


def test_repeated_numbers_are_new_runs():
    result = measure(Bench("base", noise=0), Bench("head", TIMES | {"k00": 1100}, noise=0))
    assert rows(result)["k00"].head_runs == 4 and "identical_sides" not in notes(result)


def test_a_side_may_ignore_the_filter():
    result = measure(
        Bench("base", filters=False), Bench("head", TIMES | {"k00": 1500}, filters=False)
    )
    assert rules(result) == ["regressed"] and result.cost.runs_per_side == result.cost.rounds


@pytest.mark.parametrize("others", [{}, {"k01": 2400}])
def test_a_crash_on_a_rerun_is_reported(others):
    def crash(round, kernel):
        return False if (round, kernel) == (2, "k00") else None

    row = rows(measure(Bench("base"), Bench("head", TIMES | {"k00": 1200} | others, script=crash)))[
        "k00"
    ]
    assert row.fails == ("failed",) and "rerun 2" in row.reason


def test_a_kernel_slower_in_every_round_is_suspect_when_the_rounds_run_out():
    head = Bench(
        "head", script=lambda round, kernel: (kernel == "k00" and (1060, 1400)[round - 1]) or None
    )
    result = measure(Bench("base"), head, max_rounds=2)
    assert rules(result) == ["suspect"] and result.cost.stopped == "max_rounds"
    assert (
        measure(Bench("base"), Bench("head", TIMES | {"k00": 1500}), budget=0).cost.stopped
        == "budget"
    )


def test_head_alone_settles_payoffs():
    times = TIMES | {"k00": (1000, 1100), "k01": (1000, 500)}
    found = rows(measure(None, Bench("head", times)))
    assert [(found[k].payoff, found[k].payoff_evidence) for k in ("k00", "k01")] == [
        ("backfired", "runs"),
        ("paid_off", "runs"),
    ]
    assert found["k02"].head_runs == 1


def test_a_renamed_kernel_is_asked_for_by_each_sides_own_name():
    renamed = {"new": 1300} | {k: t for k, t in TIMES.items() if k != "k00"}
    base = Bench("base")
    assert (
        rows(measure(base, Bench("head", renamed), rename={"k00": "new"}))["new"].verdict
        == "regressed"
    )
    assert base.calls[1] == ["k00"]


def test_history_saves_reruns():
    past = frame(np.random.default_rng(0).lognormal(0, 0.003, (20, 40)) * list(TIMES.values()))
    past["kernel"] = past["kernel"].str.replace("k0", "k", n=1)
    costs = [
        measure(Bench("base"), Bench("head", TIMES | {"k00": 1100}), history=h).cost
        for h in (None, past)
    ]
    assert (costs[0].rounds, costs[1].rounds) == (4, 2)


DRIVER = """
import json, os, random, re, sys
slow, out = float(sys.argv[1]), sys.argv[2] if sys.argv[2:] else os.environ["BENCHCOMPARE_OUT"]
listed = open(os.environ["BENCHCOMPARE_KERNELS"]).read().splitlines()
names = [n for n in ["$(touch pwned); a", *"bcdefghij"] if re.search(os.environ["BENCHCOMPARE_FILTER"], n)]
assert listed in ([], names)
print(slow, len(names), file=open("calls", "a"))
if os.path.exists("break") and listed:
    sys.exit("the GPU fell off the bus")
times = {n: 1000 * (slow if n[0] == "$" else 1) + random.random() for n in names}
json.dump([{"kernel": n, "ns": t} for n, t in times.items()], open(out, "w"))
"""


def commands(*extra):
    driver = f"{shlex.quote(sys.executable)} -S {write('driver.py', DRIVER)}"
    return [
        "measure",
        "--base",
        " ".join([driver, "1", *extra]),
        "--head",
        " ".join([driver, "1.1", *extra]),
    ]


def test_commands_and_the_rounds_that_they_leave():
    done = run(*commands(), "-o", "result.json")
    assert done.returncode == 1 and "round 4: 0 of 10 kernels undecided" in done.stderr
    assert "26 kernel runs" in done.stdout and not Path("pwned").exists()
    again = compare(".benchcompare/base", ".benchcompare/head")
    assert [r.verdict for r in again.kernels] == [
        r["verdict"] for r in json.loads(Path("result.json").read_text())["kernels"]
    ]
    run(*commands())
    assert len(Path("calls").read_text().splitlines()) == 16  # a finished job is never reused


def test_a_fixed_output_path_and_a_stale_file():
    assert run(*commands("results.json"), "--results", "results.json").returncode == 1
    refused(
        run("measure", "--head", "true", "--results", "results.json"), "did not write results.json"
    )
    refused(run("measure", "--head", "true"), "--results")


def test_a_failed_job_resumes_without_repeating_a_round():
    write("break", "")
    refused(run(*commands()), "round 2, head", "status 1", "fell off the bus", "resume")
    Path("break").unlink()
    assert run(*commands(), "--resume").returncode == 1
    assert Path("calls").read_text().count(" 10\n") == 2


def test_shell_lines_do_not_resume_unasked_since_their_code_may_have_changed():
    write("break", "")
    refused(run(*commands()), "--resume")
    Path("break").unlink()
    run(*commands())
    assert Path("calls").read_text().count(" 10\n") == 4


def test_the_next_line_of_a_job_that_stopped_early_settles_it():
    done = run(*commands(), "--max-rounds", "2", "--budget=1h", "--format", "json")
    program, *arguments = shlex.split(json.loads(done.stdout)["rerun"]["command"])
    assert program == "benchcompare"
    assert json.loads(run(*arguments).stdout)["cost"]["stopped"] == "settled"


def test_the_benchmark_does_not_get_the_forge_token():
    done = run(
        "measure", "--head", 'echo "[$BENCHCOMPARE_TOKEN]"', env={"BENCHCOMPARE_TOKEN": "s3"}
    )
    refused(done, "| []")


def test_a_filter_narrows_the_first_round():
    write("all.csv", "kernel,M,ns\ngemm,1,100\ngemm,2,200\nrelu,1,300\n")
    line = """(echo kernel,M,ns; awk -F, -v f="$BENCHCOMPARE_FILTER" 'NR>1 && $1~f' all.csv) | tee seen > $BENCHCOMPARE_OUT"""
    assert run("measure", "--head", line, "--filter", "el").returncode == 0
    assert "gemm" not in Path("seen").read_text()
    by_parameter = run("measure", "--head", line, "--filter", "M=2", "--format", "json")
    assert [row["head"] for row in json.loads(by_parameter.stdout)["kernels"]] == [200]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("", "nothing to measure"),
        ("--base a", "--base needs --head"),
        ("-- pytest", "needs --against"),
        ("--head a --build make", "--build needs --against"),
        ("--against main --head a -- pytest", "leave out --head"),
        ("--against main", "after --"),
        ("--against= -- pytest", "is a variable unset"),
        ("--against main --harness go --results a -- x", "leave out --results"),
        ("--head a --resume --restart", "not both"),
    ],
)
def test_a_wrong_mix_of_options(arguments, complaint):
    refused(run("measure", *arguments.split()), complaint)


def test_a_folder_of_other_files_is_not_used_as_the_workspace():
    write("mine/base/precious.json", "")
    refused(run(*commands(), "--dir", "mine"), "did not write")
    assert Path("mine/base/precious.json").exists()


def test_a_very_long_kernel_list_does_not_overflow_the_environment():
    names = [f"{'x' * 100}{index}" for index in range(4000)]
    (
        suite("a.json", dict.fromkeys(names, 100)),
        suite("b.json", dict.fromkeys(names, 100) | dict.fromkeys(names[:1900], 200)),
    )
    base, head = (f'cp {name}.json "$BENCHCOMPARE_OUT"' for name in "ab")
    assert run("measure", "--base", base, "--head", head).returncode == 1


def test_an_interrupt_while_the_child_starts_leaves_no_child(monkeypatch):
    started, start = [], subprocess.Popen

    def interrupted(*arguments, **options):
        started.append(start(*arguments, **options))
        signal.raise_signal(signal.SIGINT)
        return started[0]

    monkeypatch.setattr(subprocess, "Popen", interrupted)
    with pytest.raises(Interrupted):
        Runner().run(["sleep", "60"], Path("log"), "test")
    assert started[0].poll() == -signal.SIGTERM


HANG = "echo compiling; (trap '' TERM; exec sleep 600) & echo $! > child; wait"


def running(pid_file):
    state = subprocess.run(
        [program("ps"), "-o", "stat=", "-p", Path(pid_file).read_text().strip()],
        capture_output=True,
    )
    return state.stdout.strip()[:1] not in (b"", b"Z")


def test_a_hang_is_killed_with_its_children():
    refused(run("measure", "--head", HANG, "--timeout", "0.5s"), "--timeout", "compiling")
    assert not running("child")


@pytest.mark.skipif(sys.platform != "linux", reason="other groups are found through /proc")
@pytest.mark.parametrize(
    ("launcher", "ending"), [("setsid", "wait"), ("timeout 60", "wait"), ("timeout 60", "exit 3")]
)
def test_a_child_in_a_process_group_of_its_own_is_killed_too(launcher, ending):
    child = f"{launcher} sh -c 'echo $$ > child; exec sleep 60'"
    command = f"{child} & until [ -s child ]; do sleep 0.01; done; {ending}"
    refused(run("measure", "--head", command, "--timeout", "1s"), "the command")
    assert not running("child")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupt_leaves_no_child(stop):
    process = subprocess.Popen(
        [*COMMAND, "measure", "--head", HANG], stderr=subprocess.PIPE, text=True
    )
    for _ in itertools.takewhile(
        lambda _: not (Path("child").exists() and Path("child").read_text()), range(3000)
    ):
        time.sleep(0.01)
    os.kill(process.pid, stop)
    assert "interrupted" in process.communicate()[1] and process.returncode == 2
    assert not running("child")
