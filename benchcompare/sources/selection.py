"""Choose among earlier runs: by branch or commit, by machine, and by age."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchcompare.core import ci
from benchcompare.core.errors import InputError
from benchcompare.core.model import Run
from benchcompare.core.notes import Note
from benchcompare.core.phrases import listed
from benchcompare.core.settings import ReadOptions
from benchcompare.sources.machines import machine_of, named_machine, same_machine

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


def usable_as_base(
    runs: list[Run], head: Sequence[Run], options: ReadOptions, notes: list[Note]
) -> list[Run]:
    """The stored runs from head's machines that came before head's own commit."""
    runs = of_machine(runs, options)
    if not (same := on_heads_machines(runs, head, options.machine)):
        machine = runs[-1].machine_name
        same = [run for run in runs if run.machine_name == machine]
        message = f"The stored runs are from {machine}; choose with --machine."
        notes.append(Note("store_machine", message, prominent=True, subject=machine))
    if earlier := before_head(same, head):
        return earlier
    digests = {run.digest for run in head}
    if others := [run for run in same if run.digest not in digests]:
        message = "The store has no run from before head's own commit, so base is not an older one."
        notes.append(Note("no_earlier_commit", message, prominent=True))
    return others or same


def before_head(runs: list[Run], head: Sequence[Run]) -> list[Run]:
    """Where `runs` hold head itself or its commit, only those that came before."""
    digests = {run.digest for run in head}
    commits = {run.commit for run in (*head, *runs) if run.digest in digests} - {""}
    commits = commits or {ci.stated_commit()} - {""}
    own = [index for index, run in enumerate(runs) if run.commit in commits]
    return [run for run in runs[: own[0] if own else None] if run.digest not in digests]


def latest(runs: list[Run], count: int) -> list[Run]:
    """The runs of the last `count` commits. Each machine's suites may have different ones."""
    commits: dict[tuple[str, str], list[str]] = defaultdict(list)
    chosen = []
    for run in reversed(runs):
        commit, blocks = run.commit or run.time, []
        for block in run.measurements:
            wanted = commits[machine_of(run), block.suite]
            if commit not in wanted and len(wanted) < count:
                wanted.append(commit)
            if commit in wanted:
                blocks.append(block)
        if blocks:
            chosen.append(replace(run, measurements=blocks))
    return chosen[::-1]


def on_heads_machines(runs: list[Run], head: Sequence[Run], named: str | None) -> list[Run]:
    """Those of `runs` from the machines that measured head; none if that cannot be told."""
    by_machine = {machine_of(run): run for run in reversed(head)}
    if len(by_machine.keys() - {""}) < 2:
        return _on_machine(runs, head[0], named)
    return [
        replace(run, machine=machine)
        for machine, own in by_machine.items()
        for run in _on_machine(runs, own, None)
    ]


def _on_machine(runs: list[Run], own: Run, machine: str | None) -> list[Run]:
    key = "device" if "device" in own.environment else "host"
    if not machine and key in own.environment:
        runs = [run for run in runs if run.environment.get(key) in (None, own.environment[key])]
    names = {run.machine_name for run in runs}
    machine = machine or (own.machine_name if own.machine_name in names - {""} else ci.machine())
    if not machine:
        return runs if len(names - {""}) <= 1 else []
    found = (
        machine if machine in names else next((n for n in names if same_machine(n, machine)), "")
    )
    return [run for run in runs if run.machine_name == found]


def everything(runs: list[Run]) -> list[Run]:
    return runs


def of_machine(runs: list[Run], options: ReadOptions) -> list[Run]:
    """The runs of the machine that the user named, if any."""
    if not options.machine:
        return runs
    chosen = named_machine(options.machine, sorted({run.machine_name for run in runs}))
    return [run for run in runs if run.machine_name == chosen]


def machines(runs: list[Run]) -> str:
    return listed(sorted({run.machine_name or "an unnamed machine" for run in runs}), 5)
