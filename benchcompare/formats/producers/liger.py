"""Liger-Kernel's `all_benchmark_data.csv`: a table whose columns are already known."""

from __future__ import annotations

from benchcompare.core.model import Run
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.document import Document
from benchcompare.formats.producers.any_table import measurements
from benchcompare.formats.rows import described, to_measurements

_KEYS = (
    "kernel_name",
    "kernel_provider",
    "kernel_operation_mode",
    "metric_name",
    "x_name",
    "x_value",
    "extra_benchmark_config_str",
    "gpu_name",
)


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if not (table := document.table(*_KEYS, "y_value_50", "metric_unit")):
        return None
    rows = measurements(table, ReadOptions(keys=_KEYS, values=("y_value_50",), unit="metric_unit"))
    # The file accumulates versions, so a repeated row replaces the earlier one.
    latest = {row.kernel: row for row in rows}
    versions = sorted(set(table.optional("liger_version", 0)))
    return [Run(to_measurements(latest.values()), described(liger=", ".join(versions)))]
