"""Runs from a pandas DataFrame with the columns of a plain table."""

from __future__ import annotations

import hashlib
import pickle
from dataclasses import replace

import pandas as pd

from benchcompare.core.errors import InputError
from benchcompare.core.model import Run
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.columns import table_runs
from benchcompare.formats.document import Document
from benchcompare.formats.registry import read_document
from benchcompare.formats.table import Table


def read_frame(frame: object, options: ReadOptions) -> list[Run]:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"a side is a path or a DataFrame, not {type(frame).__name__}")
    if frame.empty:
        raise InputError("DataFrame: no rows")
    flat = frame.reset_index() if any(frame.index.names) else frame

    def fetch(columns: list[int]) -> list[list[object]]:
        cells = (flat.iloc[:, column].astype(object) for column in columns)
        return [column.where(column.notna(), None).tolist() for column in cells]

    table = Table("DataFrame", list(map(str, flat.columns)), fetch, lambda row: f"row {row}")
    if options.keys or (runs := table_runs(table)) is None:
        return read_document(Document("DataFrame", flat.to_csv(index=False).encode()), options)
    digest = hashlib.sha256(pickle.dumps(runs)).hexdigest()
    return [replace(run, source="DataFrame", format="plain", digest=digest) for run in runs]
