"""The earlier runs that a comparison may learn noise from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from benchcompare.core.model import Run
from benchcompare.core.notes import Note
from benchcompare.sources.machines import machine_of
from benchcompare.sources.selection import before_head, machines, on_heads_machines
from benchcompare.sources.sides import SideInput, SideReader

MAX_PAST_RUNS = 60  # Of each suite. Older runs say little about today's noise.


def read_history(
    reader: SideReader, history: SideInput, head: Sequence[Run], base: Sequence[Run]
) -> list[Run]:
    """The latest runs from head's machines, less any that is itself being compared."""
    compared = {(run.digest, run.label) for run in (*head, *base)}
    offered: list[Run] = []

    def choose(runs: list[Run]) -> list[Run]:
        offered.extend(runs)
        earlier = [r for r in before_head(runs, head) if (r.digest, r.label) not in compared]
        return _recent(on_heads_machines(earlier, head, reader.options.machine))

    runs = choose(reader.read(history, choose, may_be_empty=True))
    if not runs:
        message = "The history has no earlier run, so it is not used."
        if offered and not on_heads_machines(offered, head, reader.options.machine):
            message = (
                f"The history is not used: it is from {machines(offered)}. If head was measured "
                "there, say so with --machine."
            )
        reader.notes.append(Note("history_unused", message, prominent=True))
    return runs


def _recent(runs: list[Run]) -> list[Run]:
    seen: Counter[tuple[str, str]] = Counter()
    kept = []
    for run in reversed(runs):
        groups = {(machine_of(run), block.suite) for block in run.measurements}
        seen.update(groups)
        if any(seen[group] <= MAX_PAST_RUNS for group in groups):
            kept.append(run)
    return kept[::-1]
