"""The JSON report, and the schema of a comparison's."""

from __future__ import annotations

from typing import Any

import msgspec

from benchcompare.reports.comparison import Result
from benchcompare.reports.report import Report


def render(result: Report) -> str:
    """A line for each top-level field and for each item of its lists, which suits diff and grep."""
    encoder, text = msgspec.json.Encoder(), bytearray(b"{")
    for name, value in msgspec.structs.asdict(result).items():
        text += b'\n  "%b": ' % name.encode()
        if isinstance(value, list) and value:
            for index, item in enumerate(value):
                text += b",\n    " if index else b"[\n    "
                encoder.encode_into(item, text, -1)
            text += b"\n  ],"
        else:
            text += msgspec.json.format(encoder.encode(value), indent=0) + b","
    text[-1:] = b"\n}\n"
    # `##[` anywhere in a log line is a command to GitHub's runner.
    return text.decode().replace("##[", "#\\u0023[")


def schema() -> dict[str, Any]:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **msgspec.json.schema(Result),
    }
