"""Run one benchmark command, and leave nothing of it behind."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import time
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from benchcompare.core import progress
from benchcompare.core.errors import CommandError

_TAIL_LINES = 15
_TAIL_BYTES = 4096
_GRACE_SECONDS = 2.0  # to release the GPU, between being asked to stop and being killed


def run_command(
    command: str, variables: Mapping[str, str], log: Path, timeout: float | None, title: str
) -> None:
    """`command` goes to the shell as the user wrote it. Its output goes to `log`."""
    with log.open("wb") as stream:
        process = subprocess.Popen(
            command,
            shell=True,
            env={**os.environ, **variables},
            stdin=subprocess.DEVNULL,
            stdout=stream,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    try:
        problem = _wait(process, timeout, title)
    except KeyboardInterrupt:
        problem = "was interrupted"
    finally:
        _stop_all(process)
    if problem:
        raise CommandError(f"{title}: the command {problem}.{log_tail(log)}")


def log_tail(log: Path) -> str:
    with log.open("rb") as stream:
        stream.seek(max(0, log.stat().st_size - _TAIL_BYTES))
        lines = stream.read().decode(errors="replace").splitlines()[-_TAIL_LINES:]
    shown = "".join(f"\n  | {line}" for line in lines)
    return f" The end of its output ({log}):{shown}" if lines else " It printed nothing."


def _wait(process: subprocess.Popen[bytes], timeout: float | None, title: str) -> str | None:
    start = time.monotonic()
    while True:
        elapsed = time.monotonic() - start
        if timeout is not None and elapsed >= timeout:
            return f"ran past --timeout ({timeout:g} s)"
        progress.report(f"{title}, {elapsed:.0f} s")
        with contextlib.suppress(subprocess.TimeoutExpired):
            status = process.wait(1 if timeout is None else min(1, timeout - elapsed))
            if status < 0:
                return f"was killed by signal {-status}"
            return f"exited with status {status}" if status else None


def _stop_all(process: subprocess.Popen[bytes]) -> None:
    """Even after success: a leftover child would disturb the next measurement."""
    groups = _process_groups(process.pid)
    try:
        groups = _signal(groups, signal.SIGTERM)
        deadline = time.monotonic() + _GRACE_SECONDS
        while groups and time.monotonic() < deadline:
            time.sleep(0.02)
            process.poll()
            groups = _signal(groups, 0)
    finally:
        _signal(groups, signal.SIGKILL)
        process.wait()


def _process_groups(leader: int) -> set[int]:
    """Launchers such as `timeout`, `mpirun` and `torchrun` give their children new groups.

    A daemon that has left both the session and its parent, such as a build server, is spared.
    """
    children: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError, ValueError):  # it has just ended
            fields = (folder / "stat").read_bytes().rpartition(b")")[2].split()
            parent, group, session = map(int, fields[1:4])
            children[leader if session == leader else parent].append((int(folder.name), group))
    family = [(leader, leader)]
    for pid, _ in family:
        family += children.pop(pid, ())
    return {group for _, group in family}


def _signal(groups: set[int], number: int) -> set[int]:
    """The groups that were still there."""
    reached = set()
    for group in groups:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(group, number)
            reached.add(group)
    return reached
