"""Decide which runs count as being from the same machine."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from benchcompare.core.errors import InputError
from benchcompare.core.model import Run
from benchcompare.core.phrases import listed


def machine_of(run: Run) -> str:
    """A CPU harness states no device, and its processor is what tells its machines apart."""
    return run.device or run.environment.get("cpu", "")


def machines_in(runs: Sequence[Run]) -> list[str]:
    return sorted(set(map(machine_of, runs)) - {""})


def same_machine(machine: str | None, named: str) -> bool:
    """`mi250` names `AMD Instinct MI250`, but not `MI250X`."""
    word = rf"(?<![^\W_]){re.escape(named)}(?![^\W_])"
    return bool(re.search(word, machine or "", re.IGNORECASE))


def named_machine(named: str, known: Sequence[str]) -> str:
    """The one of `known` that the user means."""
    found = [named] if named in known else [name for name in known if same_machine(name, named)]
    if len(found) != 1:
        names = listed([name or "an unnamed machine" for name in known], 5)
        raise InputError(f"--machine {named}: the runs are from {names}")
    return found[0]


def on_machines(sides: Mapping[str, Sequence[Run]], named: str | None) -> dict[str, list[str]]:
    """The machine under which each run of each side is compared.

    Where each side has one machine, they are compared with each other, under head's name. Where a
    side has several, each is compared only with itself.
    """
    head, base = sides["head"], sides["base"]
    if max(len(machines_in(head)), len(machines_in(base))) > 1:
        return {side: list(map(machine_of, runs)) for side, runs in sides.items()}
    machine = named or next(filter(None, (run.device for run in head)), "")
    return {side: [machine] * len(runs) for side, runs in sides.items()}
