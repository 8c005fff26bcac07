"""Version 1 of the store's files. A change here needs a new version and a migration."""

from __future__ import annotations

import pyarrow as pa
from msgspec import Struct

VERSION = 1
HEADER_KEY = b"benchcompare"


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
    sheets: list[BlockHeader]


class BlockHeader(Struct):
    """A stretch of consecutive rows."""

    suite: str
    rows: int
    unit: tuple[str, bool, str, float]
    fast_p: bool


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
        "attributes": pa.string(),  # a JSON object
    }
)
SCHEMA = pa.unify_schemas([RUN_COLUMNS, ROW_COLUMNS])
