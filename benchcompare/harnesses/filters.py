"""Regular expressions that select kernels by name."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

# Only what is special in every common dialect. C++ refuses `\]` and `\}`, and others `\-`.
_SPECIAL = re.compile(r"[\\.^$*+?()\[{|]")
_BATCH_BYTES = 20_000  # C++ fails to compile a pattern of about 100 kB.


def escaped(name: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", name)


def anchored_regex(names: Iterable[str]) -> str:
    return "^(" + "|".join(map(escaped, names)) + ")$"


def batches(names: Iterable[str]) -> Iterator[list[str]]:
    """The distinct names, in groups that each make a pattern of a safe size."""
    batch: list[str] = []
    size = 0
    for name in dict.fromkeys(names):
        if batch and size + len(name.encode()) > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(name)
        size += len(name.encode()) + 1
    if batch:
        yield batch
