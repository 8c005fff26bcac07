"""hyperfine's `--export-json`."""

from __future__ import annotations

from collections import Counter
from typing import Any

from msgspec import Struct, field

from benchcompare.core.model import Run
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.document import Document
from benchcompare.formats.rows import Measurement, reading, to_measurements


class _Result(Struct):
    command: str
    mean: float | None
    stddev: float | None = None
    times: list[float] = field(default_factory=list)
    exit_codes: list[int | None] = field(default_factory=list)
    parameters: dict[str, Any] = field(default_factory=dict)


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if "results" not in document.fields or b'"command"' not in document.data:
        return None
    results = document.convert(document.fields["results"], list[_Result], "results")
    uses = Counter(result.command for result in results)
    return [Run(to_measurements(_measurement(one, uses[one.command] > 1) for one in results))]


def _measurement(result: _Result, shares_command: bool) -> Measurement:
    # A parameter is normally part of the command already.
    hidden = [
        f"{key}={value}"
        for key, value in result.parameters.items()
        if shares_command or str(value) not in result.command
    ]
    bad = [code for code in result.exit_codes if code != 0]
    return Measurement(
        " ".join((result.command, *hidden)),
        reading(result.mean, result.stddev, len(result.times)),
        "s",
        failure=f"exit status {'unknown' if bad[0] is None else bad[0]}" if bad else None,
        attributes={key: str(value) for key, value in result.parameters.items()},
    )
