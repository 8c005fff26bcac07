"""The earlier runs that a comparison may learn noise from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from benchcompare.core.model import Run
from benchcompare.core.notes import Note
from benchcompare.sources.selection import machines, on_machine
from benchcompare.sources.sides import SideInput, SideReader

MAX_PAST_RUNS = 60  # Of each suite. Older runs say little about today's noise.
_STORED_RUNS = 10 * MAX_PAST_RUNS  # each suite may have been recorded on its own


def read_history(
    reader: SideReader, history: SideInput, head: Sequence[Run], base: Sequence[Run]
) -> list[Run]:
    """The latest runs from head's machine, less any that is itself being compared."""
    compared = {(run.digest, run.label) for run in (*head, *base)}
    offered: list[Run] = []

    def choose(runs: list[Run]) -> list[Run]:
        offered.extend(runs)
        earlier = [run for run in runs if (run.digest, run.label) not in compared]
        return on_machine(earlier, head, reader.options.machine)[-_STORED_RUNS:]

    runs = _recent(choose(reader.read(history, choose, may_be_empty=True)))
    if not runs:
        message = "The history has no earlier run, so it is not used."
        if offered and not on_machine(offered, head, reader.options.machine):
            message = (
                f"The history is not used: it is from {machines(offered)}. If head was measured "
                "there, say so with --machine."
            )
        reader.notes.append(Note("history_unused", message, prominent=True))
    return runs


def _recent(runs: list[Run]) -> list[Run]:
    seen: Counter[str] = Counter()
    kept = []
    for run in reversed(runs):
        suites = {block.suite for block in run.measurements}
        seen.update(suites)
        if any(seen[suite] <= MAX_PAST_RUNS for suite in suites):
            kept.append(run)
    return kept[::-1]
