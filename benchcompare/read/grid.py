"""Put every side's runs on the same columns: one for each suite and kernel name."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress, count, repeat

import numpy as np

from benchcompare.errors import InputError
from benchcompare.model import Floats, Grid, Ints, Run, Sheet
from benchcompare.read.identities import aligned
from benchcompare.read.matrices import Placed, build_side
from benchcompare.result import Note
from benchcompare.settings import Settings
from benchcompare.units import NS, Unit


@dataclass(frozen=True)
class _Listing:
    """One distinct list of names, which many runs may share."""

    suite: str
    kernels: list[str]  # after renames
    unit: Unit
    source: str
    compared: bool  # history adds no columns of its own


_ListingKey = tuple[int, str, Unit, str]


def tabulate(
    head: Sequence[Run],
    base: Sequence[Run] | None,
    settings: Settings,
    history: Sequence[Run] | None = None,
    expected: Sequence[str] = (),
) -> Grid:
    """`expected` names kernels that get a column even if no run has them."""
    sides = dict(
        zip(("head", "base", "history"), aligned(head, base or (), history or ()), strict=True)
    )
    listings: dict[_ListingKey, _Listing] = {}
    renamed: set[str] = set()
    for side, runs in sides.items():
        for run in runs:
            for sheet in run.sheets:
                if (key := _key(sheet, side)) not in listings:
                    names = sheet.kernels
                    if side != "head" and settings.rename:
                        names = _rename(sheet, settings.rename, renamed)
                    listings[key] = _Listing(
                        sheet.suite, names, sheet.unit, run.source, side != "history"
                    )
    index = _Index(list(listings.values()), expected, settings)
    columns = {key: index.columns(listing) for key, listing in listings.items()}
    placed = {
        side: [index.place(run, [columns[_key(s, side)] for s in run.sheets]) for run in runs]
        for side, runs in sides.items()
    }
    built = {
        side: build_side(runs, index.slices, len(index.kernels))
        for side, runs in placed.items()
        if runs
    }
    described = [pair for side in ("base", "head") for p in placed[side] for pair in p.pairs()]
    return Grid(
        suites=index.suites,
        kernels=index.kernels,
        units=np.array([unit.name for unit in index.known_units], object)[index.unit_of],
        higher_is_better=np.array([u.higher_is_better for u in index.known_units])[index.unit_of],
        suite_columns=index.slices,
        attributes={
            int(at[row]): fields
            for sheet, at in described
            for row, fields in sheet.attributes.items()
            if at[row] >= 0
        },
        fast_p_suites=frozenset(sheet.suite for sheet, _ in described if sheet.fast_p),
        head=built["head"],
        base=built.get("base"),
        history=built.get("history"),
        notes=[
            Note("unused_rename", f"--rename {old}={new} matches no kernel in base.")
            for old, new in settings.rename.items()
            if old not in renamed and base
        ],
    )


def _key(sheet: Sheet, side: str) -> _ListingKey:
    return id(sheet.kernels), sheet.suite, sheet.unit, side


def _rename(sheet: Sheet, rename: Mapping[str, str], used: set[str]) -> list[str]:
    present = set(sheet.kernels)
    prefix = f"{sheet.suite}/"
    new_names = {}
    for old, new in rename.items():
        short = old if old in present else old.removeprefix(prefix)
        if short in present:
            used.add(old)
            new_names[short] = new.removeprefix(prefix)
    names = list(map(new_names.get, sheet.kernels, sheet.kernels))
    if len(set(names)) < len(present):
        raise InputError(f"--rename would merge two kernels of base: {', '.join(new_names)}")
    return names


class _Index:
    """Decides the columns, and maps each listing's names to them (-1 if left out)."""

    def __init__(self, listings: list[_Listing], expected: Sequence[str], settings: Settings):
        names: dict[str, dict[str, None]] = defaultdict(dict)
        last: dict[str, list[str]] = {}
        for listing in listings:
            if listing.compared and last.get(listing.suite) is not listing.kernels:
                names[listing.suite].update(dict.fromkeys(listing.kernels))
                last[listing.suite] = listing.kernels
        if settings.suites and (unknown := set(settings.suites) - set(names)) and "" not in names:
            raise InputError(f"--suite {min(unknown)}: the suites are {', '.join(sorted(names))}")
        self._homes = _homes(names, listings, settings.suites)
        unnamed = [name for name in names.pop("", ()) if name not in self._homes]
        if settings.suites:
            if not set(settings.suites) & set(names):
                raise InputError(f"--suite {settings.suites[0]}: no file names that suite")
            unnamed = []
        unnamed += (n for n in expected if not any(n in known for known in names.values()))
        names[""] = dict.fromkeys(unnamed)
        self._column: dict[str, dict[str, int]] = {}
        self.slices: dict[str, slice] = {}
        kernels: list[str] = []
        for suite in sorted(names):
            kept = sorted(names[suite]) if suite in (settings.suites or names) else []
            if settings.filter:
                kept = list(compress(kept, map(settings.filter.search, kept)))
            if kept:
                self._column[suite] = dict(zip(kept, count(len(kernels))))
                self.slices[suite] = slice(len(kernels), len(kernels) + len(kept))
                kernels += kept
        if not kernels:
            cause = f"--filter {settings.filter.pattern}" if settings.filter else "the input"
            raise InputError(f"{cause} matches no kernel, so there is nothing to compare")
        self.kernels = np.array(kernels, object)
        self.suites = np.repeat(
            np.array(list(self._column), object), list(map(len, self._column.values()))
        )
        self.known_units = [NS]
        self.unit_of = np.zeros(len(kernels), np.intp)
        self._has_unit = np.zeros(len(kernels), bool)

    def columns(self, listing: _Listing) -> Ints:
        unnamed = self._column.get("", {})
        if listing.suite:
            # History may name a suite that the compared files leave out.
            lookup = self._column.get(listing.suite, {} if listing.compared else unnamed)
        else:
            lookup = unnamed | {
                name: self._column.get(suite, {}).get(name, -1)
                for name, suite in self._homes.items()
            }
        size = len(listing.kernels)
        columns = np.fromiter(map(lookup.get, listing.kernels, repeat(-1)), np.intp, size)
        self._claim_unit(columns[columns >= 0], listing)
        return columns

    def _claim_unit(self, columns: Ints, listing: _Listing) -> None:
        if listing.unit not in self.known_units:
            self.known_units.append(listing.unit)
        convertible = np.array([_kind(unit) == _kind(listing.unit) for unit in self.known_units])
        for column in columns[self._has_unit[columns] & ~convertible[self.unit_of[columns]]]:
            raise InputError(
                f"{listing.source}: {self.kernels[column]} is in {listing.unit.name} here and in "
                f"{self.known_units[self.unit_of[column]].name} elsewhere; they cannot be compared"
            )
        new = columns[~self._has_unit[columns]]
        self.unit_of[new], self._has_unit[new] = self.known_units.index(listing.unit), True

    def place(self, run: Run, columns: list[Ints]) -> Placed:
        """The run with each value in its column's unit, where one file has MB and another GB."""
        sheets = list(run.sheets)
        for index, (sheet, at) in enumerate(zip(run.sheets, columns, strict=True)):
            if sheet.unit.family:
                sizes = np.array([unit.size for unit in self.known_units])
                sheets[index] = _scaled(sheet, sheet.unit.size / sizes[self.unit_of[at]])
        return Placed(replace(run, sheets=sheets), columns)


def _kind(unit: Unit) -> tuple[str, bool]:
    return unit.family or unit.name, unit.higher_is_better


def _scaled(sheet: Sheet, factors: Floats) -> Sheet:
    baseline = sheet.baseline
    with np.errstate(over="ignore"):
        return replace(
            sheet,
            values=replace(sheet.values, typical=sheet.values.typical * factors),
            baseline=baseline and replace(baseline, typical=baseline.typical * factors),
            resolution=None if sheet.resolution is None else sheet.resolution * factors,
        )


def _homes(
    names: Mapping[str, Mapping[str, None]], listings: list[_Listing], chosen: Sequence[str]
) -> dict[str, str]:
    """The suite of each kernel that some file lists without one."""
    homeless = [listing for listing in listings if not listing.suite]
    homes: dict[str, str] = {}
    if not homeless or not any(names):
        return homes
    sources = {name: listing.source for listing in homeless for name in listing.kernels}
    for suite in sorted(filter(None, names), key=lambda suite: suite not in chosen):
        for name in names[suite].keys() & sources.keys():
            if homes.setdefault(name, suite) != suite and (not chosen or suite in chosen):
                raise InputError(
                    f"{sources[name]}: names no suite, and {name} is in both {homes[name]} and "
                    f"{suite}; choose one with --suite, or add a suite column"
                )
    return homes
