"""Long work says what it is doing here, and the command line decides whether to show it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, bool], None]
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(message: str, *, lasting: bool = False) -> None:
    """A `lasting` message is worth a line in a log; any other is replaced by the next."""
    if listener := _listener.get():
        listener(message, lasting)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
