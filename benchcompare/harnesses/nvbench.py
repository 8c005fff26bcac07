"""NVBench. It has no patterns: each state is a `-b BENCHMARK` and an `-a` for each axis."""

from __future__ import annotations

import re
from collections.abc import Sequence

from benchcompare.core.model import Case
from benchcompare.harnesses.harness import MAX_LINE_BYTES, Harness, Launch, Order, without_option

_BENCHMARK = ("-b", "--benchmark")
_PLAIN_VALUE = re.compile(r"[^\s\[\],:=]+")  # Any other would be read as a list or a range.


class NVBench(Harness):
    program = "./bench"
    banner = r"# Benchmark Results"
    marks = (b"libnvbench", b"nvbench::")

    def launches(self, order: Order) -> list[Launch]:
        command = order.command
        states = _states(order.cases or ())
        # Options belong to the `-b` before them, so several of the user's own must stay.
        movable = sum(word in _BENCHMARK for word in command) <= 1
        if states and movable and len(" ".join(states)) < MAX_LINE_BYTES:
            command = [*without_option(command, *_BENCHMARK), *states]
        return [Launch([*command, "--json", str(order.results())], (order.results(),))]


def _states(cases: Sequence[Case]) -> list[str]:
    """Nothing if some case does not name its benchmark."""
    if not all("benchmark" in case.attributes for case in cases):
        return []
    axes = [(case.attributes["benchmark"], _axes(case)) for case in cases]
    # An axis with an awkward value is left whole in its benchmark, so that no state runs twice.
    awkward = {
        (benchmark, axis)
        for benchmark, values in axes
        for axis, value in values.items()
        if not _PLAIN_VALUE.fullmatch(value)
    }
    states: dict[tuple[str, ...], None] = {}
    for benchmark, values in axes:
        words = ["-b", benchmark]
        for axis, value in values.items():
            if (benchmark, axis) not in awkward:
                power = re.fullmatch(r"2\^(\d+)", value)
                words += ["-a", f"{axis}[pow2]={power[1]}" if power else f"{axis}={value}"]
        states[tuple(words)] = None
    return [word for state in states for word in state]


def _axes(case: Case) -> dict[str, str]:
    """As the state's name spells them, since `2^10` and `1024` would give different names."""
    state = case.name.removeprefix(case.attributes["benchmark"])
    known = "|".join(map(re.escape, sorted({*case.attributes, "Device"}, key=len, reverse=True)))
    _, *parts = re.split(f" ({known})=", state)
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return {axis: value for axis, value in pairs if axis != "Device"}


HARNESS = NVBench()
