"""pytest-benchmark. A small plugin selects the tests, and reports those that fail."""

from __future__ import annotations

import json
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from benchcompare.core.model import Case
from benchcompare.harnesses.harness import MAX_LINE_BYTES, Harness, Launch, Order, runs_program

_PLUGIN = "benchcompare_plugin"


class PytestBenchmark(Harness):
    banner = r"Name \(time in \w+\)"
    failure_status = 1

    def recognises(self, command: Sequence[str]) -> bool:
        return runs_program(command, "pytest", "py.test")

    def launches(self, order: Order) -> list[Launch]:
        # The plugin is copied, because the benchmark's Python need not have benchcompare.
        plugin = order.scratch / f"{_PLUGIN}.py"
        shutil.copy(Path(__file__).with_name("pytest_plugin.py"), plugin)
        selection = {
            "names": [case.name for case in order.cases or ()],
            "filter": order.filter.pattern if order.filter else "",
            "results": str(order.results()),
        }
        (order.scratch / "selection.json").write_text(json.dumps(selection))
        options = ["-p", _PLUGIN, "--maxfail=0", f"--benchmark-json={order.results()}"]
        variables = {"PYTHONPATH": str(order.scratch)}
        return [Launch([*order.command, *options], (order.results(),), variables)]

    def failures(self, order: Order) -> dict[str, str]:
        path = order.scratch / "failures.jsonl"
        return dict(map(json.loads, path.read_text().splitlines())) if path.exists() else {}

    def rerun_command(self, cases: Sequence[Case]) -> str | None:
        tests = [case.name for case in cases]
        if any(test.startswith(("-", "@")) for test in tests):
            return None  # pytest would take such a name for options.
        if len(shlex.join(tests).encode()) > MAX_LINE_BYTES:
            tests = [test.partition("::")[0] for test in tests]
        return shlex.join(["pytest", *dict.fromkeys(tests), "--benchmark-json=rerun.json"])


HARNESS = PytestBenchmark()
