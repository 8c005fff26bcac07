"""Give a kernel the same suite in every file, where some name it differently or not at all."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from benchcompare.core.errors import InputError
from benchcompare.core.model import Measurements, Run

Sides = Mapping[str, list[Run]]


def in_common_suites(sides: Sides, chosen: Sequence[str]) -> dict[str, list[Run]]:
    """`chosen` are the suites that the user asked for, if any."""
    sides = _without_levels(sides)
    named = _suites(sides["head"]) | _suites(sides["base"])
    if unknown := set(chosen) - named:
        if not set(chosen) & named and "" in named:
            raise InputError(f"--suite {chosen[0]}: no file names that suite")
        if "" not in named:
            raise InputError(f"--suite {min(unknown)}: the suites are {', '.join(sorted(named))}")
    if named == {""}:  # History may name a suite that the compared files leave out.
        return {**sides, "history": with_blocks(sides["history"], lambda b: [replace(b, suite="")])}
    homes = _homes(sides, chosen)
    return {side: with_blocks(runs, lambda b: _rehomed(b, homes)) for side, runs in sides.items()}


def _suites(runs: list[Run]) -> set[str]:
    return {block.suite for run in runs for block in run.measurements}


def with_blocks(runs: list[Run], change: Callable[[Measurements], list[Measurements]]) -> list[Run]:
    """`runs`, with each block of measurements changed into any number of others."""
    return [
        replace(run, measurements=[new for block in run.measurements for new in change(block)])
        for run in runs
    ]


def _without_levels(sides: Sides) -> Sides:
    """One driver writes `kernelbench-rocm:level1` where the published file has no level."""
    names = {side: _suites(runs) for side, runs in sides.items()}
    whole: dict[str, str] = {}
    for own, other in (("head", "base"), ("base", "head")):
        parts = [name for name in names[own] - names[other] if ":" in name]
        stems = [name.partition(":")[0] for name in parts]
        # Two levels may hold kernels of the same name, so they are never merged.
        whole |= {
            part: stem
            for part, stem in zip(parts, stems, strict=True)
            if stem in names[other] - names[own] and not _collide(sides[own], stem)
        }
    if not whole:
        return sides
    return {
        side: with_blocks(runs, lambda b: [replace(b, suite=whole.get(b.suite, b.suite))])
        for side, runs in sides.items()
    }


def _collide(runs: list[Run], stem: str) -> bool:
    suite_of: dict[str, str] = {}
    return any(
        suite_of.setdefault(name, block.suite) != block.suite
        for run in runs
        for block in run.measurements
        if block.suite.startswith(f"{stem}:")
        for name in block.kernels
    )


def _homes(sides: Sides, chosen: Sequence[str]) -> dict[str, str]:
    """The suite of each kernel that some file lists without one."""
    sources = {
        name: run.source
        for runs in sides.values()
        for run in runs
        for block in run.measurements
        if not block.suite
        for name in block.kernels
    }
    names: dict[str, set[str]] = defaultdict(set)
    for run in (*sides["head"], *sides["base"]) if sources else ():
        for block in run.measurements:
            names[block.suite].update(block.kernels)
    homes: dict[str, str] = {}
    for suite in sorted(filter(None, names), key=lambda suite: (suite not in chosen, suite)):
        for name in sorted(names[suite] & sources.keys()):
            if homes.setdefault(name, suite) != suite and (not chosen or suite in chosen):
                raise InputError(
                    f"{sources[name]}: names no suite, and {name} is in both {homes[name]} and "
                    f"{suite}; choose one with --suite, or add a suite column"
                )
    return homes


def _rehomed(block: Measurements, homes: Mapping[str, str]) -> list[Measurements]:
    if block.suite or not homes:
        return [block]
    rows: dict[str, list[int]] = defaultdict(list)
    for row, name in enumerate(block.kernels):
        rows[homes.get(name, "")].append(row)
    if len(rows) == 1:
        return [replace(block, suite=next(iter(rows)))]
    return [replace(block.at(np.array(some)), suite=suite) for suite, some in rows.items()]
