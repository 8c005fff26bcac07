"""perfxpert's drivers. They write into the suite's folder, and leave their patches applied."""

from __future__ import annotations

import shlex
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from benchcompare.core.errors import SettingsError
from benchcompare.core.model import Case
from benchcompare.harnesses.harness import Harness, Launch, Order, option_value, runs_program
from benchcompare.harnesses.plain import python_regex

_DRIVERS = {"tritonbench-rocm": "drive_tritonbench.py", "kernelbench-rocm": "drive_kernelbench.py"}
_RESULTS = ("results.json", "results.csv", "analysis_summary.json")


class Perfxpert(Harness):
    def recognises(self, command: Sequence[str]) -> bool:
        return runs_program(command, *_DRIVERS.values())

    def launches(self, order: Order) -> list[Launch]:
        if (suite := option_value(order.command, "--suite-root")) is None:
            raise SettingsError("a perfxpert driver needs --suite-root")
        # A second --filter replaces the user's own, which only a list of names may do.
        regex = python_regex(order._replace(filter=None))
        if regex == ".*" and option_value(order.command, "--filter") is None:
            regex = python_regex(order)
        chosen = [] if regex == ".*" else ["--filter", regex]
        return [Launch([*order.command, *chosen], tuple(Path(suite, name) for name in _RESULTS))]

    def rerun_command(self, cases: Sequence[Case]) -> str | None:
        by_suite = defaultdict(list)
        for case in cases:
            by_suite[case.suite].append(case)
        lines = []
        for suite, chosen in by_suite.items():
            name, _, level = suite.partition(":")
            if name not in _DRIVERS:
                return None
            command = [
                "python",
                _DRIVERS[name],
                "--suite-root",
                name,
                *["--level", level] * bool(level),
            ]
            lines.append(shlex.join(self.launches(Order(command, Path(), chosen))[0].arguments))
        return " && ".join(lines)


HARNESS = Perfxpert()
