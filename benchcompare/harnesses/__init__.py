"""How to ask each benchmark harness for its results, and for only some of its cases."""

from __future__ import annotations

from collections.abc import Sequence

from benchcompare.core.model import Case


def rerun_command(format: str, cases: Sequence[Case]) -> str | None:
    """A shell line that runs `cases` again in the harness that writes `format`, if one is known."""
    return None
