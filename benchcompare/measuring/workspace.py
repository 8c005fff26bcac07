"""The folder in which `measure` keeps each round, so that an interrupted job can resume."""

from __future__ import annotations

import fcntl
import hashlib
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import msgspec

from benchcompare.core import ci
from benchcompare.core.errors import BenchcompareError
from benchcompare.core.files import write_atomically

_STATE = "measure.json"


class _State(msgspec.Struct):
    job: str  # a digest of the commands and of the code that they measure
    finished: bool = False
    asked: dict[str, str] = {}  # saved run -> a digest of the kernels that it was asked for


class Workspace:
    """Holds `base/` and `head/`, which `compare` can read as sides, and `logs/`."""

    def __init__(self, folder: Path, job: str, resume: bool) -> None:
        self.folder = folder
        old = self._read_state()
        self.resumed = bool(resume and old and old.job == job and not old.finished and old.asked)
        self._state = old if old and self.resumed else _State(job)
        if not self.resumed:
            self._write_state()
            for part in ("base", "head", "logs"):
                shutil.rmtree(folder / part, ignore_errors=True)
        (folder / "logs").mkdir(exist_ok=True)

    def saved(self, round: int, side: str, kernels: list[str] | None) -> Path | None:
        """The run that an interrupted job already made for this very request."""
        name = f"{side}/round-{round:02}"
        path = self.folder / name
        return path if self._state.asked.get(name) == _digest(kernels) and path.exists() else None

    def save(self, round: int, side: str, kernels: list[str] | None, content: bytes) -> Path:
        name = f"{side}/round-{round:02}"
        write_atomically(self.folder / name, content)
        self._state.asked[name] = _digest(kernels)
        self._write_state()
        return self.folder / name

    def forget(self, path: Path) -> None:
        """So that a run which could not be read is made again."""
        self._state.asked.pop(path.relative_to(self.folder).as_posix(), None)
        self._write_state()

    def finish(self) -> None:
        self._state.finished = True
        self._write_state()

    def _read_state(self) -> _State | None:
        try:
            return msgspec.json.decode((self.folder / _STATE).read_bytes(), type=_State)
        except FileNotFoundError:
            if any(not path.name.startswith(".") for path in self.folder.iterdir()):
                raise BenchcompareError(
                    f"{self.folder} holds files that measure did not write; choose another --dir"
                ) from None
            return None
        except msgspec.DecodeError as error:
            raise BenchcompareError(
                f"{self.folder / _STATE}: {error}; choose another --dir"
            ) from None

    def _write_state(self) -> None:
        write_atomically(self.folder / _STATE, msgspec.json.encode(self._state))


@contextmanager
def open_workspace(folder: Path, commands: Mapping[str, str], resume: bool) -> Iterator[Workspace]:
    if not folder.exists():
        write_atomically(folder / ".gitignore", b"*\n")
    with (folder / ".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BenchcompareError(
                f"another measure is using {folder}; choose another --dir"
            ) from None
        yield Workspace(folder, _digest([dict(commands), ci.checkout_state()]), resume)


def _digest(content: object) -> str:
    return hashlib.sha256(ascii(content).encode()).hexdigest()
