"""The output of `go test -bench`, as text or with `-json`. Repeated lines are samples."""

from __future__ import annotations

import io
import re
from collections import defaultdict
from dataclasses import replace
from operator import methodcaller

import numpy as np
from msgspec import Struct

from benchcompare.core.model import Measurements, Run
from benchcompare.core.phrases import listed
from benchcompare.core.samples import pool
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.columnar import chosen_metric, described, measured
from benchcompare.formats.document import Document
from benchcompare.formats.producers.go_log import Log, Package, Setting

_TIME = "ns/op"
_GO = re.compile(
    rb"^(Benchmark\S*[ \t]+\d+[ \t]+[\d.e+]+ \S|goarch: \w+\r?$|FAIL\t\S+(\t[\d.]+s| \[\w+ failed)"
    rb"|.{0,200}--- FAIL: Benchmark)",
    re.MULTILINE,
)
_EVENTS = re.compile(rb'[\s\[]*\{[^\n]{0,200}"Action": ?"')
_PROCS = re.compile(r"-(\d+)$")


class _Event(Struct, rename="pascal"):
    package: str = ""
    output: str = ""


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if _EVENTS.match(document.start):
        document = Document(document.name, _output(document))
    elif document.is_json or not (_GO.search(document.start) or b" ns/op" in document.data):
        return None
    metric = _metric(document, options)
    log = Log(document, metric)
    with io.TextIOWrapper(document.stream(), encoding="utf-8") as lines:
        log.read(lines)
    if not log.packages:
        return None
    if log.without_metric:
        document.leave_out(listed(list(log.without_metric)), f"there is no {metric} there")
    # A package may fail to build before any line has named the machine.
    named = next((setting for setting, _ in log.packages if any(setting)), Setting())
    machines: dict[Setting, list[tuple[str, Package]]] = defaultdict(list)
    for (setting, name), package in log.packages.items():
        machines[setting if any(setting) or package.numbers else named].append((name, package))
    return [
        replace(
            _run(setting, packages, metric, options),
            label=" ".join(filter(None, setting)) if len(machines) > 1 else "",
        )
        for setting, packages in machines.items()
    ]


def from_version_1(run: Run) -> list[Run]:
    blocks = [replace(block, metric=_TIME) for block in run.measurements]
    return [replace(run, measurements=blocks)]


def reconciled(runs: list[Run]) -> list[Run]:
    """Put back a suffix that was taken for the processor count, if another run kept it.

    With one processor Go adds none, so a file of only `Hash/size-64` does not show which it is.
    """
    whole = [b for run in runs if "procs" not in run.environment for b in run.measurements]
    if not whole or all("procs" not in run.environment for run in runs):
        return runs
    kept = {(block.suite, name) for block in whole for name in block.kernels}

    def restored(block: Measurements, procs: str) -> Measurements:
        names = [
            f"{name}-{procs}" if (block.suite, f"{name}-{procs}") in kept else name
            for name in block.kernels
        ]
        return replace(block, kernels=names)

    settled = []
    for run in runs:
        procs = run.environment.get("procs", "")
        blocks = [restored(block, procs) for block in run.measurements]
        pairs = zip(blocks, run.measurements, strict=True)
        if any(new.kernels != old.kernels for new, old in pairs):
            environment = {key: text for key, text in run.environment.items() if key != "procs"}
            run = replace(run, measurements=blocks, environment=environment)
        settled.append(run)
    return settled


def _output(document: Document) -> bytes:
    """The text inside the events of `go test -json`. Packages may take turns."""
    texts = defaultdict(list)
    for event in document.convert(document.records, list[_Event]):
        texts[event.package].append(event.output)
    return "".join(map("".join, texts.values())).encode()


def _metric(document: Document, options: ReadOptions) -> str:
    wanted = options.metric or options.stored_metrics.get("go") or _TIME
    if f" {wanted}".encode() in document.start and "/" in wanted:
        return wanted
    results = re.findall(r"^Benchmark\S*[ \t]+\d+[ \t](.*)", document.text, re.MULTILINE)
    units = dict.fromkeys(unit for result in results for unit in result.split()[1::2])
    return chosen_metric(options, "go", sorted(units, key=_TIME.__ne__)) if units else wanted


def _run(
    setting: Setting, packages: list[tuple[str, Package]], metric: str, options: ReadOptions
) -> Run:
    procs = _procs([name for _, package in packages for name in package.numbers])
    suffix = f"-{procs}" if procs else ""
    blocks: list[Measurements] = []
    skipped: dict[str, str] = {}
    for suite, package in packages:
        names = [name.removesuffix(suffix) for name in package.numbers]
        failures = dict(enumerate(package.failures.values(), len(names)))
        names += (name.removesuffix(suffix) for name in package.failures)
        none = [np.empty(0, np.intp)]
        values = pool(
            np.concatenate(package.rows + none), np.concatenate(package.values + none), len(names)
        )
        blocks += measured(
            names,
            values,
            metric,
            suite=suite,
            metric=metric,
            better=options.better,
            failures=failures,
        )
        skipped |= {name.removesuffix(suffix): why for name, why in package.skipped.items()}
    environment = described(cpu=setting.cpu, arch=setting.goarch, procs=procs)
    return Run(blocks, environment, skipped=skipped, commit=setting.commit)


def _procs(names: list[str]) -> str:
    """The `-8` varies by machine, so it is dropped, unless the file compares processor counts."""
    match = _PROCS.search(names[0]) if names else None
    return match[1] if match and all(map(methodcaller("endswith", match[0]), names)) else ""
