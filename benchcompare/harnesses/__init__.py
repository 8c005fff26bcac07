"""How to ask each benchmark harness for its results, and for only some of its cases."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from benchcompare.core.model import Case
    from benchcompare.harnesses.harness import Harness

# Each is a module of this package with a `HARNESS`, and is named like the format that it writes.
# A command gets the first that recognises it.
NAMES = (
    "pytest-benchmark",
    "go",
    "hyperfine",
    "perfxpert",
    "tritonbench",
    "kernelbench",
    "nvbench",
    "primbench",
    "google-benchmark",
    "plain",
)


def harness_named(name: str) -> Harness:
    return import_module(f"{__name__}.{name.replace('-', '_')}").HARNESS


def rerun_command(format: str, cases: Sequence[Case]) -> str | None:
    """A shell line that runs `cases` again in the harness that writes `format`, if one is known."""
    return harness_named(format).rerun_command(cases) if format in NAMES else None
