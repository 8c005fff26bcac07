"""TritonBench, one operator at a time, since each overwrites the output file.

A whole operator is rerun. Results give a backend's label, while `--only` takes its function's
name, and they do not give the position of an input.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from benchcompare.core.errors import SettingsError
from benchcompare.core.model import Case
from benchcompare.harnesses.harness import Harness, Launch, Order, option_value, without_option

_SUITE = re.compile(r"(?:bypass_)?(?P<op>\w+?)(?:_(?P<mode>fwd_bwd|fwd_no_grad|fwd|bwd))?")


class TritonBench(Harness):
    def recognises(self, command: Sequence[str]) -> bool:
        named = any(word.endswith(("run.py", "tritonbench")) for word in command)
        return named and option_value(command, "--op", "--op-collection") is not None

    def launches(self, order: Order) -> list[Launch]:
        if not (listed := option_value(order.command, "--op")):
            raise SettingsError("name TritonBench's operators with --op, such as --op gemm,softmax")
        operators = listed.split(",")
        suites = {case.suite for case in order.cases or ()}
        needed = [[op for op in operators if f"_{op}_" in f"_{suite}_"] for suite in suites]
        if needed and all(needed):
            operators = [op for op in operators if any(op in some for some in needed)]
        command = without_option(order.command, "--op", "--output-json")
        results = map(order.results, range(len(operators)))
        return [
            Launch([*command, "--op", operator, "--output-json", str(path)], (path,))
            for operator, path in zip(operators, results, strict=True)
        ]

    def rerun_command(self, cases: Sequence[Case]) -> str | None:
        lines = []
        for suite in sorted({case.suite for case in cases}):
            if not (match := _SUITE.fullmatch(suite)):
                return None
            mode = f" --mode {match['mode']}" if match["mode"] else ""
            lines.append(f"python run.py --op {match['op']}{mode} --output-json rerun-{suite}.json")
        return " && ".join(lines)


HARNESS = TritonBench()
