"""List a store's runs from their footers, and load those that are wanted."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
from pyarrow import parquet

from benchcompare.core import progress
from benchcompare.core.errors import InputError
from benchcompare.core.model import Measurements, Run, Summary
from benchcompare.core.units import Unit
from benchcompare.store.schema import (
    CHECKSUM_KEY,
    HEADER_KEY,
    ROW_COLUMNS,
    VERSION,
    BlockHeader,
    Header,
    Version,
    checksum,
)

# Gives a run of version 1 the metric and the names that its reader gives it now.
Migration = Callable[[Run], list[Run]]


def list_runs(store: Path, migrate: Migration) -> list[Run]:
    """Oldest first, each with its suites but none of their rows."""
    found: dict[str, tuple[Header, Path]] = {}
    for path in sorted(store.rglob("[!.]*.parquet")):  # Hidden files are unfinished writes.
        with _opened(path) as file:
            header = _header(file, path)
        found.setdefault(header.run_id, (header, path))
    runs = []
    for header, path in sorted(
        found.values(), key=lambda f: (f[0].time, f[0].recorded, f[0].position)
    ):
        run = Run(
            measurements=[_block(part, None) for part in header.blocks],
            environment=header.environment,
            skipped=header.skipped,
            label=header.label,
            commit=header.commit,
            branch=header.branch,
            time=header.time,
            machine=header.machine,
            source=str(path),
            format=header.format,
            digest=header.digest,
        )
        runs.append(migrate(run)[0] if header.schema_version == 1 else run)
    return runs


def load_run(run: Run, migrate: Migration) -> list[Run]:
    """`run` with the rows of the suites that it lists."""
    path = Path(run.source)
    progress.report(f"reading {path}")
    with _opened(path) as file:
        header = _header(file, path)
        names = [
            name for name in ROW_COLUMNS.names if name != "prediction" or header.schema_version > 1
        ]
        table = file.read([*names, "suite", "unit"], use_threads=False)
        if sum(part.rows for part in header.blocks) != table.num_rows:
            raise ValueError("its rows do not match its header")
        blocks, start = [], 0
        for part in header.blocks:
            rows = table.slice(start, part.rows)
            if (rows["suite"][0].as_py(), rows["unit"][0].as_py()) != (part.suite, part.unit[0]):
                raise ValueError("its rows do not match its header")
            blocks.append(_block(part, rows))
            start += part.rows
    whole = replace(run, measurements=blocks)
    runs = migrate(whole) if header.schema_version == 1 else [whole]
    if len(run.measurements) == len(blocks):
        return runs
    suites = {block.suite for block in run.measurements}
    return [replace(r, measurements=[b for b in r.measurements if b.suite in suites]) for r in runs]


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with parquet.ParquetFile(path, page_checksum_verification=True) as file:
            yield file
    except InputError:
        raise
    except (OSError, ValueError, LookupError, pa.ArrowException) as error:
        raise InputError(
            f"{path}: a damaged store file ({str(error).strip()}); restore it, or delete it to "
            "give up that one run"
        ) from None


def _header(file: Any, path: Path) -> Header:
    footer = file.metadata.metadata or {}
    if (text := footer.get(HEADER_KEY)) is None:
        raise InputError(f"{path}: a damaged store file, or one that record did not write")
    version = msgspec.json.decode(text, type=Version).schema_version
    if version != 1 and CHECKSUM_KEY in footer and footer[CHECKSUM_KEY] != checksum(text):
        raise ValueError("its header does not match its checksum")
    if version > VERSION:
        raise InputError(
            f"{path}: store schema version {version}, but this benchcompare reads up to "
            f"{VERSION}; upgrade benchcompare"
        )
    # Version 1 has no checksum, but Arrow's own schema in the footer holds a second copy.
    if CHECKSUM_KEY not in footer and _second_copy(footer) != text:
        raise ValueError("the two copies of its header differ")
    return msgspec.json.decode(text, type=Header)


def _second_copy(footer: dict[bytes, bytes]) -> bytes | None:
    from base64 import b64decode

    schema = pa.ipc.read_schema(pa.py_buffer(b64decode(footer[b"ARROW:schema"])))
    return (schema.metadata or {}).get(HEADER_KEY)


def _block(part: BlockHeader, rows: Any) -> Measurements:
    empty = Measurements(
        part.suite, [], Summary(np.empty(0)), unit=Unit(*part.unit), metric=part.metric
    )
    if rows is None:
        return empty

    def numbers(name: str) -> Any:
        column = rows[name]
        return None if column.null_count == len(column) else column.to_numpy()

    def values(name: str, prefix: str) -> Summary:
        typical = np.full(part.rows, np.nan) if (found := numbers(name)) is None else found
        return Summary(typical, numbers(f"{prefix}spread"), numbers(f"{prefix}samples"))

    def cells(name: str) -> list[Any]:
        stated = name in rows.column_names and rows[name].null_count < part.rows
        return rows[name].to_pylist() if stated else []

    def by_row(name: str) -> dict[int, Any]:
        return {row: cell for row, cell in enumerate(cells(name)) if cell is not None}

    recommended = numbers("recommended")
    attributes = _attributes(",".join(text or "{}" for text in cells("attributes")))
    return replace(
        empty,
        kernels=rows["kernel"].to_numpy().tolist(),
        values=values("value", ""),
        baseline=None if recommended is None else values("baseline", "baseline_"),
        recommended=recommended,
        failures=by_row("error"),
        resolution=numbers("resolution"),
        calls=numbers("calls"),
        attributes=attributes,
        parameters=tuple(name for name in part.parameters if name in attributes),
        predictions={row: (low, high) for row, (low, high) in by_row("prediction").items()},
        identities=cells("identity") or None,
        fast_p=part.fast_p,
        placeholders=part.placeholders,
    )


@lru_cache(maxsize=16)
def _attributes(objects: str) -> dict[str, list[str]]:
    """Cached, because most runs of a suite have the same."""
    rows = msgspec.json.decode(f"[{objects}]", type=list[dict[str, str]])
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name, "") for row in rows] for name in names}
