"""Tell a watcher which files were used as input, so that no report is written over one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_paths: ContextVar[list[Path] | None] = ContextVar("paths", default=None)


def note_read(path: Path | None) -> None:
    if path and (paths := _paths.get()) is not None:
        paths.append(path)


@contextmanager
def watching_reads() -> Iterator[list[Path]]:
    paths: list[Path] = []
    token = _paths.set(paths)
    try:
        yield paths
    finally:
        _paths.reset(token)
