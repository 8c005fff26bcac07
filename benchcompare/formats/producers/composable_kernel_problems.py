"""The problems that Composable Kernel's results are for: sizes, batches, types and layouts."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from benchcompare.core.model import Floats
from benchcompare.formats.columnar import numbered
from benchcompare.formats.headers import column_key
from benchcompare.formats.outcomes import is_outcome
from benchcompare.formats.table import Table
from benchcompare.formats.text_columns import joined, same_for_each_run

_TYPES = ("dtype_a", "dtype_b", "dtype_c", "layout_a", "layout_b", "layout_c")
_NAMED = ("m", "n", "k", "split_k")
# The columns of its CSV files that say nothing of the problem.
_NOT_PROBLEM = re.compile(
    r"|kernel|name|problem_idx|device(_name)?|rocm_version|metric|non_zero|max_rel|config(_id)?"
    r"|(latency|time|tflops|bandwidth).*"
)
_NAMES_ITS_TYPES = re.compile(r"gemm_\w+?_[rc]{3,4}_")
# A multiplication and an addition are done for each element of the product of these sizes.
_SIZES = (("m", "m_total"), ("n", "n_total"), ("k", "k_total"))
_BATCHES = ("batch_count", "g_total")


@dataclass(frozen=True)
class Problems:
    fields: dict[str, list[str]]  # A column for each.

    @classmethod
    def of(cls, table: Table) -> Problems:
        titles = (title for title in table.header if not is_outcome(title))
        keys = {column_key(title): title for title in titles}
        return cls({k: table.fields(t) for k, t in keys.items() if not _NOT_PROBLEM.fullmatch(k)})

    @property
    def parameters(self) -> list[str]:
        """The fields that `names` may leave out."""
        return [key for key in self.fields if key not in _NAMED]

    @same_for_each_run
    def names(self, kernels: list[str]) -> list[str]:
        """Such as `KERNEL 512x512x64 split_k=2`."""
        blank = [""] * len(kernels)
        sizes = map("x".join, zip(*(self.fields.get(size, blank) for size in "mnk"), strict=True))
        splits = self.fields.get("split_k", blank)
        columns = [
            kernels,
            [text if text != "xx" else "" for text in sizes],
            ["" if split in ("", "0", "1") else f"split_k={split}" for split in splits],
        ]
        if types := [self.fields[key] for key in _TYPES if key in self.fields]:
            typed = set(filter(_NAMES_ITS_TYPES.match, set(kernels)))
            pairs = zip(kernels, joined(types), strict=True)
            columns.append(["" if kernel in typed else text for kernel, text in pairs])
        return [name or "unnamed" for name in joined(columns)]

    def operations(self, rows: int) -> Floats:
        """NaN where the problem does not state its sizes."""
        product = np.full(rows, 2.0)
        for key, other in _SIZES:
            product *= np.fmax(self._numbers(key, rows), self._numbers(other, rows))
        for key in _BATCHES:
            product *= np.fmax(self._numbers(key, rows), 1)
        return product

    def _numbers(self, key: str, rows: int) -> Floats:
        if key not in self.fields:
            return np.full(rows, np.nan)
        texts, text_of = numbered(self.fields[key])
        return np.array([text if text.isdecimal() else "nan" for text in texts], float)[text_of]
