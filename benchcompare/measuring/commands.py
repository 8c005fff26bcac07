"""Shell commands as the sides of `measure`."""

from __future__ import annotations

import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from benchcompare.core import progress
from benchcompare.core.errors import CommandError
from benchcompare.core.phrases import counted
from benchcompare.harnesses.filters import anchored_regex
from benchcompare.measuring.process import log_tail, run_command
from benchcompare.measuring.workspace import Workspace

# Linux refuses a variable or an argument over 128 KiB.
_MAX_FILTER_BYTES = 100_000
_CLOCK_TICK_NS = 20_000_000  # two writes this close together may get the same timestamp


@dataclass
class Commands:
    commands: Mapping[str, str]  # by side
    fixed_outputs: Mapping[str, Path]  # by side, for commands that ignore BENCHCOMPARE_OUT
    workspace: Workspace
    timeout: float | None
    latest: Path | None = None

    def __call__(self, round: int, side: str, kernels: list[str] | None) -> Path:
        self.latest = self.workspace.saved(round, side, kernels) or self._run(round, side, kernels)
        return self.latest

    def _run(self, round: int, side: str, kernels: list[str] | None) -> Path:
        title = f"round {round}, {side}"
        scope = "every kernel" if kernels is None else counted(len(kernels), "kernel")
        progress.report(f"{title}: measuring {scope}", lasting=True)
        logs = self.workspace.folder.absolute() / "logs"
        out, names, log = (logs / f"{side}-{round:02}.{end}" for end in ("json", "kernels", "log"))
        out.unlink(missing_ok=True)
        names.write_text("".join(f"{name}\n" for name in kernels or ()), encoding="utf-8")
        variables = {
            "BENCHCOMPARE_OUT": str(out),
            "BENCHCOMPARE_KERNELS": str(names),
            "BENCHCOMPARE_FILTER": _filter(kernels),
        }
        written = self.fixed_outputs.get(side, out)
        before = _version(written)
        if before and time.time_ns() - before[-1] < _CLOCK_TICK_NS:
            time.sleep(_CLOCK_TICK_NS / 1e9)
        run_command(self.commands[side], variables, log, self.timeout, title)
        if _version(written) in (None, before):
            hint = "" if written != out else "; if it writes elsewhere, say where with --results"
            target = "$BENCHCOMPARE_OUT" if written == out else written
            raise CommandError(f"{title}: the command did not write {target}{hint}.{log_tail(log)}")
        saved = self.workspace.save(round, side, kernels, written.read_bytes())
        out.unlink(missing_ok=True)
        return saved


def _filter(kernels: list[str] | None) -> str:
    """Too long a list becomes everything, which costs time but is never wrong."""
    regex = anchored_regex(kernels) if kernels else ".*"
    return ".*" if len(regex.encode()) > _MAX_FILTER_BYTES or "\0" in regex else regex


def _version(path: Path) -> tuple[int, int, int, int] | None:
    """Changes whenever the file is written, even with the same content."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
