import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import compared, noisy, notes, refused, rows, rules, run, write

from benchcompare.render import render

CONFIG = "benchcompare.toml"


def result(base, head, machine="mi250", **options):
    sides = (noisy({"gemm x": time, "relu": 10}, 4, seed) for seed, time in enumerate((base, head)))
    return compared(*sides, machine=machine, **options)


def accept(*arguments):
    write("result.json", render(result(1000, 1500), "json"))
    return run("accept", "result.json", *(arguments or ["gemm x"]), "--reason", 'Fixes "overflow"')


def test_an_accepted_regression_passes_and_is_shown_with_its_reason():
    assert accept().returncode == 0
    found = result(1010, 1490, config=CONFIG, max_total="3%")
    assert found.gate.status == "pass" and rows(found)["gemm x"].verdict == "regressed"
    for format in ("text", "markdown", "html", "json"):
        assert "accepted" in render(found, format) and "overflow" in render(found, format)


@pytest.mark.parametrize(
    ("base", "head", "machine", "why"),
    [
        (1000, 1700, "mi250", "slower than was accepted"),
        (1500, 1650, "mi250", "base has the change"),
        (500, 1500, "mi250", "base has moved"),
        (1000, 1500, "mi300x", None),
    ],
)
def test_it_covers_nothing_else(base, head, machine, why):
    accept()
    found = result(base, head, machine, config=CONFIG)
    assert rules(found) == ["regressed"]
    assert not why or why in notes(found)["acceptance_expired"].message


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (CONFIG, '# Ours.\nthreshold   = "4%"  # Why.\n\n[rename]\na = "b"\n'),
        (CONFIG, '# Ours.\r\nthreshold = "4%"\r\n'),
        (CONFIG, 'accepted = [\n  # None yet.\n]\nthreshold = "4%"\n'),
        ("pyproject.toml", '[tool.benchcompare]\nthreshold = "4%" # Why.\n\n[tool.other]\nx = 1\n'),
    ],
)
def test_comments_and_layout_are_kept(name, text):
    write(name, text)
    assert [accept().returncode for _ in range(2)] == [0, 0]
    edited = Path(name).read_bytes().decode()
    assert set(text.splitlines(keepends=True)) <= set(edited.splitlines(keepends=True))
    assert edited.count("gemm x") == 1
    found = result(1000, 1500, config=name)
    assert found.gate.passed and found.threshold == 0.04


@pytest.mark.parametrize("output", [[], ["-o", "out/my result.json"]])
def test_a_failed_gate_prints_a_line_that_works_when_pasted(output):
    result(1000, 1500)
    report = run("base", "head", "--threshold", "4%", *output).stdout
    line = report.split("intended, accept it\n")[1].split("\n\n")[0]
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(line, shell=True, env=env, check=True)
    assert run("base", "head").returncode == 0


def test_only_a_slowdown_can_be_accepted():
    refused(accept("relu"), "relu is unchanged")
    refused(accept("typo"), "no kernel typo")
    assert not Path(CONFIG).exists()
    assert accept("*").returncode == 0 and "relu" not in Path(CONFIG).read_text()
