"""Run one benchmark or build, and leave nothing of it behind."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from benchcompare.core import progress
from benchcompare.core.errors import CommandError

_TAIL_LINES = 15
_TAIL_BYTES = 4096
_GRACE_SECONDS = 2.0  # To release the GPU, between being asked to stop and being killed.
_SECRETS = ("BENCHCOMPARE_TOKEN",)  # A benchmark may be a stranger's code.


class Interrupted(CommandError):
    """The user stopped the job, which says nothing about the command."""


class Finished(NamedTuple):
    status: int
    seconds: float
    title: str
    log: Path

    def error(self, problem: str = "") -> CommandError:
        if not problem:
            killed = f"was killed by signal {-self.status}"
            problem = killed if self.status < 0 else f"exited with status {self.status}"
        return CommandError(f"{self.title}: the command {problem}.{_tail(self.log)}")


@dataclass(frozen=True)
class Runner:
    """Runs commands in one folder, with one environment."""

    folder: Path = field(default_factory=Path.cwd)
    environment: Mapping[str, str] = field(default_factory=lambda: dict(os.environ))
    timeout: float | None = None  # In seconds.
    job_start: float = field(default_factory=time.monotonic)

    def run(
        self, arguments: Sequence[str], log: Path, title: str, variables: Mapping[str, str] = {}
    ) -> Finished:
        """Its output goes to `log`. A variable that is a search path goes before the user's."""
        environment = {k: v for k, v in self.environment.items() if k not in _SECRETS}
        for name, value in variables.items():
            inherited = environment.get(name) if name.endswith("PATH") else None
            environment[name] = f"{value}{os.pathsep}{inherited}" if inherited else value
        process = None
        try:
            with log.open("wb") as stream, _interrupts_held():
                process = self._start(arguments, environment, stream.fileno(), title)
            return self._wait(process, log, title)
        except KeyboardInterrupt:
            raise Interrupted(f"{title}: the command was interrupted.{_tail(log)}") from None
        finally:
            if process:
                with _interrupts_held():
                    _stop_all(process)

    def _start(
        self, arguments: Sequence[str], environment: dict[str, str], output: int, title: str
    ) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                arguments,
                cwd=self.folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        except OSError as error:
            raise CommandError(f"{title}: cannot run {arguments[0]}: {error.strerror}.") from None

    def _wait(self, process: subprocess.Popen[bytes], log: Path, title: str) -> Finished:
        """`Popen.wait` polls when it has a timeout, so a thread waits, to time the end exactly."""
        start, ended = time.monotonic(), threading.Event()

        def wait() -> None:
            process.wait()
            ended.set()

        threading.Thread(target=wait, daemon=True).start()
        deadline = start + (float("inf") if self.timeout is None else self.timeout)
        while not ended.wait(min(1, deadline - time.monotonic())):
            now = time.monotonic()
            if now >= deadline:
                raise Finished(0, 0, title, log).error(f"ran past --timeout ({self.timeout:g} s)")
            minutes, seconds = divmod(int(now - self.job_start), 60)
            progress.report(f"{title}, {now - start:.0f} s; {minutes}:{seconds:02} so far")
        return Finished(process.returncode, time.monotonic() - start, title, log)


def shell(line: str) -> list[str]:
    return ["/bin/sh", "-c", line]


def _tail(log: Path) -> str:
    with log.open("rb") as stream:
        stream.seek(max(0, log.stat().st_size - _TAIL_BYTES))
        lines = stream.read().decode(errors="replace").splitlines()[-_TAIL_LINES:]
    shown = "".join(f"\n  | {line}" for line in lines)
    return f" Its output is in {log}{shown}" if lines else " It printed nothing."


@contextlib.contextmanager
def _interrupts_held() -> Iterator[None]:
    """An interrupt while a child starts or stops would lose track of it, so deliver it later.

    Blocking the signals instead would leave them blocked in the child.
    """
    held: list[int] = []
    stops = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    handlers = {
        stop: signal.signal(stop, lambda number, _: held.append(number))
        for stop in (stops if threading.current_thread() is threading.main_thread() else ())
        if callable(signal.getsignal(stop))
    }
    try:
        yield
    finally:
        for stop, handler in handlers.items():
            signal.signal(stop, handler)
        if held:
            signal.raise_signal(held[0])


def _stop_all(process: subprocess.Popen[bytes]) -> None:
    """Even after success: a leftover child would disturb the next measurement."""
    groups = _signal(_process_groups(process.pid), signal.SIGTERM)
    deadline = time.monotonic() + _GRACE_SECONDS
    while groups and time.monotonic() < deadline:
        time.sleep(0.02)
        process.poll()
        groups = _signal(groups, 0)
    _signal(groups, signal.SIGKILL)
    process.wait()


def _process_groups(leader: int) -> set[int]:
    """Launchers such as `timeout`, `mpirun` and `torchrun` give their children new groups.

    A daemon that has left both the session and its parent, such as a build server, is spared.
    """
    children: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError, ValueError):  # It has just ended.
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
