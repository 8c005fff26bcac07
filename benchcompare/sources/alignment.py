"""Put every side's runs on the same columns: one for each machine, suite and kernel."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from benchcompare.core.errors import InputError
from benchcompare.core.model import Dataset, Floats, Group, Measurements, Run, Side
from benchcompare.core.notes import Note
from benchcompare.core.settings import Settings
from benchcompare.formats.registry import reconciled
from benchcompare.sources.attributes import attributes_of, predictions_of
from benchcompare.sources.identities import with_common_names
from benchcompare.sources.index import Index
from benchcompare.sources.machines import on_machines
from benchcompare.sources.matrices import Placed, build_side, stand_in_for_zero
from benchcompare.sources.parameters import Listing, distinguish
from benchcompare.sources.suites import in_common_suites, with_blocks


def align(
    head: Sequence[Run],
    base: Sequence[Run] | None,
    settings: Settings,
    history: Sequence[Run] | None = None,
    expected: Sequence[str] = (),
    *,
    over_time: bool = False,
) -> Dataset:
    """`expected` names kernels that get a column even if no run has them.

    With `over_time`, head is a history: each group's rows keep the order of its runs.
    """
    given = with_common_names(*reconciled(head, base or (), history or ()))
    sides = dict(zip(("head", "base", "history"), given, strict=True))
    renamed: set[str] = set()
    for side in ("base", "history") if settings.rename else ():
        sides[side] = [_renamed(run, settings.rename, renamed) for run in sides[side]]
    sides = in_common_suites(sides, settings.suites)
    sides = _with_common_fields(sides)
    machines = on_machines(sides, settings.reading.machine)
    if not over_time:
        sides = {side: _with_needed_placeholders(sides[side], machines[side]) for side in sides}

    listings: dict[Group, dict[object, Listing]] = defaultdict(dict)
    for side, runs in sides.items():
        for run, machine in zip(runs, machines[side], strict=True):
            for block in run.measurements:
                listing = Listing(side, block)
                listings[Group(machine, block.suite)].setdefault(_key(side, block), listing)
    kernels = {
        group: dict(zip(known, distinguish(list(known.values()), over_time), strict=True))
        for group, known in listings.items()
    }
    index = Index(listings, kernels, expected, settings)

    placed: dict[str, list[Placed]] = {side: [] for side in sides}
    for side, runs in sides.items():
        for run, machine in zip(runs, machines[side], strict=True):
            blocks, columns = [], []
            for block in run.measurements:
                at = index.columns(Group(machine, block.suite), _key(side, block), run.source)
                blocks.append(_scaled(block, index.factors(block.unit, at)))
                columns.append(at)
            placed[side].append(Placed(replace(run, measurements=blocks), columns))

    size = len(index.kernels)
    built: dict[str, Side] = {
        side: build_side(runs, index.groups, size, over_time)
        for side, runs in placed.items()
        if runs
    }
    attributes, differences = attributes_of(placed["head"], placed["base"], size)
    compared = [block for run in (*sides["head"], *sides["base"]) for block in run.measurements]
    return Dataset(
        machines=index.machines,
        suites=index.suites,
        kernels=index.kernels,
        names=index.names,
        units=index.per_column([unit.name for unit in index.units], object),
        higher_is_better=index.per_column([unit.higher_is_better for unit in index.units], bool),
        zero=stand_in_for_zero(list(built.values())),
        groups=index.groups,
        attributes=attributes,
        differences=differences,
        predictions=predictions_of(placed["head"]),
        metrics=sorted({block.metric for block in compared} - {""}),
        fast_p_suites=frozenset(block.suite for block in compared if block.fast_p),
        head=built["head"],
        base=built.get("base"),
        history=built.get("history"),
        notes=[
            Note("unused_rename", f"--rename {old}={new} matches no kernel in base.", subject=old)
            for old, new in settings.rename.items()
            if old not in renamed and base
        ],
    )


def _key(side: str, block: Measurements) -> object:
    """Equal lists are one object by now (see `SideReader`), so their ids stand for them."""
    fields = tuple((name, id(texts)) for name, texts in block.attributes.items())
    return side, id(block.kernels), fields, block.parameters, block.unit, block.metric


def _renamed(run: Run, rename: Mapping[str, str], used: set[str]) -> Run:
    blocks = []
    for block in run.measurements:
        present = set(block.kernels)
        prefix = f"{block.suite}/"
        new_names = {}
        for old, new in rename.items():
            short = old if old in present else old.removeprefix(prefix)
            if short in present:
                used.add(old)
                new_names[short] = new.removeprefix(prefix)
        names = list(map(new_names.get, block.kernels, block.kernels))
        if len(set(names)) < len(present):
            raise InputError(f"--rename would merge two kernels of base: {', '.join(new_names)}")
        blocks.append(replace(block, kernels=names) if new_names else block)
    return replace(run, measurements=blocks)


def _with_common_fields(sides: dict[str, list[Run]]) -> dict[str, list[Run]]:
    """`M` in one file is `m` in another, unless some file has both."""
    blocks = [block for runs in sides.values() for run in runs for block in run.measurements]
    layouts = dict.fromkeys(tuple(block.attributes) for block in blocks)
    if any(len(set(map(str.lower, names))) < len(names) for names in layouts):
        return sides
    first: dict[str, str] = {}
    spelled = {name: first.setdefault(name.lower(), name) for names in layouts for name in names}
    if len(first) == len(spelled):
        return sides

    def respelled(block: Measurements) -> list[Measurements]:
        attributes = {spelled[name]: texts for name, texts in block.attributes.items()}
        parameters = tuple(spelled[name] for name in block.parameters)
        return [replace(block, attributes=attributes, parameters=parameters)]

    return {side: with_blocks(runs, respelled) for side, runs in sides.items()}


def _with_needed_placeholders(runs: list[Run], machines: list[str]) -> list[Run]:
    """A rerun of a few kernels says nothing of the rest."""
    blocks = [(on, b) for on, run in zip(machines, runs, strict=True) for b in run.measurements]
    if not any(block.placeholders for _, block in blocks):
        return runs
    seen = {(on, b.suite, name) for on, b in blocks if not b.placeholders for name in b.kernels}

    def needed(block: Measurements, machine: str) -> Measurements:
        if not block.placeholders:
            return block
        keys = [(machine, block.suite, name) for name in block.kernels]
        rows = [row for row, key in enumerate(keys) if key not in seen]
        seen.update(keys)
        return block.at(np.array(rows, np.intp))

    return [
        replace(run, measurements=[needed(block, machine) for block in run.measurements])
        for run, machine in zip(runs, machines, strict=True)
    ]


def _scaled(block: Measurements, factors: Floats | None) -> Measurements:
    if factors is None:
        return block
    baseline = block.baseline
    with np.errstate(over="ignore"):
        return replace(
            block,
            values=replace(block.values, typical=block.values.typical * factors),
            baseline=baseline and replace(baseline, typical=baseline.typical * factors),
            resolution=None if block.resolution is None else block.resolution * factors,
        )
