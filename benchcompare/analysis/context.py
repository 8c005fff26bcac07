"""Attach what context files and kernel names say to the columns of a data."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchcompare.core import phrases
from benchcompare.core.errors import SettingsError
from benchcompare.core.model import Bools, Build, Context, Dataset, Objects
from benchcompare.core.names import fields_of, may_have_fields
from benchcompare.core.notes import Note

_WORD_END = re.compile(r"[^a-z0-9]|$")
_TILE = re.compile(r"\d+x\d+x\d+")


def with_context(data: Dataset, context: Context) -> Dataset:
    """Add the fields that context files and kernel names give. The result file's own stand."""
    by_tile: dict[str, list[dict[str, str]]] = defaultdict(list)
    for entry in context.unnamed:
        by_tile[entry.get("tile", "")].append(entry)
    stated = data.attributes.get("name")  # Where a row is named by its problem alone.
    names = data.names if stated is None else np.where(stated == "", data.names, stated)
    added: dict[str, Objects] = defaultdict(lambda: np.full(len(names), "", object))
    predictions = {}
    described = context.attributes or context.unnamed or context.predictions
    for column, name in enumerate(names):
        if not (described or may_have_fields(name)):
            continue
        short = name.partition(" ")[0]  # Without the problem size.
        fields = fields_of(name) | context.attributes.get(name, context.attributes.get(short, {}))
        if by_tile and (tile := _TILE.search(short)):
            fields = _agreed(by_tile.get(tile[0], []), fields) | fields
        for key, value in fields.items():
            added[key][column] = value
        if name in context.predictions:
            predictions[column] = context.predictions[name]
    attributes = dict(data.attributes)
    spelled = {key.lower(): key for key in attributes}
    for name, values in added.items():
        key = spelled.get(name.lower(), name)
        own = attributes.get(key, values)
        attributes[key] = np.where(own == "", values, own)
    return replace(data, attributes=attributes, predictions=predictions | data.predictions)


def field_named(data: Dataset, field: str) -> Objects:
    """Each kernel's value of the field that the user means, whatever its case and spacing."""
    fields = {"suite": data.suites, "machine": data.machines} | data.attributes
    spelled = {re.sub("[- ]", "_", key.lower()): key for key in fields}
    key = field if field in fields else spelled.get(re.sub("[- ]", "_", field.lower()))
    if key is None:
        raise SettingsError(
            f"--group-by {field}: no kernel has that field. There are: "
            f"{', '.join(sorted(fields))}; --context may add more"
        )
    return fields[key]


def builds_of(data: Dataset, missing: Bools, context: Context) -> dict[int, Build]:
    """Column -> the build that explains why it is missing."""
    broken = latest_builds(context)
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
    others = [b for b in latest_builds(context).values() if b.reason and b.kernel not in used]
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


def latest_builds(context: Context) -> dict[str, Build]:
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
