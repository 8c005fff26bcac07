"""benchcompare's own reports, which must never be taken for measurements."""

from __future__ import annotations

import re

from benchcompare.core.errors import NoTimingsError
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.document import Document

_RESULT_KEYS = ("gate", "by_runs", "candidates", "culprits")
# The log of a run that crashed may also begin with `FAIL:`, so text needs its last lines too.
_START = re.compile(
    rb"(<!--[^\n]*\s+)?### [\x80-\xff]+ [A-Z]{3,}\b"
    rb"|(TRENDS|NOISE|BEST): "
    rb'|<\?xml[^\n]*\n<testsuites name="benchcompare'
)
_COMPARISON = re.compile(rb"(PASS|FAIL|UNDECIDED): .*\nKernels +\d", re.DOTALL)


def read(document: Document, options: ReadOptions) -> None:
    start = document.start
    if document.is_json:
        ours = b'"schema_version"' in start and any(key in document.keys for key in _RESULT_KEYS)
    else:
        laid_out = _START.match(start) or _COMPARISON.match(start)
        ours = bool(laid_out or document.table("kernel", "verdict", "ratio"))
    if ours:
        raise NoTimingsError(f"{document.name}: a benchcompare report, not benchmark results")
