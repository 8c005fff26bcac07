"""rocprof v1 and rocprofv3 kernel traces: a row for each dispatch, often millions."""

from __future__ import annotations

import re
from typing import Any

from benchcompare.core.model import Run
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.document import Document
from benchcompare.formats.profiles import profile
from benchcompare.formats.table import Table

_LAYOUTS = (("Kernel_Name", "Start_Timestamp", "End_Timestamp"), ("KernelName", "BeginNs", "EndNs"))
_SHAPE = ("Grid_Size_X", "Grid_Size_Y", "Grid_Size_Z", "Grid_Size", "grd")


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    for columns in () if document.is_json else _LAYOUTS:
        if table := document.table(*columns):
            return [_profile(document, table, *columns)]
    return None


def _profile(document: Document, table: Table, *columns: str) -> Run:
    import pyarrow as pa
    from pyarrow import compute

    name, start, end = (str(table.index(column)) for column in columns)
    shape = [str(table.index(column)) for column in _SHAPE if table.has(column)]
    # Timestamps are subtracted as integers: past 2**53, a float would round them.
    types = {name: pa.dictionary(pa.int32(), pa.string()), start: pa.uint64(), end: pa.uint64()}
    try:
        rows = _read_csv(document, table, types | dict.fromkeys(shape, pa.int64()))
        rows = rows.filter(compute.is_valid(rows[name])).unify_dictionaries()
        durations = compute.subtract(rows[end], rows[start]).cast(pa.int64(), safe=False)
    except pa.ArrowException as error:
        raise document.error(
            f"a kernel trace needs whole rows, and timestamps in whole ns: {error}"
        ) from None
    if durations.null_count or (rows.num_rows and compute.min(durations).as_py() < 0):
        bad = compute.fill_null(compute.less(durations, 0), True)
        raise table.error(compute.index(bad, True).as_py(), "the dispatch has no valid duration")
    groups = (
        rows.append_column("ns", durations)
        .group_by([name, *shape], use_threads=False)
        .aggregate(
            [("ns", "mean"), ("ns", "stddev", compute.VarianceOptions(ddof=1)), ("ns", "count")]
        )
    )
    mean, deviation, calls = (
        groups[f"ns_{part}"].to_numpy().astype(float) for part in ("mean", "stddev", "count")
    )
    return profile([text.strip() for text in groups[name].to_pylist()], mean, deviation, calls)


def _read_csv(document: Document, table: Table, types: dict[str, Any]) -> Any:
    from pyarrow import BufferReader, csv

    data = document.data
    if b"\n " in data:  # Arrow skips empty lines, but not lines of spaces
        data = re.sub(rb"\n +(?=[\r\n]|$)", b"\n", data)
    return csv.read_csv(
        BufferReader(data),
        csv.ReadOptions(
            skip_rows=table.lines_above, column_names=list(map(str, range(len(table.header))))
        ),
        csv.ParseOptions(delimiter=table.delimiter),
        csv.ConvertOptions(
            column_types=types,
            include_columns=list(types),
            null_values=[""],
            strings_can_be_null=True,
        ),
    )
