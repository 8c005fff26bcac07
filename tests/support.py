"""Synthetic inputs, and the command as a user runs it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import benchcompare

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "fixtures" / "example"
COMMAND = [sys.executable, "-m", "benchcompare"]
HOSTILE_NAMES = [
    "a|b",
    "back\\|slash",
    "``tick`",
    "<script>alert(1)</script>",
    "</details><b>bold",
    "two\nlines",
    "x\n/close",
    "/close",
    "@team",
    "#12",
    "::error::boom",
    "##[error]boom",
    "=SUM(A1)",
    "\x1b[31mred\x00",
    "[link](http://example.invalid)",
    "$x^$",
    "核心",
]


def run(*arguments, env=None, **options):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        env=os.environ | (env or {}),
        **({"capture_output": True, "encoding": "utf-8", "timeout": 120} | options),
    )


def refused(done, *words):
    """Exit 2, with a message that has all of `words`."""
    assert done.returncode == 2, done.stdout + done.stderr
    assert "Traceback" not in done.stderr and "unexpected" not in done.stderr[:35]
    for word in words:
        assert word in done.stderr


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def results(times):
    """A time is one number, or (baseline, optimized) for a recommendation."""
    return [
        {
            "kernel": kernel,
            "baseline_ns": time[0] if isinstance(time, tuple) else time,
            "optimized_ns": time[1] if isinstance(time, tuple) else time,
            "perfxpert_recommended": isinstance(time, tuple),
        }
        for kernel, time in times.items()
    ]


def suite(path, times, name="suite", **fields):
    return write(path, {"suite": name, "version": "0.2.0", "results": results(times), **fields})


def side(folder, *runs):
    for index, times in enumerate(runs):
        suite(f"{folder}/{index}.json", times, run=f"{folder}{index}")
    return Path(folder)


def noisy(times, runs, seed, noise=0.005):
    random = np.random.default_rng(seed)

    def jitter(time):
        if isinstance(time, tuple):
            return tuple(map(jitter, time))
        return round(time * np.exp(random.normal(0, noise)), 2)

    return [{kernel: jitter(time) for kernel, time in times.items()} for _ in range(runs)]


def frame(matrix):
    """A plain table from a matrix with a row a run."""
    runs, kernels = np.indices(np.shape(matrix)).reshape(2, -1)
    table = pd.DataFrame(
        {"run": runs, "kernel": [f"k{k:03}" for k in kernels], "ns": np.ravel(matrix)}
    )
    return table.dropna()


def compared(base, head, **options):
    """Each side is one run's times, or a list of runs."""
    runs = [one if isinstance(one, list) else [one] for one in (base, head)]
    for folder in ("base", "head"):
        shutil.rmtree(folder, ignore_errors=True)
    return benchcompare.compare(side("base", *runs[0]), side("head", *runs[1]), **options)


def rows(result):
    return {row.kernel: row for row in result.kernels}


def rules(result):
    return [reason.rule for reason in result.gate.reasons]


def notes(result):
    return {note.code: note for note in result.notes}


def need(is_present, what):
    """Skips the test where it is absent. `.ci/run` installs everything, and forbids that."""
    if not is_present:
        (pytest.fail if os.environ.get("REQUIRE_PROGRAMS") else pytest.skip)(f"needs {what}")


def program(name):
    path = shutil.which(name)
    need(path, f"{name} on PATH")
    return path


def source_copy(folder):
    """Building writes into the source tree, so build from a copy."""
    for name in ("benchcompare", "templates"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    return folder
