"""`go test -bench`. It splits a pattern at each `|` and then at each `/`, outside brackets."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from benchcompare.core.model import Case
from benchcompare.harnesses.filters import anchored_regex, batches
from benchcompare.harnesses.harness import Harness, Launch, Order, option_value

_PROCESSORS = re.compile(r"-\d+$")


class Go(Harness):
    banner = r"\d ns/op"
    failure_status = 1

    def recognises(self, command: Sequence[str]) -> bool:
        return any(Path(one).name == "go" and two == "test" for one, two in pairwise(command))

    def launches(self, order: Order) -> list[Launch]:
        if order.cases is None:
            return [Launch(_with(order.command), ())]
        groups = batches(case.name for case in order.cases)
        return [
            Launch(_with(order.command, "-run=^$", f"-bench={_pattern(g)}"), ()) for g in groups
        ]

    def listing(self, command: list[str]) -> list[str]:
        """`-list` does not show sub-benchmarks, so run each benchmark once."""
        return _with(command, "-run=^$", "-benchtime=1x", "-count=1")

    def names_in(self, listing: str) -> list[str]:
        printed = re.findall(r"^(?: *--- FAIL: )?Benchmark(\S+)", listing, re.MULTILINE)
        return [spelling for name in printed for spelling in _spellings(name)]

    def rerun_command(self, cases: Sequence[Case]) -> str | None:
        packages = sorted({case.suite or "./..." for case in cases})
        if any(package.startswith("-") for package in packages):
            return None  # Go would take such a name for an option.
        return self._advice(["go", "test", *packages], cases)


def _with(command: list[str], *flags: str) -> list[str]:
    """What follows `-args` is for the test program. Without `-bench`, no benchmark runs."""
    end = command.index("-args") if "-args" in command else len(command)
    chooses = option_value([*command[:end], *flags], "-bench", "--bench", "-test.bench")
    return [*command[:end], *([] if chooses else ["-bench=."]), *flags, *command[end:]]


def _spellings(name: str) -> list[str]:
    """A last `-8` is either a part of the name or the number of processors."""
    return list(dict.fromkeys([name, _PROCESSORS.sub("", name)]))


def _pattern(names: list[str]) -> str:
    leaves: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for name in names:
        *parents, leaf = f"Benchmark{name}".split("/")
        leaves[tuple(parents)] += _spellings(leaf)
    return "|".join(
        "/".join([*(anchored_regex([parent]) for parent in parents), anchored_regex(chosen)])
        for parents, chosen in leaves.items()
    )


HARNESS = Go()
