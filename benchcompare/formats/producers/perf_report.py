"""`triton.testing.perf_report` tables, which do not say what they measure."""

from __future__ import annotations

import re
from shlex import quote

from benchcompare.core.settings import ReadOptions
from benchcompare.formats.document import Document

_NUMBERS = re.compile(r"\d+\.\d+(,(\d+\.\d+|nan|))+")


def read(document: Document, options: ReadOptions) -> None:
    header, first, *_ = *document.data[:4096].decode(errors="replace").splitlines(), "", ""
    key, *providers = header.split(",")
    if _NUMBERS.fullmatch(first) and providers and not _NUMBERS.fullmatch(header):
        raise document.error(
            "a table of numbers with no unit, as triton.testing.perf_report writes. Say what it "
            f"holds: --key {quote(key)} --value {quote(','.join(providers))} "
            "--unit UNIT (ms, GB/s, TFLOPS, ...)"
        )
