"""Tell apart the rows of one name by their parameters, in the same way on every side."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from benchcompare.core.model import Measurements

# A row's parameters that have a value, as (field, value) pairs.
Variant = tuple[tuple[str, str], ...]

# Fields that state the problem. With another value, a kernel is not the same measurement.
_PROBLEM = re.compile(
    r"[a-z]{1,2}\d?|.*(size|shape|dim|len|batch|type|precision|head|token|rows|cols|elem).*",
    re.IGNORECASE,
)
_OTHER_SHAPES = "other shapes"


@dataclass(frozen=True)
class Listing:
    """One distinct list of rows, which many runs may share."""

    side: str
    names: list[str]  # After renames.
    block: Measurements

    def variants(self) -> Iterable[Variant]:
        if not (fields := self.block.parameters):
            return [()] * len(self.names)
        rows = zip(*(self.block.attributes[name] for name in fields), strict=True)
        return [tuple(pair for pair in zip(fields, row, strict=True) if pair[1]) for row in rows]


@dataclass
class _Kernel:
    """What the listings say of one name."""

    sides: dict[str, dict[Variant, None]] = field(default_factory=lambda: defaultdict(dict))
    most_in_one_run: int = 0
    profiled: bool = False


def distinguish(listings: Sequence[Listing], over_time: bool) -> list[list[str]]:
    """For each listing of one machine and suite, a name for each row that only repeats share."""
    if not any(listing.block.parameters for listing in listings):
        return [listing.names for listing in listings]
    kernels: dict[str, _Kernel] = defaultdict(_Kernel)
    orders: dict[Variant, Variant] = {}
    keyed = [
        list(zip(listing.names, _in_one_order(listing.variants(), orders), strict=True))
        for listing in listings
    ]
    for listing, keys in zip(listings, keyed, strict=True):
        distinct = dict.fromkeys(keys)
        for name, variant in distinct:
            kernels[name].sides[listing.side][variant] = None
        for name, count in Counter(name for name, _ in distinct).items():
            kernel = kernels[name]
            kernel.most_in_one_run = max(kernel.most_in_one_run, count)
            kernel.profiled |= listing.block.calls is not None
    labels = {
        (name, variant): f"{name} {suffix}" if suffix else name
        for name, kernel in kernels.items()
        for variant, suffix in _suffixes(kernel, over_time).items()
    }
    return [_by_position(keys, kernels, labels) for keys in keyed]


def _in_one_order(variants: Iterable[Variant], seen: dict[Variant, Variant]) -> list[Variant]:
    """Files may list their columns in different orders, and the first order stands."""
    return [seen.setdefault(tuple(sorted(variant)), variant) for variant in variants]


def _suffixes(kernel: _Kernel, over_time: bool) -> dict[Variant, str]:
    """What follows the name, for each variant. Variants with the same suffix are compared."""
    every = [*{variant: None for side in kernel.sides.values() for variant in side}]
    stated = [variant for variant in every if variant]
    if len(stated) < 2 or (kernel.profiled and () in every):
        # A profiler's summary pools its launch shapes, so the traces beside it must too.
        return dict.fromkeys(every, "")
    head, base = (kernel.sides.get(side, {}).keys() for side in ("head", "base"))
    if over_time and kernel.most_in_one_run == 1 and _retuned(kernel, stated):
        return dict.fromkeys(every, "")
    compared = [variant for variant in stated if variant in head or variant in base] or stated
    shared = set.intersection(*map(set, compared))
    suffixes = {variant: _spelled(variant, shared) for variant in every}
    gone, new = [*base - head], [*head - base]
    one_each = len(head) == len(base) == 1
    if gone and new and (kernel.profiled or (one_each and _retuned(kernel, gone + new))):
        suffixes |= dict.fromkeys(gone + new, _OTHER_SHAPES if head & base else "")
    return suffixes


def _retuned(kernel: _Kernel, variants: list[Variant]) -> bool:
    """Do they differ only in how one problem was solved, such as by its tile or its grid?"""
    sets = list(map(set, variants))
    varying = {name for name, _ in set.union(*sets) - set.intersection(*sets)}
    return kernel.profiled or not any(map(_PROBLEM.fullmatch, varying))


def _spelled(variant: Variant, shared: set[tuple[str, str]]) -> str:
    return " ".join(f"{name}={value}" for name, value in variant if (name, value) not in shared)


def _by_position(
    keys: list[tuple[str, Variant]],
    kernels: dict[str, _Kernel],
    labels: dict[tuple[str, Variant], str],
) -> list[str]:
    """Version 1 of the store kept each row, in order, but not its parameters. Where such rows
    are as many as another file's variants, they are those variants."""
    names = list(map(labels.__getitem__, keys))
    unstated: dict[str, list[int]] = defaultdict(list)
    for row, (name, variant) in enumerate(keys):
        if not variant:
            unstated[name].append(row)
    for name, rows in unstated.items():
        for variants in kernels[name].sides.values():
            stated = [variant for variant in variants if variant]
            if len(stated) == len(rows) > 1:
                for row, variant in zip(rows, stated, strict=True):
                    names[row] = labels[name, variant]
    return names
