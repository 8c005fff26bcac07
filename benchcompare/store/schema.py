"""The store's files. A change here needs a new version, and older ones must still be read."""

from __future__ import annotations

import hashlib

import pyarrow as pa
from msgspec import Struct, field

VERSION = 2
HEADER_KEY = b"benchcompare"
CHECKSUM_KEY = b"benchcompare-sha256"  # Of the header. Parquet's own checksums skip the footer.


def checksum(header: bytes) -> bytes:
    return hashlib.sha256(header).hexdigest().encode()


class Version(Struct):
    schema_version: int


class Header(Version):
    """In the file's footer, so that runs can be chosen without reading their rows."""

    run_id: str
    commit: str
    branch: str
    time: str  # ISO 8601, UTC
    machine: str
    labels: dict[str, str]
    environment: dict[str, str]
    recorded: str  # when; with `position`, it orders runs of the same time
    position: int
    label: str
    format: str
    digest: str
    skipped: dict[str, str]
    blocks: list[BlockHeader] = field(name="sheets")


class BlockHeader(Struct):
    """A stretch of consecutive rows."""

    suite: str
    rows: int
    unit: tuple[str, bool, str, float]
    fast_p: bool
    # Since version 2:
    metric: str = ""
    parameters: tuple[str, ...] = ()
    placeholders: bool = False


# The header again, on every row, for query engines. Parquet stores a constant in a few bytes.
RUN_COLUMNS = pa.schema(
    {
        "schema_version": pa.int32(),
        "run_id": pa.string(),
        "commit": pa.string(),
        "branch": pa.string(),
        "time": pa.timestamp("us", "UTC"),
        "machine": pa.string(),
        "labels": pa.map_(pa.string(), pa.string()),
        "suite": pa.string(),
        "unit": pa.string(),
        "higher_is_better": pa.bool_(),
    }
)
ROW_COLUMNS = pa.schema(
    {
        "kernel": pa.string(),
        "value": pa.float64(),
        "spread": pa.float64(),
        "samples": pa.float64(),
        "baseline": pa.float64(),
        "baseline_spread": pa.float64(),
        "baseline_samples": pa.float64(),
        "recommended": pa.bool_(),
        "resolution": pa.float64(),
        "calls": pa.float64(),
        "error": pa.string(),
        "identity": pa.string(),
        "attributes": pa.string(),  # A JSON object.
        "prediction": pa.list_(pa.float64()),  # Low and high. Since version 2.
    }
)
SCHEMA = pa.unify_schemas([RUN_COLUMNS, ROW_COLUMNS])
