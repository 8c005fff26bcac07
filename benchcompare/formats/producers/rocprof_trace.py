"""Kernel traces of rocprof v1, v2 and v3: a row for each dispatch, often millions of them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import count
from typing import Any

import numpy as np

from benchcompare.core.errors import InputError
from benchcompare.core.model import Floats, Run
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.document import Document
from benchcompare.formats.fields import with_metric
from benchcompare.formats.numbers import plain_size
from benchcompare.formats.producers.rocprof_folder import gpu_models, refuse_second_form
from benchcompare.formats.profiles import Dispatches, Launch, amd_registers, extent, trace_runs
from benchcompare.formats.table import Table

_LAYOUTS = (("Kernel_Name", "Start_Timestamp", "End_Timestamp"), ("KernelName", "BeginNs", "EndNs"))
# What each version calls the columns that describe a launch.
_SPELLINGS = {
    "agent": ("Agent_Id", "gpu-id"),
    "grid": ("Grid_Size_X", "Grid_Size_Y", "Grid_Size_Z", "Grid_Size", "grd"),
    "workgroup": (
        "Workgroup_Size_X",
        "Workgroup_Size_Y",
        "Workgroup_Size_Z",
        "Workgroup_Size",
        "wgr",
    ),
    "vector": ("VGPR_Count", "arch_vgpr", "vgpr"),
    "accumulation": ("Accum_VGPR_Count", "accum_vgpr"),
    "lds": ("LDS_Block_Size", "Group_Segment_Size", "LDS_Per_Workgroup", "lds"),
    "scratch": ("Scratch_Size", "Private_Segment_Size", "Scratch_Per_Workitem", "scr"),
}
_COUNTER = "Counter_Name"  # A counter collection repeats each dispatch for every counter.
_CLOCK_NS = 10**12  # A dispatch from 0 to later than this has no start; it did not take so long.
_BLOCK_BYTES = 1 << 20
_SPACES = re.compile(rb"\n +(?=[\r\n]|$)")
_SEPARATOR = "\0"


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    for columns in () if document.is_json else _LAYOUTS:
        if table := document.table(*columns):
            if table.has(_COUNTER):
                refuse_second_form(document)
            dispatches = _dispatches(document, table, *columns)
            return trace_runs(document, options, "rocprof-trace", dispatches, gpu_models(document))
    return None


def from_version_1(run: Run) -> list[Run]:
    return with_metric(run, "mean")


def _dispatches(document: Document, table: Table, name: str, start: str, end: str) -> Dispatches:
    """The file is read a block at a time, and only two numbers are kept for each dispatch."""
    import pyarrow as pa
    from pyarrow import compute

    fields = {title: field for field, title in _launch_columns(table)}
    texts = [*fields, name]
    types = dict.fromkeys(texts, pa.string()) | dict.fromkeys((start, end), pa.uint64())
    if table.has(_COUNTER):
        types[_COUNTER] = pa.string()
    counter = None
    kind_of: dict[str, int] = defaultdict(count().__next__)
    kinds, times = [np.empty(0, np.int32)], [np.empty(0)]
    for rows in _batches(document, table, types):
        if rows[start].null_count:  # A spreadsheet may have added empty rows.
            rows = rows.filter(compute.or_(compute.not_equal(rows[name], ""), rows[end].is_valid()))
        if _COUNTER in types and rows.num_rows:
            counter = counter or rows[_COUNTER][0]
            rows = rows.filter(compute.equal(rows[_COUNTER], counter))
        joined = compute.binary_join_element_wise(*(rows[title] for title in texts), _SEPARATOR)
        keys = joined.dictionary_encode()
        known = np.fromiter(map(kind_of.__getitem__, keys.dictionary.to_pylist()), np.int32)
        kinds.append(known[keys.indices.to_numpy()])
        times.append(_durations(rows[start], rows[end]))
    ns = np.concatenate(times)
    if not (valid := ns >= 0).all():
        raise table.error(int(valid.argmin()), "the dispatch has no valid duration")
    parts = [key.rpartition(_SEPARATOR) for key in kind_of]
    launch = cache(lambda cells: _launch(list(fields.values()), cells))
    dispatches = Dispatches(
        names=[name for _, _, name in parts],
        launches=[launch(cells) for cells, _, _ in parts],
        kinds=np.concatenate(kinds),
        ns=ns,
    )
    if "" in dispatches.names:
        blank = dispatches.kinds == dispatches.names.index("")
        raise table.error(int(blank.argmax()), f"{name} is blank")
    return dispatches


def _launch_columns(table: Table) -> Iterator[tuple[str, str]]:
    for field, titles in _SPELLINGS.items():
        yield from ((field, title) for title in titles if table.has(title))


def _launch(fields: list[str], cells: str) -> Launch:
    values: dict[str, list[str]] = defaultdict(list)
    for field, cell in zip(fields, cells.split(_SEPARATOR), strict=False):
        values[field].append(plain_size(cell.strip()))
    text = {field: extent(values[field]) for field in _SPELLINGS}
    return Launch(
        agent=text["agent"].removeprefix("Agent "),
        grid=text["grid"],
        workgroup=text["workgroup"],
        registers=amd_registers(text["vector"], text["accumulation"]),
        lds=text["lds"],
        scratch=text["scratch"],
    )


def _durations(starts: Any, ends: Any) -> Floats:
    """In ns: 0 where the profiler left a timestamp at 0, and NaN where one is blank."""
    start, end = (column.fill_null(0).to_numpy() for column in (starts, ends))
    # They are subtracted as integers, because past 2**53 a float would round them.
    ns = (end - start).view(np.int64).astype(float)
    ns[(end == 0) | ((start == 0) & (end > _CLOCK_NS))] = 0
    for column in (starts, ends):
        if column.null_count:
            ns[column.is_null().to_pylist()] = np.nan
    return ns


def _batches(document: Document, table: Table, types: dict[str, Any]) -> Iterator[Any]:
    """Some rows at a time, with the columns that `types` names."""
    import pyarrow as pa
    from pyarrow import csv

    title_at = {table.index(title): title for title in types}
    names = [title_at.get(at, str(at)) for at in range(len(table.header))]
    parsing = csv.ParseOptions(delimiter=table.delimiter)
    converting = csv.ConvertOptions(column_types=types, include_columns=list(types))
    lines_before = 0
    with document.stream() as stream:
        while block := stream.read(_BLOCK_BYTES) + stream.readline():
            above = 0 if lines_before else table.lines_above
            reading = csv.ReadOptions(use_threads=False, skip_rows=above, column_names=names)
            text = block + b"\n\n"
            if b"\n " in text:  # Arrow skips empty lines, but not lines of spaces.
                text = _SPACES.sub(b"\n", text)
            try:
                rows = csv.read_csv(pa.BufferReader(text), reading, parsing, converting)
            except pa.ArrowException as error:
                raise _unreadable(document, str(error), lines_before) from None
            yield from rows.to_batches()
            lines_before += block.count(b"\n")


def _unreadable(document: Document, message: str, lines_before: int) -> InputError:
    """Arrow counts rows from the start of the block that it was given."""
    row = re.search(r"Row #(\d+): (.*)", message)
    place, detail = (f"line {lines_before + int(row[1])}", row[2]) if row else ("", message)
    cause = f"a kernel trace needs whole rows, and timestamps in whole ns: {detail}"
    return document.error(cause, place)
