"""The files without timings that the user gives as context."""

from __future__ import annotations

import os
from collections.abc import Sequence

from benchcompare.core.model import Context

ContextInput = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


def load_context(paths: ContextInput) -> Context:
    if not paths:
        return Context()
    from benchcompare.formats.context import read_context

    return read_context([paths] if isinstance(paths, str | os.PathLike) else paths)
