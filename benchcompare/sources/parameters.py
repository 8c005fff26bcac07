"""Tell apart the rows of one name by their parameters, in the same way on every side."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from benchcompare.core.model import Measurements

# A row's value of each parameter of its suite, or "" where it has none.
Variant = tuple[str, ...]

# Fields that state the problem, and not how it is solved. With another value of one of these, a
# kernel is never the same measurement.
_PROBLEM = re.compile(
    r"[a-z]\d?|op|.*(size|shape|dim|len|batch|type|precision|head|token|row|col|elem|byte|input"
    r"|layout|trans|causal|stride|width|height|channel|direction).*",
    re.IGNORECASE,
)
_TUNING = re.compile(r".*(block|tile|group|warp|wave|grid).*", re.IGNORECASE)


@dataclass(frozen=True)
class Listing:
    """One distinct list of rows, which many runs may share."""

    side: str
    block: Measurements


@dataclass
class _Kernel:
    """The variants of one name that each listing has. The dicts serve as ordered sets."""

    listings: list[tuple[str, dict[Variant, None]]] = field(default_factory=list)
    profiled: bool = False

    def variants(self, *sides: str) -> dict[Variant, None]:
        found: dict[Variant, None] = {}
        for side, variants in self.listings:
            if not sides or side in sides:
                found |= variants
        return found


def distinguish(listings: Sequence[Listing], over_time: bool) -> list[list[str]]:
    """For each listing of one machine and suite, a name for each row that only repeats share."""
    # A field that tells rows apart in one file does so in every file that has it.
    fields = list(dict.fromkeys(name for one in listings for name in one.block.parameters))
    fields = [name for name in fields if not _is_constant(name, listings)]
    if not fields:
        return [listing.block.kernels for listing in listings]
    kernels: dict[str, _Kernel] = defaultdict(_Kernel)
    for listing in listings:
        by_name: dict[str, dict[Variant, None]] = defaultdict(dict)
        for name, variant in _rows(listing.block, fields):
            by_name[name][variant] = None
        for name, variants in by_name.items():
            kernels[name].listings.append((listing.side, variants))
            kernels[name].profiled |= listing.block.calls is not None
    problem = [bool(_PROBLEM.fullmatch(f)) and not _TUNING.fullmatch(f) for f in fields]
    labels = {
        name: _labels(name, fields, _compared_as(kernel, problem, over_time))
        for name, kernel in kernels.items()
    }
    return [_labelled(listing.block, fields, kernels, labels) for listing in listings]


def _is_constant(name: str, listings: Sequence[Listing]) -> bool:
    return len({value for one in listings for value in one.block.attributes.get(name, [""])}) == 1


def _rows(block: Measurements, fields: list[str]) -> Iterable[tuple[str, Variant]]:
    columns = (block.attributes.get(name) or [""] * len(block.kernels) for name in fields)
    return zip(block.kernels, zip(*columns, strict=True), strict=True)


def _compared_as(
    kernel: _Kernel, problem: list[bool], over_time: bool
) -> dict[Variant, Variant | None]:
    """Variants that map to the same one are compared with each other.

    `problem` says which fields state the problem. None stands for a profile's other shapes.
    """
    every, unstated = kernel.variants(), ("",) * len(problem)
    if len(every.keys() - {unstated}) < 2 or (kernel.profiled and unstated in every):
        # A profiler's summary pools its launch shapes, so the traces beside it must too.
        return dict.fromkeys(every, unstated)
    mapped: dict[Variant, Variant | None] = {variant: variant for variant in every}
    if all(problem) and not kernel.profiled:
        return mapped
    # A profile does not state its problem: a launch shape may follow from tuning alone.
    kept = [False] * len(problem) if kernel.profiled else problem
    by_problem = defaultdict(list)
    for variant in every:
        by_problem[
            tuple([value if keep else "" for value, keep in zip(variant, kept, strict=True)])
        ].append(variant)
    head, base = kernel.variants("head").keys(), kernel.variants("base").keys()
    for shared, variants in by_problem.items():
        if len(variants) == 1:
            mapped[variants[0]] = shared
            continue
        before, after = base & variants, head & variants
        alone = all(len(listed.keys() & variants) < 2 for _, listed in kernel.listings)
        retuned = bool(before and after and not before & after)
        if (alone and over_time) or (retuned and (alone or kernel.profiled)):
            mapped |= dict.fromkeys(variants, shared)
        elif kernel.profiled and before - after and after - before:
            mapped |= dict.fromkeys(before ^ after)
    return mapped


def _labels(
    name: str, fields: list[str], mapped: dict[Variant, Variant | None]
) -> dict[Variant, str]:
    """The name, followed by the parameters that the kernel's variants do not all share."""
    distinct = set(mapped.values())
    if len(distinct) == 1:
        return dict.fromkeys(mapped, name)
    stated = [variant for variant in distinct if variant and any(variant)]
    spellings = []
    for at, parameter in enumerate(fields):
        values = {variant[at] for variant in stated}
        shown = len(values) > 1 or len(stated) == 1
        spellings.append({value: f" {parameter}={value}" * shown for value in values} | {"": ""})
    return {
        variant: name
        + ("".join(map(dict.__getitem__, spellings, kept)) if kept else " other shapes")
        for variant, kept in mapped.items()
    }


def _labelled(
    block: Measurements,
    fields: list[str],
    kernels: dict[str, _Kernel],
    labels: dict[str, dict[Variant, str]],
) -> list[str]:
    names = [labels[name][variant] for name, variant in _rows(block, fields)]
    if any(name in block.attributes for name in fields):
        return names
    # Version 1 of the store kept each row, in order, but not its parameters. Where such rows are
    # as many as another file's variants, they are those variants.
    rows_of: dict[str, list[int]] = defaultdict(list)
    for row, name in enumerate(block.kernels):
        rows_of[name].append(row)
    for name, rows in rows_of.items():
        for _, variants in kernels[name].listings:
            if len(variants) == len(rows) > 1:
                for row, variant in zip(rows, variants, strict=True):
                    names[row] = labels[name][variant]
    return names
