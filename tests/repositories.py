"""Small git repositories with a synthetic benchmark, for the commands that check code out."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import run, write

# It reports the times in `times.json`, with a little noise, and logs each call outside the tree.
BENCH = """
import json, os, random, re
times = json.load(open("times.json"))
names = [name for name in times if re.search(os.environ["BENCHCOMPARE_FILTER"], name)]
with open(os.environ["CALLS"], "a+") as calls:
    print(*names, file=calls)
    calls.seek(0)
    random.seed(count := len(calls.readlines()))
if str(count) == os.environ.get("STOP_AT"):
    os.kill(os.getppid(), int(os.environ["STOP_WITH"]))
    raise SystemExit
rows = [{"kernel": name, "ns": times[name] * random.gauss(1, 0.002)} for name in names]
json.dump(rows, open(os.environ["BENCHCOMPARE_OUT"], "w"))
"""
TIMES = dict.fromkeys(("gemm", "relu", "softmax", "scan", "sort", "fft"), 1000)
PYTHON = sys.executable


def git(*arguments):
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    settings += ["-c", "protocol.file.allow=always", "-c", "commit.gpgSign=false"]
    done = subprocess.run(
        ["git", *settings, *arguments], check=True, capture_output=True, text=True
    )
    return done.stdout.strip()


def commit(subject, files=None):
    for name, content in (files or {}).items():
        write(name, content)
    git("add", "--all")
    git("commit", "--quiet", "--allow-empty", "-m", subject)
    return git("rev-parse", "HEAD")


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """An empty repository as the current folder, with a cache of checkouts beside it."""
    monkeypatch.setenv("GOCACHE", os.environ.get("GOCACHE", str(Path.home() / ".cache/go-build")))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("CALLS", str(tmp_path / "calls"))
    (root := tmp_path / "project").mkdir()
    monkeypatch.chdir(root)
    git("init", "--quiet", "--initial-branch=main")
    return root


def calls():
    return [line.split() for line in Path(os.environ["CALLS"]).read_text().splitlines()]


def everything_in(root):
    """Every file, with git's own, less the folder of rounds."""
    files = (path for path in root.rglob("*") if ".benchcompare" not in path.parts)
    return {path: path.read_bytes() for path in files if path.is_file()}


def report_of(command, *arguments, **options):
    done = run(command, "--format", "json", *arguments, **options)
    assert done.returncode != 2, done.stderr
    return json.loads(done.stdout)


def verdicts(report):
    """Of the kernels that are not unchanged."""
    found = {row["kernel"]: row["verdict"] for row in report["kernels"]}
    return {kernel: verdict for kernel, verdict in found.items() if verdict != "unchanged"}
