"""KernelBench's evaluation. It takes one range of problems, and skips those in its result file."""

from __future__ import annotations

import os
import shlex
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from benchcompare.core.errors import SettingsError
from benchcompare.core.model import Case
from benchcompare.harnesses.harness import Harness, Launch, Order, runs_program

_SCRIPT = "eval_from_generations.py"


class KernelBench(Harness):
    def recognises(self, command: Sequence[str]) -> bool:
        return runs_program(command, _SCRIPT)

    def launches(self, order: Order) -> list[Launch]:
        given = dict(word.split("=", 1) for word in order.command if "=" in word)
        if "run_name" not in given:
            raise SettingsError("KernelBench's evaluation needs run_name=NAME")
        script = next((w for w in order.command if w.endswith(".py")), f"scripts/{_SCRIPT}")
        runs = given.get("runs_dir", os.path.normpath(Path(script, "..", "..", "runs")))
        results = (Path(runs, given["run_name"], "eval_results.json"),)
        command = [word for word in order.command if not word.startswith("subset=")]
        commands = [[*command, subset] for subset in _subsets(order.cases or ())]
        return [Launch(words, results) for words in commands or [order.command]]

    def rerun_command(self, cases: Sequence[Case]) -> str | None:
        levels = {case.suite.removeprefix("level") or "LEVEL" for case in cases}
        if len(levels) > 1:
            return None
        options = ["run_name=RUN", "dataset_src=local", f"level={levels.pop()}"]
        order = Order(["python", f"scripts/{_SCRIPT}", *options], Path(), cases)
        lines = [shlex.join(launch.arguments) for launch in self.launches(order)]
        return " && ".join(
            ['mv runs/RUN/eval_results.json "runs/RUN/eval_$(date +%s).json"', *lines]
        )


def _subsets(cases: Sequence[Case]) -> list[str]:
    """One for each stretch of consecutive problems; none if a name has no number."""
    numbers = {case.name.partition("_")[0] for case in cases}
    if not all(map(str.isdecimal, numbers)):
        return []
    ordered = enumerate(sorted(map(int, numbers)))
    stretches = (list(some) for _, some in groupby(ordered, lambda pair: pair[1] - pair[0]))
    return [f"subset=({stretch[0][1]},{stretch[-1][1]})" for stretch in stretches]


HARNESS = KernelBench()
