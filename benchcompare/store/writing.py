"""Add one run to a store."""

from __future__ import annotations

from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
from pyarrow import parquet

from benchcompare.core.files import write_atomically
from benchcompare.core.model import Measurements, Run
from benchcompare.store.schema import (
    CHECKSUM_KEY,
    HEADER_KEY,
    ROW_COLUMNS,
    RUN_COLUMNS,
    SCHEMA,
    VERSION,
    BlockHeader,
    Header,
    checksum,
)


def path_of(store: Path, run_id: str) -> Path:
    return store / f"run-{run_id}.parquet"


def write_run(
    store: Path, run: Run, run_id: str, labels: dict[str, str], recorded: str, position: int
) -> None:
    """Writers share nothing but the folder, so they need no lock."""
    blocks = [block for block in run.measurements if block.kernels]
    header = Header(
        schema_version=VERSION,
        run_id=run_id,
        commit=run.commit,
        branch=run.branch,
        time=run.time,
        machine=run.machine,
        labels=labels,
        environment=run.environment,
        recorded=recorded,
        position=position,
        label=run.label,
        format=run.format,
        digest=run.digest,
        skipped=run.skipped,
        blocks=list(map(_block_header, blocks)),
    )
    table = pa.concat_tables(_rows(header, block) for block in blocks)
    text = msgspec.json.encode(header)
    sink = pa.BufferOutputStream()
    parquet.write_table(
        table.replace_schema_metadata({HEADER_KEY: text, CHECKSUM_KEY: checksum(text)}),
        sink,
        compression="zstd",
        write_page_checksum=True,
    )
    write_atomically(path_of(store, run_id), sink.getvalue().to_pybytes())


def _block_header(block: Measurements) -> BlockHeader:
    return BlockHeader(
        suite=block.suite,
        rows=len(block.kernels),
        unit=block.unit,
        fast_p=block.fast_p,
        metric=block.metric,
        parameters=block.parameters,
        placeholders=block.placeholders,
    )


def _rows(header: Header, block: Measurements) -> Any:
    size = len(block.kernels)
    constants = msgspec.structs.asdict(header) | {
        "time": datetime.fromisoformat(header.time),
        "labels": list(header.labels.items()),
        "suite": block.suite,
        "unit": block.unit.name,
        "higher_is_better": block.unit.higher_is_better,
    }
    baseline = block.baseline
    failed = np.isin(np.arange(size), list(block.failures))
    attributes = [
        msgspec.json.encode(
            {k: v for k, v in zip(block.attributes, row, strict=True) if v}
        ).decode()
        for row in zip(*block.attributes.values(), strict=True)
    ]
    columns = {
        "kernel": block.kernels,
        "value": np.where(failed, np.nan, block.values.typical),
        "spread": block.values.spread,
        "samples": block.values.count,
        "baseline": baseline and baseline.typical,
        "baseline_spread": baseline and baseline.spread,
        "baseline_samples": baseline and baseline.count,
        "recommended": block.recommended,
        "resolution": block.resolution,
        "calls": block.calls,
        "error": list(map(block.failures.get, range(size))) if block.failures else None,
        "identity": block.identities,
        "attributes": attributes or None,
        "prediction": list(map(block.predictions.get, range(size))) if block.predictions else None,
    }
    arrays = [pa.repeat(pa.scalar(constants[f.name], f.type), size) for f in RUN_COLUMNS] + [
        pa.nulls(size, f.type)
        if columns[f.name] is None
        else pa.array(columns[f.name], f.type, from_pandas=True)  # NaN becomes null
        for f in ROW_COLUMNS
    ]
    return pa.Table.from_arrays(arrays, schema=SCHEMA)
