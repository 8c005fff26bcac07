"""Tell apart the rows of one name by their parameters, in the same way on every side."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from benchcompare.core.model import Measurements

# A row's parameters that have a value, as (field, value) pairs.
Variant = tuple[tuple[str, str], ...]

# Fields that state the problem, and not how it is solved. With another value of one of these, a
# kernel is never the same measurement.
_PROBLEM = re.compile(
    r"[a-z]\d?|.*(size|shape|dim|len|batch|type|precision|head|token|row|col|elem|byte|input).*",
    re.IGNORECASE,
)
_TUNING = re.compile(r".*(block|tile|group|warp|wave|grid).*", re.IGNORECASE)
_OTHER_SHAPES: Variant = (("shape", "other"),)


@dataclass(frozen=True)
class Listing:
    """One distinct list of rows, which many runs may share."""

    side: str
    block: Measurements


@dataclass
class _Kernel:
    """What the listings say of one name."""

    sides: dict[str, dict[Variant, None]] = field(default_factory=lambda: defaultdict(dict))
    crowded: set[Variant] = field(default_factory=set)  # Problems with several variants in one run.
    profiled: bool = False

    def problem(self, variant: Variant) -> Variant:
        """A profile does not state its problem: a launch shape may follow from tuning alone."""
        return () if self.profiled else _problem(variant)


def distinguish(listings: Sequence[Listing], over_time: bool) -> list[list[str]]:
    """For each listing of one machine and suite, a name for each row that only repeats share."""
    fields = list(dict.fromkeys(name for one in listings for name in one.block.parameters))
    if not fields:
        return [listing.block.kernels for listing in listings]
    kernels: dict[str, _Kernel] = defaultdict(_Kernel)
    keyed = [_keys(listing.block, fields) for listing in listings]
    for listing, keys in zip(listings, keyed, strict=True):
        seen = set()
        for name, variant in dict.fromkeys(keys):
            kernel = kernels[name]
            kernel.sides[listing.side][variant] = None
            kernel.profiled |= listing.block.calls is not None
            if (key := (name, kernel.problem(variant))) in seen:
                kernel.crowded.add(key[1])
            seen.add(key)
    labels = {
        (name, variant): f"{name} {suffix}" if suffix else name
        for name, kernel in kernels.items()
        for variant, suffix in _suffixes(_compared_as(kernel, over_time)).items()
    }
    return [_by_position(keys, kernels, labels) for keys in keyed]


def _keys(block: Measurements, fields: list[str]) -> list[tuple[str, Variant]]:
    """A field that tells rows apart in one file does so in every file that has it."""
    own = [name for name in fields if name in block.attributes]
    rows = zip(block.kernels, *(block.attributes[name] for name in own), strict=True)
    return [
        (row[0], tuple(pair for pair in zip(own, row[1:], strict=True) if pair[1])) for row in rows
    ]


@lru_cache(maxsize=4096)
def _problem(variant: Variant) -> Variant:
    return tuple(pair for pair in variant if _states_problem(pair[0]))


@lru_cache(maxsize=256)
def _states_problem(name: str) -> bool:
    return bool(_PROBLEM.fullmatch(name)) and not _TUNING.fullmatch(name)


def _compared_as(kernel: _Kernel, over_time: bool) -> dict[Variant, Variant]:
    """Variants that map to the same one are compared with each other."""
    every = [*{variant: None for side in kernel.sides.values() for variant in side}]
    if sum(map(bool, every)) < 2 or (kernel.profiled and () in every):
        # A profiler's summary pools its launch shapes, so the traces beside it must too.
        return dict.fromkeys(every, ())
    head, base = (kernel.sides.get(side, {}) for side in ("head", "base"))
    by_problem = defaultdict(list)
    for variant in every:
        by_problem[kernel.problem(variant)].append(variant)
    mapped = {variant: variant for variant in every}
    for problem, variants in by_problem.items():
        gone = [variant for variant in variants if variant in base and variant not in head]
        new = [variant for variant in variants if variant in head and variant not in base]
        kept = [variant for variant in variants if variant in head and variant in base]
        alone = problem not in kernel.crowded
        retuned = bool(gone and new and not kept)
        if len(variants) == 1 or (alone and over_time) or (retuned and (alone or kernel.profiled)):
            mapped |= dict.fromkeys(variants, problem)
        elif kernel.profiled and gone and new:
            mapped |= dict.fromkeys(gone + new, _OTHER_SHAPES)
    return mapped


def _suffixes(mapped: dict[Variant, Variant]) -> dict[Variant, str]:
    """What follows the name: the parameters that the kernel's variants do not all share."""
    distinct = set(mapped.values())
    uses = Counter(pair for variant in distinct for pair in variant)
    everywhere = len(distinct - {()})
    return {
        variant: " ".join(
            f"{k}={v}" for k, v in kept if len(distinct) > 1 and uses[k, v] < max(everywhere, 2)
        )
        for variant, kept in mapped.items()
    }


def _by_position(
    keys: Iterable[tuple[str, Variant]],
    kernels: dict[str, _Kernel],
    labels: dict[tuple[str, Variant], str],
) -> list[str]:
    """Version 1 of the store kept each row, in order, but not its parameters. Where such rows
    are as many as another file's variants, they are those variants."""
    names = []
    unstated: dict[str, list[int]] = defaultdict(list)
    for row, (name, variant) in enumerate(keys):
        names.append(labels[name, variant])
        if not variant:
            unstated[name].append(row)
    for name, rows in unstated.items():
        for variants in kernels[name].sides.values():
            stated = [variant for variant in variants if variant]
            if len(stated) == len(rows) > 1:
                for row, variant in zip(rows, stated, strict=True):
                    names[row] = labels[name, variant]
    return names
