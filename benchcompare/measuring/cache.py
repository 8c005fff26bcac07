"""The folders that hold built checkouts. All jobs share them, and only the latest are kept."""

from __future__ import annotations

import fcntl
import os
import re
import shutil
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from benchcompare.core.files import write_atomically
from benchcompare.measuring.workspace import digest

MOST_CHECKOUTS = 10  # Enough for the two ends and every step of a search through 256 commits.
_NAME = re.compile(r"[0-9a-f]{16}")


def cache_folder() -> Path:
    caches = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(caches, "benchcompare", "checkouts").resolve()


def slot_for(identity: object) -> Path:
    return cache_folder() / digest(identity)[:16]


@contextmanager
def holding(slot: Path) -> Iterator[None]:
    """Make the slot if need be. Meanwhile, other jobs neither use it nor remove it."""
    if not (ignore := slot.parent / ".gitignore").exists():
        write_atomically(ignore, b"*\n")  # In CI, the cache is often inside the working tree.
    while True:
        slot.mkdir(exist_ok=True)
        with _locked(slot, fcntl.LOCK_EX) as lock:
            if os.fstat(lock).st_nlink:  # Otherwise another job removed it while this one waited.
                os.utime(slot)
                clear(keep=MOST_CHECKOUTS)
                yield
                return


def clear(keep: int = 0) -> int:
    """Remove all but the latest checkouts, and those in use. Returns how many went."""
    ages = {}
    for slot in cache_folder().glob("*"):
        with suppress(FileNotFoundError):
            if _NAME.fullmatch(slot.name):
                ages[slot] = slot.stat().st_mtime_ns
    removed = 0
    for slot in sorted(ages, key=ages.__getitem__, reverse=True)[keep:]:
        with (
            suppress(BlockingIOError, FileNotFoundError),
            _locked(slot, fcntl.LOCK_EX | fcntl.LOCK_NB),
        ):
            empty(slot)
            slot.rmdir()
            removed += 1
    return removed


def empty(slot: Path) -> None:
    """Files go first, so that a checkout that is half removed is never taken for a built one."""
    for path in sorted(slot.iterdir(), key=Path.is_dir):
        if path.is_symlink() or not path.is_dir():
            path.unlink()
            continue
        for folder, _, _ in os.walk(path):  # Go and Bazel make folders that are read-only.
            Path(folder).chmod(stat.S_IRWXU)
        shutil.rmtree(path)


@contextmanager
def _locked(folder: Path, mode: int) -> Iterator[int]:
    with ExitStack() as stack:
        lock = os.open(folder, os.O_RDONLY)
        stack.callback(os.close, lock)
        fcntl.flock(lock, mode)
        yield lock
