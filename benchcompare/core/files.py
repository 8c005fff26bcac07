"""Write a file so that it is either whole or untouched."""

from __future__ import annotations

import contextlib
import os
import stat
from pathlib import Path

from benchcompare.core.errors import BenchcompareError


def write_atomically(path: Path, content: bytes) -> None:
    try:
        try:
            mode: int | None = path.stat().st_mode
        except FileNotFoundError:
            mode = None
        if mode is None or stat.S_ISREG(mode):
            _replace(Path(os.path.realpath(path)), content, mode)
        else:
            path.write_bytes(content)  # a pipe or a device must stay what it is
    except OSError as error:
        raise BenchcompareError(f"cannot write {path}: {error.strerror}") from None


def _replace(path: Path, content: bytes, mode: int | None) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with temporary.open("xb") as stream:
            if mode is not None:
                temporary.chmod(stat.S_IMODE(mode))
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        temporary.replace(path)
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()
