"""The text of `go test -bench`. Repeated lines are samples."""

from __future__ import annotations

import re
from collections import defaultdict

from benchcompare.core.model import Run
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.document import Document
from benchcompare.formats.rows import NO_READING, Measurement, Reading, described, to_measurements

_LINE = re.compile(
    r"^(?:Benchmark(?P<name>\S*)[ \t]+\d+[ \t]+(?:\S+ \S+[ \t]+)*?(?P<ns>[\d.e+]+) ns/op"
    r"|(?P<key>pkg|cpu|goos|goarch): +(?P<value>[^\r\n]*)"
    r"| *--- FAIL: Benchmark(?P<failed>\S+))",
    re.MULTILINE,
)
_PROCS = re.compile(r"-(\d+)$")


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if document.is_json or b" ns/op" not in document.data:
        return None
    config: dict[str, str] = {}
    rows = []
    for line in _LINE.finditer(document.text):
        if line["key"]:
            config[line["key"]] = line["value"].strip()
        elif line["failed"]:
            package = config.get("pkg", "")
            rows.append(
                Measurement(line["failed"], NO_READING, "ns", package, "the benchmark failed")
            )
        else:
            try:
                time = Reading(float(line["ns"]))
            except ValueError:
                number = document.text.count("\n", 0, line.start()) + 1
                raise document.error(f"{line['ns']!r} is not a number", f"line {number}") from None
            rows.append(Measurement(line["name"], time, "ns", config.get("pkg", "")))
    if not rows:
        return None
    names, procs = _without_procs({row.kernel for row in rows if not row.failure})
    rows = [
        row._replace(kernel=names.get(row.kernel) or row.kernel.removesuffix(f"-{procs}"))
        for row in rows
    ]
    environment = described(cpu=config.get("cpu"), arch=config.get("goarch"), procs=procs)
    return [Run(to_measurements(rows), environment)]


def _without_procs(names: set[str]) -> tuple[dict[str, str], str]:
    """The `-8` varies by machine, so drop it, unless the file compares processor counts."""
    by_suffix: dict[str, list[str]] = defaultdict(list)
    for name in names:
        by_suffix[match[1] if (match := _PROCS.search(name)) else ""].append(name)
    if len(by_suffix) != 1:
        return {name: name for name in names}, ""
    return {name: _PROCS.sub("", name) for name in names}, next(iter(by_suffix))
