"""Which of TritonBench's cells belong to one row, which is a backend on an input."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from benchcompare.core.model import Ints
from benchcompare.formats.fields import as_columns

# The metrics that can be compared, in order of preference.
UNITS = {"latency": "ms", "tflops": "TFLOPS", "gbps": "GB/s", "walltime": "ms", "cuda_time": "ms"}
NUMERIC = (*UNITS, "speedup", "accuracy")  # Any text in one of these is an error.
_NOT_INPUTS = ("average", "hashes", "total", "-", "")
_BRACKETS = "()[] "


class Label(NamedTuple):
    """What one cell holds."""

    operator: str
    input: str
    backend: str
    metric: str
    dimensions: str = ""  # The title of the input's column, such as `(M, N, K)`.


@dataclass(frozen=True)
class Layout:
    kernels: list[str]
    operators: list[str]
    attributes: dict[str, list[str]]
    cells: dict[str, Ints]  # For each metric, each row's cell, or -1.


@lru_cache(maxsize=1)  # The runs of a suite have the same cells.
def layout_of(labels: tuple[Label | None, ...]) -> Layout:
    found: dict[tuple[str, str, str], dict[str, int]] = defaultdict(dict)
    titles: dict[tuple[str, str], str] = {}
    seen: Counter[Label] = Counter()
    for cell, label in enumerate(labels):
        if label is None or label.input.lower() in _NOT_INPUTS:
            continue
        operator, shape, backend, metric, title = label
        if metric in found[operator, shape, backend]:
            # An operator may run one shape twice, with options that it does not print.
            seen[label] += 1
            shape = f"{shape} #{seen[label] + 1}"
        found[operator, shape, backend][metric] = cell
        titles[operator, shape] = title
    # A backend with a hyphen may leave a stray cell of some other metric under half its name.
    rows = {key: its for key, its in found.items() if not its.keys().isdisjoint(NUMERIC)} or found
    inputs = [shape for _, shape, _ in rows]
    dimensions = {key: _dimensions(key[1], title) for key, title in titles.items()}
    attributes = as_columns([dimensions[operator, shape] for operator, shape, _ in rows])
    return Layout(
        kernels=[f"{backend} {shape}" for _, shape, backend in rows],
        operators=[operator for operator, _, _ in rows],
        attributes=attributes | {"backend": [backend for _, _, backend in rows], "input": inputs},
        cells={
            metric: np.array([its.get(metric, -1) for its in rows.values()], np.intp)
            for metric in sorted(set().union(*rows.values()))
        },
    )


def _dimensions(shape: str, title: str) -> dict[str, str]:
    """`(64, 128)` under `(M, N)` has M and N. Without such a title it has dim1 and dim2."""
    sizes, names = (
        [part.strip(_BRACKETS) for part in re.split("[,|]", text.partition(" #")[0])]
        for text in (shape, title)
    )
    if len(names) == len(sizes) and all(names) and title.lower() != "x_val":
        return dict(zip(names, sizes, strict=True))
    return {f"dim{n}": size for n, size in enumerate(sizes, 1) if len(sizes) > 1}
