"""A base for the kernels that a store's latest commit lacks, from the commits before it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from benchcompare.core.model import Run
from benchcompare.sources.machines import machine_of, machines_in


def kernels_from_earlier(
    head: Sequence[Run], base: Sequence[Run], earlier: Iterable[Run]
) -> Iterator[Run]:
    """A commit may have been recorded only in part, and the rest of head must not pass as new.

    `earlier` has the newest run first, and is read only as far as is needed.
    """
    several = len(machines_in(head)) > 1

    def keys(run: Run, names: Iterable[str]) -> list[tuple[str, str]]:
        machine = machine_of(run) if several else ""
        return [(machine, name) for name in names]

    def kernels(runs: Sequence[Run]) -> set[tuple[str, str]]:
        return {key for run in runs for b in run.measurements for key in keys(run, b.kernels)}

    wanted = kernels(head) - kernels(base)
    found: set[tuple[str, str]] = set()
    commit = None
    for run in earlier if wanted else ():
        if (run.commit or run.time) != commit:  # Every run of a kernel's latest commit counts.
            commit, wanted = run.commit or run.time, wanted - found
        if not wanted:
            return
        blocks = []
        for block in run.measurements:
            if rows := [row for row, key in enumerate(keys(run, block.kernels)) if key in wanted]:
                blocks.append(block.at(np.array(rows)))
                found.update(keys(run, blocks[-1].kernels))
        if blocks:
            yield replace(run, measurements=blocks)
