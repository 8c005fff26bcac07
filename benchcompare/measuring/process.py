"""Run one benchmark command, and leave nothing of it behind."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Mapping
from pathlib import Path

from benchcompare import progress
from benchcompare.errors import CommandError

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
        _stop_group(process)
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


def _stop_group(process: subprocess.Popen[bytes]) -> None:
    """Even after success: a leftover child would disturb the next measurement."""
    try:
        os.killpg(process.pid, signal.SIGTERM)
        deadline = time.monotonic() + _GRACE_SECONDS
        while time.monotonic() < deadline:
            process.poll()
            os.killpg(process.pid, 0)
            time.sleep(0.02)
    except (ProcessLookupError, PermissionError):
        pass
    finally:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
