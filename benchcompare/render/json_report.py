"""The JSON report, and the schema of a comparison's."""

from __future__ import annotations

from typing import Any

import msgspec

from benchcompare.result import Report, Result


def render(result: Report) -> str:
    """A line for each top-level field and for each item of its lists, which suits diff and grep."""
    encode = msgspec.json.Encoder().encode
    fields = []
    for name, value in msgspec.structs.asdict(result).items():
        if isinstance(value, list) and value:
            text = b"[\n    " + b",\n    ".join(map(encode, value)) + b"\n  ]"
        else:
            text = msgspec.json.format(encode(value), indent=0)
        fields.append(b'  "%b": %b' % (name.encode(), text))
    # `##[` anywhere in a log line is a command to GitHub's runner.
    return (b"{\n" + b",\n".join(fields) + b"\n}\n").replace(b"##[", b"#\\u0023[").decode()


def schema() -> dict[str, Any]:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **msgspec.json.schema(Result),
    }
