"""rocpd, the SQLite database that rocprofv3 writes. It is read from a copy in memory."""

from __future__ import annotations

from contextlib import closing

import numpy as np

from benchcompare.core.model import Run
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.document import Document
from benchcompare.formats.profiles import profile
from benchcompare.formats.rows import described

_STEPS_PER_BYTE = 200  # far above any real query; a view is a program, and may never end
_STEPS_PER_CHECK = 100_000


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if not document.data.startswith(b"SQLite format 3\0"):
        return None
    import sqlite3

    log = document.path and document.path.with_name(f"{document.path.name}-wal")
    if log and log.is_file() and log.stat().st_size:
        raise document.error(f"the profiler is still writing, or died: {log.name} is not empty")
    checks = iter(range(10 + len(document.data) * _STEPS_PER_BYTE // _STEPS_PER_CHECK))
    with closing(sqlite3.connect(":memory:")) as database:
        database.set_progress_handler(lambda: next(checks, None) is None, _STEPS_PER_CHECK)
        try:
            # Bytes 18 and 19 ask for a write-ahead log, which a copy in memory cannot have.
            view = memoryview(document.data)
            database.deserialize(b"".join((view[:18], b"\1\1", view[20:])))
            tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
            if "kernels" not in tables:
                raise document.error(
                    "an SQLite database without rocpd's view `kernels`; "
                    "for rocprof v1 use results.stats.csv, and for nsys its cuda_gpu_kern_sum"
                )
            columns = {row[1] for row in database.execute("PRAGMA table_info(kernels)")}
            shape = ", ".join(sorted(columns & {"name", "grid_x", "grid_y", "grid_z"}))
            rows = database.execute(
                "SELECT name, avg(duration), avg(1.0 * duration * duration), count(*) "
                f"FROM kernels GROUP BY {shape or 'name'}"
            ).fetchall()
            agents = "SELECT DISTINCT product_name FROM rocpd_info_agent WHERE type = 'GPU'"
            devices = database.execute(agents).fetchall() if "rocpd_info_agent" in tables else []
        except sqlite3.Error as error:
            raise document.error(f"not a readable rocpd database: {error}") from None
    mean, mean_square, calls = np.array([row[1:] for row in rows], float).reshape(-1, 3).T
    with np.errstate(all="ignore"):
        deviation = np.sqrt(np.maximum(mean_square - mean**2, 0) * calls / (calls - 1))
    environment = described(device=", ".join(sorted(str(name) for (name,) in devices)))
    return [profile([str(row[0]) for row in rows], mean, deviation, calls, environment)]
