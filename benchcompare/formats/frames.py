"""Runs from a pandas DataFrame, which is read as the same table in a file would be."""

from __future__ import annotations

import hashlib
import pickle
from typing import Any

import pandas as pd

from benchcompare.core.errors import InputError
from benchcompare.core.model import Run
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.document import Document
from benchcompare.formats.registry import read_document
from benchcompare.formats.table import Table

_NAME = "DataFrame"


def read_frame(frame: object, options: ReadOptions) -> list[Run]:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"a side is a path or a DataFrame, not {type(frame).__name__}")
    if frame.empty:
        raise InputError(f"{_NAME}: no rows")
    flat = frame.reset_index() if any(frame.index.names) else frame
    document = _FrameDocument(flat)
    if document.table("kernel"):
        return read_document(document, options, ("any_table", "plain"))
    return read_document(Document(_NAME, flat.to_csv(index=False).encode()), options)


class _FrameDocument(Document):
    """Its cells never become text, so they may be lists of samples."""

    def __init__(self, frame: pd.DataFrame) -> None:
        super().__init__(_NAME, _NAME.encode())
        self._columns = [_cells(column) for _, column in frame.items()]
        self._table = Table(
            _NAME,
            list(map(str, frame.columns)),
            lambda wanted: [self._columns[index] for index in wanted],
            lambda row: f"row {row}",
        )

    def table(self, *columns: str) -> Table | None:
        return self._table if all(map(self._table.has, columns)) else None

    def digest(self) -> str:
        return hashlib.sha256(pickle.dumps((self._table.header, self._columns))).hexdigest()


def _cells(column: pd.Series) -> list[Any]:
    if not column.hasnans:
        return column.tolist()
    return column.astype(object).where(column.notna(), None).tolist()
