"""rocpd, the SQLite database that rocprofv3 writes. It is read from a copy in memory."""

from __future__ import annotations

from contextlib import closing
from functools import cache
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from benchcompare.core.errors import NoTimingsError
from benchcompare.core.model import Run
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.document import Document
from benchcompare.formats.fields import with_metric
from benchcompare.formats.profiles import Dispatches, Launch, amd_registers, extent, trace_runs

if TYPE_CHECKING:
    from sqlite3 import Connection

_STEPS_PER_BYTE = 200  # This is far above any real query. A view is a program, and may never end.
_STEPS_PER_CHECK = 100_000
# The columns of the view `kernels` that describe a launch. Older versions lack some.
_LAUNCH = (
    "agent_abs_index",
    *("grid_x", "grid_y", "grid_z"),
    *("workgroup_x", "workgroup_y", "workgroup_z"),
    *("vgpr_count", "accum_vgpr_count", "lds_size", "scratch_size"),
)


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if not document.start.startswith(b"SQLite format 3\0"):
        return None
    import sqlite3

    log = document.path and document.path.with_name(f"{document.path.name}-wal")
    if log and log.is_file() and log.stat().st_size:
        raise document.error(f"the profiler is still writing, or died: {log.name} is not empty")
    with closing(sqlite3.connect(":memory:")) as database:
        try:
            _load(database, document)
            if not _columns(database, "kernels"):
                raise NoTimingsError(
                    f"{document.name}: an SQLite database without rocpd's view `kernels`; "
                    "for rocprof v1 use results.csv, and for nsys its cuda_gpu_kern_sum"
                )
            dispatches, models = _dispatches(database), _models(database)
        except (sqlite3.Error, msgspec.DecodeError) as error:
            raise document.error(f"not a readable rocpd database: {error}") from None
    return trace_runs(document, options, "rocpd", dispatches, models)


def from_version_1(run: Run) -> list[Run]:
    return with_metric(run, "mean")


def _load(database: Connection, document: Document) -> None:
    with document.stream() as stream:
        # Bytes 18 and 19 ask for a write-ahead log, which a copy in memory cannot have.
        content = bytearray(stream.read(20)[:18] + b"\1\1")
        while chunk := stream.read(1 << 20):
            content += chunk
    checks = iter(range(10 + len(content) * _STEPS_PER_BYTE // _STEPS_PER_CHECK))
    database.set_progress_handler(lambda: next(checks, None) is None, _STEPS_PER_CHECK)
    database.deserialize(content)


def _columns(database: Connection, table: str) -> set[str]:
    return {row[1] for row in database.execute(f"PRAGMA table_info({table})")}


def _dispatches(database: Connection) -> Dispatches:
    columns = _columns(database, "kernels")
    selected = ", ".join(name if name in columns else "NULL" for name in _LAUNCH)
    groups = ", ".join(name for name in ("name", *_LAUNCH) if name in columns)
    rows = database.execute(
        f"SELECT name, count(*), group_concat(ifnull(duration, 0)), {selected} "
        f"FROM kernels GROUP BY {groups or 'name'}"
    ).fetchall()
    durations = ",".join(row[2] for row in rows)
    ns = np.array(msgspec.json.decode(f"[{durations}]", type=list[float]), float)
    kinds = np.repeat(np.arange(len(rows)), [row[1] for row in rows])
    if len(ns) != len(kinds):
        raise msgspec.DecodeError("a duration is not a number")
    launch = cache(_launch)
    return Dispatches([str(row[0]) for row in rows], [launch(row[3:]) for row in rows], kinds, ns)


def _launch(cells: tuple[Any, ...]) -> Launch:
    agent, *sizes, vector, accumulation, lds, scratch = cells
    return Launch(
        agent=extent([agent]),
        grid=extent(sizes[:3]),
        workgroup=extent(sizes[3:]),
        registers=amd_registers(vector, accumulation),
        lds=extent([lds]),
        scratch=extent([scratch]),
    )


def _models(database: Connection) -> dict[str, str]:
    if not (columns := _columns(database, "rocpd_info_agent")):
        return {}
    index = "absolute_index" if "absolute_index" in columns else "product_name"
    query = f"SELECT {index}, product_name FROM rocpd_info_agent WHERE type = 'GPU'"
    return {str(agent): str(model) for agent, model in database.execute(query) if model}
