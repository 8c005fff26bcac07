"""List a store's runs from their footers, and load those that are wanted."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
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
    HEADER_KEY,
    ROW_COLUMNS,
    VERSION,
    BlockHeader,
    Header,
    Version,
)


def list_runs(store: Path) -> list[Run]:
    """Oldest first, without their sheets. Hidden files are unfinished writes."""
    found: dict[str, tuple[Header, Path]] = {}
    for path in sorted(store.rglob("[!.]*.parquet")):
        with _opened(path) as file:
            header = _header(file, path)
        found.setdefault(header.run_id, (header, path))
    ordered = sorted(found.values(), key=lambda f: (f[0].time, f[0].recorded, f[0].position))
    return [
        Run(
            [],
            header.environment,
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
        for header, path in ordered
    ]


def load_run(run: Run) -> Run:
    path = Path(run.source)
    progress.report(f"reading {path}")
    with _opened(path) as file:
        header = _header(file, path)
        table = file.read(ROW_COLUMNS.names, use_threads=False)
        if sum(part.rows for part in header.sheets) != table.num_rows:
            raise ValueError("its rows do not match its header")
        sheets, start = [], 0
        for part in header.sheets:
            sheets.append(_block(part, table.slice(start, part.rows)))
            start += part.rows
    return replace(run, measurements=sheets)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with parquet.ParquetFile(path, page_checksum_verification=True) as file:
            yield file
    except InputError:
        raise
    except (OSError, ValueError, KeyError, pa.ArrowException) as error:
        raise InputError(
            f"{path}: a damaged store file ({str(error).strip()}); restore it, or delete it to "
            "give up that one run"
        ) from None


def _header(file: Any, path: Path) -> Header:
    if (text := (file.metadata.metadata or {}).get(HEADER_KEY)) is None:
        raise InputError(f"{path}: a Parquet file that benchcompare record did not write")
    if (version := msgspec.json.decode(text, type=Version).schema_version) > VERSION:
        raise InputError(
            f"{path}: store schema version {version}, but this benchcompare reads up to "
            f"{VERSION}; upgrade benchcompare"
        )
    return msgspec.json.decode(text, type=Header)


def _block(part: BlockHeader, rows: Any) -> Measurements:
    def numbers(name: str) -> Any:
        column = rows[name]
        return None if column.null_count == len(column) else column.to_numpy()

    def values(name: str, prefix: str) -> Summary:
        typical = np.full(part.rows, np.nan) if (found := numbers(name)) is None else found
        return Summary(typical, numbers(f"{prefix}spread"), numbers(f"{prefix}samples"))

    def texts(name: str) -> dict[int, str]:
        column = rows[name]
        cells = column.to_pylist() if column.null_count < len(column) else ()
        return {row: text for row, text in enumerate(cells) if text is not None}

    recommended = numbers("recommended")
    return Measurements(
        part.suite,
        rows["kernel"].to_numpy().tolist(),
        values("value", ""),
        baseline=None if recommended is None else values("baseline", "baseline_"),
        recommended=recommended,
        unit=Unit(*part.unit),
        failures=texts("error"),
        resolution=numbers("resolution"),
        calls=numbers("calls"),
        attributes={
            row: msgspec.json.decode(text, type=dict[str, str])
            for row, text in texts("attributes").items()
        },
        identities=list(texts("identity").values()) or None,
        fast_p=part.fast_p,
    )
