"""Divide runs that hold several backends or commands into runs of each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from benchcompare.core.model import Measurements, Run


def by_candidate(runs: Sequence[Run]) -> dict[str, list[Run]]:
    """Rows say which alternative they are in `backend`, and which problem in `input`."""
    found: dict[str, list[Run]] = defaultdict(list)
    for run in runs:
        blocks: dict[str, list[Measurements]] = defaultdict(list)
        for block in run.measurements:
            rows: dict[str, list[int]] = defaultdict(list)
            for row, backend in enumerate(block.attributes.get("backend", ())):
                rows[backend].append(row)
            for backend, own in rows.items():
                blocks[backend].append(_by_problem(block.at(np.array(own))))
        for backend, own_blocks in blocks.items():
            found[backend or "(none)"].append(replace(run, measurements=own_blocks))
    return dict(found)


def _by_problem(block: Measurements) -> Measurements:
    problems = block.attributes.get("input") or [""] * len(block.kernels)
    return replace(
        block,
        kernels=[problem or "all" for problem in problems],
        baseline=None,
        recommended=None,
        identities=None,
        parameters=tuple(name for name in block.parameters if name != "backend"),
    )
