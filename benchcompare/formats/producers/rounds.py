"""The rounds that `measure` and `bisect` keep: runs as they were read, with their failures."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Literal

import msgspec
import numpy as np

from benchcompare.core.model import Run
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.document import Document

_START = b'{"benchcompare_round":'
# The options that shape what a reader makes of a file, each with its flag.
_SHAPING = {
    "metric": "--metric",
    "baseline": "--baseline",
    "level": "--level",
    "keys": "--key",
    "values": "--value",
    "unit": "--unit",
    "better": "--better",
}


class _Round(msgspec.Struct):
    benchcompare_round: Literal[1]  # The version of this layout.
    options: dict[str, str]
    runs: list[Run]


def encode(runs: list[Run], options: ReadOptions) -> bytes:
    """`options` are those with which the runs were read."""
    return msgspec.json.encode(_Round(1, _given(options), runs), enc_hook=lambda one: one.tolist())


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if not document.start.startswith(_START):
        return None
    try:
        kept = msgspec.json.decode(document.data, type=_Round, dec_hook=_column)
    except msgspec.DecodeError as error:
        raise document.error(f"a damaged round of measure: {error}") from None
    metrics = {block.metric for run in kept.runs for block in run.measurements}
    for flag, value in _given(options).items():
        if value != kept.options.get(flag) and not (flag == "--metric" and value in metrics):
            raise document.error(
                f"this round was not measured with {flag} {value}; measure again, or read the "
                "harness's own files in the logs folder beside it"
            )
    return [replace(run, source=document.name) for run in kept.runs]


def _given(options: ReadOptions) -> dict[str, str]:
    values = {flag: getattr(options, name) for name, flag in _SHAPING.items()}
    return {
        flag: value if isinstance(value, str) else ",".join(value)
        for flag, value in values.items()
        if value
    }


def _column(_: type, values: Any) -> Any:
    """JSON has null where the column had NaN."""
    if not isinstance(values, list) or any(isinstance(value, list) for value in values):
        raise TypeError("Expected a list of numbers")
    return np.array(values, bool if values and isinstance(values[0], bool) else float)
