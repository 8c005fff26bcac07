"""The folder in which a job keeps each round, so that it can be read again or resumed."""

from __future__ import annotations

import fcntl
import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import msgspec

from benchcompare.core import progress
from benchcompare.core.errors import BenchcompareError
from benchcompare.core.files import write_atomically

Kind = Literal["measure", "bisect"]
_SIDES: dict[Kind, tuple[str, ...]] = {"measure": ("base", "head"), "bisect": ("commits",)}
_ROUND = re.compile(r"round-\d\d+(\.json)?")
_LOG = r"{side}-\d\d+(\.json|\.kernels|\.log)?"


class Job(NamedTuple):
    kind: Kind
    identity: object  # Rounds are reused only by a job for which this is the same.
    # None resumes only an unfinished job. Then `identity` must cover the code on every side.
    resume: bool | None


class _State(msgspec.Struct, forbid_unknown_fields=True):
    job: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{64}$")]
    finished: bool
    asked: dict[str, str]  # For each kept round, a digest of what it was asked for.


class Workspace:
    """Holds a folder of rounds for each side, which `compare` can read, and `logs/`."""

    def __init__(self, folder: Path, job: Job) -> None:
        self.folder, self._kind = folder, job.kind
        self._used: set[Path] = set()
        self._state = _State(digest(job.identity), finished=False, asked={})
        old = _read_state(folder / f"{job.kind}.json")
        usable = old and old.asked and old.job == self._state.job
        if old and usable and (not old.finished if job.resume is None else job.resume):
            progress.report(f"resuming from {folder}; --restart starts over", lasting=True)
            self._state.asked = old.asked
            self._write_state()
            return
        if job.resume:
            progress.report(f"{folder} has no rounds of this job; starting over", lasting=True)
        self._write_state()
        self._remove_unused_rounds()
        for side in _SIDES[job.kind]:
            for log in _matching(folder / "logs", _LOG.format(side=side)):
                _remove(log)

    @property
    def has_rounds(self) -> bool:
        return bool(self._state.asked)

    def path(self, side: str, round: int) -> Path:
        return self.folder / side / f"round-{round:02}.json"

    def kept(self, side: str, round: int, request: object) -> Path | None:
        """The round that an earlier job already made for this very request."""
        path = self.path(side, round)
        if self._state.asked.get(f"{side}/{path.name}") != digest(request) or not path.exists():
            return None
        self._used.add(path)
        return path

    def keep(self, side: str, round: int, request: object, content: bytes) -> None:
        path = self.path(side, round)
        write_atomically(path, content)
        self._used.add(path)
        self._state.asked[f"{side}/{path.name}"] = digest(request)
        self._write_state()

    def scratch(self, side: str, round: int) -> Path:
        """An empty folder for the log and the files of one run."""
        path = self.folder.absolute() / "logs" / f"{side}-{round:02}"
        _remove(path)
        path.mkdir(parents=True)
        return path

    def finish(self) -> None:
        """Leaves exactly the rounds that the answer rests on."""
        self._remove_unused_rounds()
        self._state.finished = True
        self._write_state()

    def _remove_unused_rounds(self) -> None:
        for side in _SIDES[self._kind]:
            for path in {*_matching(self.folder / side, _ROUND.pattern)} - self._used:
                path.unlink()

    def _write_state(self) -> None:
        write_atomically(self.folder / f"{self._kind}.json", msgspec.json.encode(self._state))


@contextmanager
def open_workspace(folder: Path, job: Job) -> Iterator[Workspace]:
    """The job counts as finished if the block ends without an error."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BenchcompareError(
                f"another job is using {folder}; choose another --dir"
            ) from None
        _claim(folder)
        workspace = Workspace(folder, job)
        yield workspace
        workspace.finish()
    finally:
        os.close(lock)


def digest(content: object) -> str:
    return hashlib.sha256(ascii(content).encode()).hexdigest()


def _claim(folder: Path) -> None:
    """A folder is ours if it has our state, or nothing but hidden files."""
    names = [path.name for path in folder.iterdir()]
    if not names:
        write_atomically(folder / ".gitignore", b"*\n")
    states = [_read_state(folder / name) for kind in _SIDES if (name := f"{kind}.json") in names]
    if not (all(states) if states else all(name.startswith(".") for name in names)):
        raise BenchcompareError(
            f"{folder} holds files that benchcompare did not write; choose another --dir"
        )


def _read_state(path: Path) -> _State | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=_State)
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def _matching(folder: Path, pattern: str) -> list[Path]:
    return [path for path in folder.glob("*") if re.fullmatch(pattern, path.name)]


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
