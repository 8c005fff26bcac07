"""Attach what context files and kernel names say to the columns of a data."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from benchcompare.core import phrases
from benchcompare.core.ck_names import fields_of, may_have_fields
from benchcompare.core.errors import SettingsError
from benchcompare.core.model import Bools, Build, Context, Dataset
from benchcompare.core.notes import Note

_WORD_END = re.compile(r"[^a-z0-9]|$")
_TILE = re.compile(r"\d+x\d+x\d+")


def attributes_of(data: Dataset, context: Context) -> dict[int, dict[str, str]]:
    """Column -> fields, from the result file, else the context, else the kernel's name."""
    by_tile: dict[str, list[dict[str, str]]] = defaultdict(list)
    for entry in context.unnamed:
        by_tile[entry.get("tile", "")].append(entry)
    found = dict(data.attributes)
    described = context.attributes or context.unnamed
    names = enumerate(data.kernels)
    columns = (column for column, name in names if described or may_have_fields(name))
    for column in {*columns, *found}:
        own = found.get(column, {})
        name = own.get("name") or data.kernels[column]
        short = name.partition(" ")[0]  # without the problem size
        fields = fields_of(name) | context.attributes.get(name, context.attributes.get(short, {}))
        if by_tile and (tile := _TILE.search(short)):
            fields = _agreed(by_tile.get(tile[0], []), fields) | fields
        if fields:
            found[column] = fields | own
    return found


def groups_of(data: Dataset, attributes: dict[int, dict[str, str]], field: str) -> list[str]:
    if field == "suite":
        return [suite or "(none)" for suite in data.suites]
    known = {key for fields in attributes.values() for key in fields}
    spelled = {key.lower().replace("-", "_").replace(" ", "_"): key for key in known}
    if (key := spelled.get(field.lower().replace("-", "_").replace(" ", "_"))) is None:
        raise SettingsError(
            f"--group-by {field}: no kernel has that field. There are: "
            f"{', '.join(sorted({'suite', *known}))}; --context may add more"
        )
    return [attributes.get(c, {}).get(key) or "(none)" for c in range(len(data.kernels))]


def builds_of(data: Dataset, missing: Bools, context: Context) -> dict[int, Build]:
    """Column -> the build that explains why it is missing."""
    broken = _broken(context)
    found = {}
    for column in np.flatnonzero(missing).tolist() if broken else ():
        # A package's workloads start with its name, so try the longest such prefix first.
        name = _plain(data.kernels[column])
        prefixes = [name[: end.start()] for end in _WORD_END.finditer(name)]
        for key in (*reversed(prefixes), _plain(data.suites[column])):
            if key in broken:
                if broken[key].reason:
                    found[column] = broken[key]
                break
    return found


def build_notes(context: Context, explained: dict[int, Build]) -> Iterator[Note]:
    """Builds that broke but explain no missing kernel are still worth a line."""
    used = {build.kernel for build in explained.values()}
    reasons = {build.reason for build in explained.values() if not build.cancelled}
    others = [b for b in _broken(context).values() if b.reason and b.kernel not in used]
    if failed := [
        f"{b.kernel} {b.reason}" for b in others if not b.cancelled and b.reason not in reasons
    ]:
        shown = "; ".join(failed[:5]) + (f"; and {len(failed) - 5} more" if failed[5:] else "")
        yield Note("build_failed", f"Builds that failed, of kernels not missing here: {shown}.")
    if cancelled := [build.kernel for build in others if build.cancelled]:
        message = (
            f"Builds that were cancelled, of kernels not missing here: {phrases.listed(cancelled)}."
        )
        yield Note("build_cancelled", message)


def _broken(context: Context) -> dict[str, Build]:
    """Each kernel's worst platform, by that platform's newest event."""
    ordered = sorted(context.builds, key=lambda build: build.finished)
    newest = {(build.kernel, build.platform): build for build in ordered}
    worst_last = sorted(newest.values(), key=lambda b: (bool(b.reason), not b.cancelled))
    return {_plain(build.kernel): build for build in worst_last if build.kernel}


def _plain(name: str) -> str:
    return name.lower().replace("-", "_")


def _agreed(entries: list[dict[str, str]], known: dict[str, str]) -> dict[str, str]:
    """The fields common to all registry entries that could be this kernel."""
    fitting = [
        e for e in entries if all(known.get(key, value) == value for key, value in e.items())
    ]
    return dict(sorted(set.intersection(*(set(e.items()) for e in fitting)))) if fitting else {}
