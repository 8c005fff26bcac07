"""Standard output for reports, and standard error for everything else."""

from __future__ import annotations

import contextlib
import io
import os
import sys
import time
from collections.abc import Iterator
from typing import TextIO

from benchcompare.core import progress
from benchcompare.core.errors import BenchcompareError
from benchcompare.core.phrases import clipped
from benchcompare.render.escaping import log_line, printable

_LINE_LENGTH = 2000
_QUIET_SECONDS = 0.7  # work shorter than this shows no progress


def use_utf8() -> None:
    """Whatever the locale, so that the same inputs give the same bytes."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def wants_colour() -> bool:
    return (
        _is_terminal(sys.stdout)
        and not os.environ.get("NO_COLOR")
        and os.environ.get("TERM") != "dumb"
    )


def show(report: str) -> None:
    """A reader that stops early, as `head` does, must not change the exit status."""
    if sys.stdout is None:
        return
    try:
        sys.stdout.write(report)
        sys.stdout.flush()
    except OSError as error:
        _discard(sys.stdout)
        if not isinstance(error, BrokenPipeError):
            raise BenchcompareError(f"cannot write standard output: {error.strerror}") from None


def complain(message: str) -> None:
    lines = (log_line(printable(clipped(line, _LINE_LENGTH))) for line in message.split("\n"))
    to_stderr("\n".join(lines) + "\n")


def to_stderr(text: str) -> None:
    if sys.stderr is None:
        return
    try:
        sys.stderr.write(text)
        sys.stderr.flush()
    except OSError:
        _discard(sys.stderr)


@contextlib.contextmanager
def showing_progress(plain_lines: bool = False) -> Iterator[None]:
    """One line that rewrites itself on a terminal; elsewhere, a line each if `plain_lines`."""
    on_terminal, start, drawn = _is_terminal(sys.stderr), time.monotonic(), False

    def listen(message: str, lasting: bool) -> None:
        nonlocal drawn
        if lasting and plain_lines:
            to_stderr("\r\x1b[K" * drawn)
            drawn = False
            complain(message)
        elif on_terminal and time.monotonic() - start > _QUIET_SECONDS:
            to_stderr(f"\r\x1b[K{clipped(printable(message), 79)}")
            drawn = True

    try:
        with progress.listening(listen):
            yield
    finally:
        to_stderr("\r\x1b[K" * drawn)


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def _discard(stream: TextIO) -> None:
    """Otherwise Python fails again when it flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
