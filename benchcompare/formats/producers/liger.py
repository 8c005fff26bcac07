"""Liger-Kernel's `all_benchmark_data.csv`, which accumulates GPUs and versions."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from benchcompare.core.model import Measurements, Run, Summary
from benchcompare.core.phrases import counted
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.columnar import described, in_runs, measured, numbered, on_each_device
from benchcompare.formats.document import Document
from benchcompare.formats.numbers import last_digit
from benchcompare.formats.outcomes import failures_in
from benchcompare.formats.text_columns import names_of, same_for_each_run

_PROVIDER, _CONFIG, _GPU = "kernel_provider", "extra_benchmark_config_str", "gpu_name"
_KEYS = (
    "kernel_name",
    _PROVIDER,
    "kernel_operation_mode",
    "metric_name",
    "x_name",
    "x_value",
    _CONFIG,
)
_MEDIAN = "y_value_50"
_SETTING = re.compile(r'"(\w+)": "?([^",}]+)')


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if not (table := document.table(*_KEYS, _GPU, _MEDIAN, "metric_unit")):
        return None
    table.load(*_KEYS, _GPU, _MEDIAN, "metric_unit", "liger_version")
    keys = {key: table.fields(key) for key in _KEYS}
    names, gpus = names_of(keys, _KEYS), table.text(_GPU)
    if not all(names):
        raise table.error(names.index(""), "the key columns are blank")
    attributes = {
        **_settings(keys),
        **keys,
        "device": gpus,
        "backend": keys[_PROVIDER],
        "input": names_of(keys, [key for key in _KEYS if key != _PROVIDER]),
    }
    blocks = measured(
        names,
        Summary(table.numbers(_MEDIAN)),
        table.names("metric_unit"),
        failures=failures_in(table),
        resolution=last_digit(table.cells(_MEDIAN)),
        attributes=attributes,
    )
    versions = set(zip(gpus, table.optional("liger_version", len(gpus)), strict=True))
    runs = in_runs(map(_latest, blocks))
    for run in runs:
        its_own = sorted(version for gpu, version in versions if gpu == run.device)
        run.environment.update(described(liger=", ".join(its_own)))
    if replaced := len(names) - sum(len(b.kernels) for run in runs for b in run.measurements):
        document.leave_out(counted(replaced, "row"), "a later row measures the same again")
    return runs


def from_version_1(run: Run) -> list[Run]:
    """A name then ended in its GPU's."""
    blocks = []
    for block in run.measurements:
        gpus = block.attributes.get(_GPU, [""] * len(block.kernels))
        names = map(str.removesuffix, block.kernels, (f" {gpu}" for gpu in gpus))
        attributes = {**block.attributes, "device": gpus}
        blocks.append(replace(block, kernels=list(names), attributes=attributes))
    return on_each_device(run, blocks)


@same_for_each_run
def _settings(keys: dict[str, list[str]]) -> dict[str, list[str]]:
    """A column for each field of the configuration, and for each size that is swept."""
    configs, config_of = numbered(keys[_CONFIG])
    parsed = [dict(_SETTING.findall(config)) for config in configs]
    columns = {
        name: np.array([fields.get(name, "") for fields in parsed], object)[config_of]
        for name in dict.fromkeys(name for fields in parsed for name in fields)
    }
    swept, sizes = np.array(keys["x_name"], object), np.array(keys["x_value"], object)
    for name in filter(None, dict.fromkeys(keys["x_name"])):
        columns[name] = np.where(swept == name, sizes, columns.get(name, ""))
    return {name: column.tolist() for name, column in columns.items()}


def _latest(block: Measurements) -> Measurements:
    if len(set(block.kernels)) == len(block.kernels):
        return block
    keys = zip(block.kernels, block.attributes.get("device", block.kernels), strict=True)
    rows = {key: row for row, key in enumerate(keys)}
    return block.at(np.array(list(rows.values())))
