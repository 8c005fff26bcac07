"""Carry what readers say of each row over to the columns of a dataset."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from benchcompare.core.model import LABEL_FIELDS, Objects
from benchcompare.core.phrases import listed
from benchcompare.sources.matrices import Placed


def attributes_of(
    head: Sequence[Placed], base: Sequence[Placed], size: int
) -> tuple[dict[str, Objects], dict[int, dict[str, list[str]]]]:
    """Each field's value in each column, and the fields on which the sides disagree."""
    new, old = _fields(head, size), _fields(base, size)
    differences: dict[int, dict[str, list[str]]] = defaultdict(dict)
    for name, before in old.items():
        if name == "failure":  # Head does not inherit why base failed.
            continue
        after = new.setdefault(name, before)
        differs = (before != after) & (before != "") & (after != "") & (name not in LABEL_FIELDS)
        for column in np.flatnonzero(differs).tolist():
            differences[column][name] = [before[column], after[column]]
        new[name] = np.where(after == "", before, after)
    return new, dict(differences)


def predictions_of(runs: Sequence[Placed]) -> dict[int, tuple[float, float]]:
    return {
        int(columns[row]): prediction
        for placed in runs
        for block, columns in placed.pairs()
        for row, prediction in block.predictions.items()
        if columns[row] >= 0
    }


def _fields(runs: Sequence[Placed], size: int) -> dict[str, Objects]:
    fields: dict[str, Objects] = defaultdict(lambda: np.full(size, "", object))
    done = set()  # Runs mostly share their lists, and each pair needs reading once.
    for placed in runs:
        for block, columns in placed.pairs():
            for name, texts in block.attributes.items():
                if (key := (name, id(texts), id(columns))) not in done:
                    done.add(key)
                    values = np.array(texts, object)
                    stated = (columns >= 0) & (values != "")
                    fields[name][columns[stated]] = values[stated]
                    if block.calls is not None:
                        _list_pooled(fields[name], columns[stated], values[stated])
    return dict(fields)


def _list_pooled(field: Objects, columns: Objects, values: Objects) -> None:
    """Launch shapes that are pooled in one column are all named."""
    pooled: dict[int, dict[str, None]] = defaultdict(dict)
    shared = np.bincount(columns, minlength=1)[columns] > 1
    for column, value in zip(columns[shared].tolist(), values[shared], strict=True):
        pooled[column][value] = None
    for column, distinct in pooled.items():
        field[column] = listed(sorted(distinct))
