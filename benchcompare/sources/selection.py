"""Choose among earlier runs: by branch or commit, by machine, and by age."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from benchcompare.core import ci
from benchcompare.core.errors import InputError
from benchcompare.core.model import Run
from benchcompare.core.notes import Note
from benchcompare.core.phrases import listed
from benchcompare.core.settings import ReadOptions

_SHORTEST_COMMIT_PREFIX = 4


def find_store(part: object) -> tuple[Path, str | None] | None:
    """The folder, and the branch or commit, that `STORE` or `STORE@REF` names."""
    if not isinstance(part, str | os.PathLike) or not (text := os.fspath(part)):
        return None
    cuts = [index for index, character in enumerate(text) if character == "@"]
    for cut in [len(text)] if os.path.lexists(text) else cuts:
        try:
            with os.scandir(text[:cut]) as entries:
                if any(entry.name.endswith(".parquet") for entry in entries):
                    return Path(text[:cut]), text[cut + 1 :] or None
        except (OSError, ValueError):
            continue
    return None


def on_branch(runs: list[Run], ref: str | None, store: str, notes: list[Note]) -> list[Run]:
    """The runs of `ref`; without one, those of the main branch."""
    branches = sorted({run.branch for run in runs} - {""})
    if ref is None:
        if len(branches) < 2:
            return runs
        ref = next((name for name in ("main", "master") if name in branches), None)
        if ref is None:
            raise InputError(f"{store}: holds {listed(branches, 5)}; choose with {store}@BRANCH")
        notes.append(Note("store_branch", f"Of the branches in {store}, only {ref} is used."))
    if ref in branches:
        return [run for run in runs if run.branch == ref]
    commits = {run.commit for run in runs}
    if ref not in commits and len(ref) >= _SHORTEST_COMMIT_PREFIX:
        commits = {commit for commit in commits if commit.startswith(ref)}
        if len(commits) > 1:
            raise InputError(f"{store}: {ref} could be any of {listed(sorted(commits))}")
        ref = next(iter(commits), ref)
    if not (chosen := [run for run in runs if run.commit == ref]):
        raise InputError(
            f"{store}: no run of a branch or commit {ref}; "
            f"the branches are {listed(branches, 5) or 'not recorded'}"
        )
    return chosen


def latest(
    runs: list[Run], head: Sequence[Run], options: ReadOptions, notes: list[Note]
) -> list[Run]:
    """A store as a side: its last commits' runs, on head's machine if it has any."""
    runs, digests = of_machine(runs, options.machine), {run.digest for run in head}
    if not (same := on_machine(runs, head, options.machine)):
        same = [run for run in runs if run.machine_name == runs[-1].machine_name]
        message = f"The stored runs are from {same[0].machine_name}; choose with --machine."
        notes.append(Note("store_machine", message, prominent=True))
    same = [run for run in same if run.digest not in digests] or same
    wanted = list(dict.fromkeys(run.commit or run.time for run in reversed(same)))[: options.last]
    return [run for run in same if (run.commit or run.time) in wanted]


def on_machine(runs: list[Run], head: Sequence[Run], machine: str | None) -> list[Run]:
    """Those of `runs` from the machine that measured `head`; none if that cannot be told."""
    own = head[0] if head else Run([])
    if not machine:
        key = "device" if "device" in own.environment else "host"
        if key in own.environment:
            runs = [r for r in runs if r.environment.get(key) in (None, own.environment[key])]
    names = {run.machine_name for run in runs}
    machine = machine or (own.machine_name if own.machine_name in names - {""} else ci.machine())
    if machine:
        return [run for run in runs if run.machine_name == (machine if machine in names else "")]
    return runs if len(names - {""}) <= 1 else []


def everything(runs: list[Run]) -> list[Run]:
    return runs


def of_machine(runs: list[Run], machine: str | None) -> list[Run]:
    if machine and not (runs_there := [run for run in runs if run.machine_name == machine]):
        raise InputError(f"--machine {machine}: the runs are from {machines(runs)}")
    return runs_there if machine else runs


def machines(runs: list[Run]) -> str:
    return listed(sorted({run.machine_name or "an unnamed machine" for run in runs}), 5)
