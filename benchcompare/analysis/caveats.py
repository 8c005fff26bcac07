"""Caveats on a whole comparison. The prominent ones belong at the top of every report."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from shlex import quote

import numpy as np

from benchcompare.analysis.remarks import baseline_change
from benchcompare.analysis.verdicts.findings import Findings
from benchcompare.core import phrases
from benchcompare.core.model import LAUNCH_FIELDS, Dataset, Run, Side
from benchcompare.core.notes import Note
from benchcompare.core.phrases import counted, listed
from benchcompare.sources.machines import machine_of
from benchcompare.stats.decision import BETTER, CONFIRMING_RUNS, WORSE
from benchcompare.stats.levels import middle

_RENAME_CANDIDATES = 200  # A side. The search is quadratic.
_RENAME_SIMILARITY = 0.7
_COPIED_VALUES = 20  # Fewer kernels may agree by chance.
_CHANGED_FIELDS = 3  # That are named at the top.
_NOISE_CHANGES = 2  # Each way, before their balance says anything.


def caveats_on(findings: Findings) -> Iterator[Note]:
    data, settings = findings.data, findings.settings
    if data.base:
        yield from _copies(findings, data.base.sources)
        yield from _environment(data, data.base.sources)
        yield from _other_parameters(data)
        yield from _without_base(data, data.base)
    elif settings.max_speedup_drop is not None or settings.max_total is not None:
        message = "With one side, --max-speedup-drop and --max-total have nothing to check."
        yield Note("rule_needs_base", message, prominent=True)
    yield from data.notes
    yield from findings.change.notes
    yield from _unconfirmed(findings)
    yield from _looks_like_noise(findings)
    yield from _baselines_moved(findings)
    yield from _set_aside(findings)
    yield from _renames(findings)
    yield from findings.presence.notes
    yield from findings.limits.notes
    yield from findings.accepted.notes
    for pattern, columns in findings.limits.matches if data.base else ():
        if not findings.presence.missing[columns].any():
            message = f"--allow-missing {pattern} matches no missing kernel."
            yield Note("unused_exemption", message, subject=pattern)


def environment_of(runs: Sequence[Run]) -> dict[str, str]:
    values: dict[str, set[str]] = defaultdict(set)
    for run in runs:
        stored = {"machine": run.machine} if run.machine else {}
        for key, value in (run.environment | stored).items():
            values[key].add(value)
    return {key: listed(sorted(distinct)) for key, distinct in values.items()}


def _copies(findings: Findings, base: Sequence[Run]) -> Iterator[Note]:
    """Head's files, or some of their rows, may be base's and not a new measurement."""
    if findings.identical:
        message = "Base and head are the same bytes, so nothing new was measured."
        yield Note("identical_sides", message, prominent=True)
        return
    originals = {run.digest: run.source for run in base}
    if copies := [run for run in findings.data.head.sources if run.digest in originals]:
        copy = copies[0]
        message = f"{copy.source} is a copy of base's {originals[copy.digest]}, and not a new run."
        yield Note("head_copies_base", message, prominent=True, subject=copy.source)
    change = findings.change
    precise = (change.base != np.round(change.base)) & np.isnan(findings.data.zero)
    if (count := int((precise & (change.base == change.head)).sum())) >= _COPIED_VALUES:
        subject = counted(count, "kernel")
        message = f"{subject} agree to the last digit, so they may not have been run again."
        yield Note("copied_values", message, prominent=True, subject=subject)


def _environment(data: Dataset, base: Sequence[Run]) -> Iterator[Note]:
    machines = sorted({group.machine for group in data.groups})
    for machine in machines:
        old, new = (
            environment_of([r for r in runs if len(machines) == 1 or machine_of(r) == machine])
            for runs in (base, data.head.sources)
        )
        differences = [
            f"{key} is {value} in base and {new[key]} in head"
            for key, value in old.items()
            if new.get(key, value) != value
        ]
        if differences:
            where = f" on {machine}" if len(machines) > 1 else ""
            message = f"The sides were measured differently{where}: {'; '.join(differences)}."
            yield Note("environment_differs", message, prominent=True, subject=machine or None)


def _other_parameters(data: Dataset) -> Iterator[Note]:
    """A launch is expected to change with the code. Anything else may make another measurement."""
    changed: dict[str, list[int]] = defaultdict(list)
    for column, fields in data.differences.items():
        for name in fields.keys() - {*LAUNCH_FIELDS, "category"}:
            changed[name].append(column)
    for name, columns in sorted(changed.items())[:_CHANGED_FIELDS]:
        old, new = data.differences[columns[0]][name]
        message = (
            f"The sides differ in {name} for {counted(len(columns), 'kernel')}, such as from "
            f"{listed([old])} to {listed([new])} for {listed([data.labels[columns[0]]])}."
        )
        yield Note("parameters_differ", message, prominent=True, subject=name)


def _without_base(data: Dataset, base: Side) -> Iterator[Note]:
    in_base, in_head = base.reported, data.head.reported
    new = [
        group for group, at in data.groups.items() if in_head[at].any() and not in_base[at].any()
    ]
    if names := [" on ".join(filter(None, reversed(group))) or "unnamed kernels" for group in new]:
        message = f"Base has no result at all for {listed(names)}, so nothing there was compared."
        yield Note("no_base", message, prominent=True)


def _unconfirmed(findings: Findings) -> Iterator[Note]:
    decisions = findings.change.decision, findings.payoffs.decision
    evidence = [
        *np.concatenate([one.evidence[(one.runs > 0) & ~one.confirmed] for one in decisions])
    ]
    if not evidence:
        return
    rests_on = "one run, so the threshold alone decides"
    if 2 * evidence.count("samples") > len(evidence):
        rests_on = "repeats inside one run, which understate noise"
    if findings.sequential:
        message = "Kernels that were plainly unchanged in the first round were not run again."
        yield Note("settled_at_once", message)
        return
    all_of_them = not any(one.confirmed.any() for one in decisions)
    subject = "these results rest" if all_of_them else "some results rest"
    message = (
        f"Unconfirmed: {subject} on {rests_on}. To confirm, give {CONFIRMING_RUNS} runs a side "
        "or use benchcompare measure."
    )
    yield Note("unconfirmed", message, prominent=all_of_them)


def _looks_like_noise(findings: Findings) -> Iterator[Note]:
    decision = findings.change.decision
    outcomes = decision.outcome[~decision.confirmed]
    slower, faster = int((outcomes == WORSE).sum()), int((outcomes == BETTER).sum())
    # A fair coin gives counts this close about 19 times in 20.
    balanced = abs(slower - faster) <= 2 * math.sqrt(slower + faster)
    if balanced and min(slower, faster) >= _NOISE_CHANGES:
        message = (
            f"About as many kernels got faster ({faster:,}) as slower ({slower:,}). "
            "With one run a side, that looks like noise."
        )
        yield Note("looks_like_noise", message, prominent=True)


def _baselines_moved(findings: Findings) -> Iterator[Note]:
    moved = baseline_change(findings)
    if len(moved := moved[np.isfinite(moved)]) < 2:
        return
    if abs(typical := middle(moved)) > math.log1p(findings.settings.threshold):
        message = (
            f"The untouched baselines moved too ({phrases.change(math.exp(typical))} at the "
            "median), which points to the machine or toolchain."
        )
        yield Note("baselines_moved", message, prominent=True)


def _set_aside(findings: Findings) -> Iterator[Note]:
    counts = np.maximum(findings.change.decision.set_aside, findings.payoffs.decision.set_aside)
    if counts.any():
        values = counted(int(counts.sum()), "stray value was", "stray values were")
        names = listed(findings.data.labels[counts > 0].tolist())
        yield Note("runs_set_aside", f"{values} set aside as noise, in {names}.")


def _renames(findings: Findings) -> Iterator[Note]:
    data, presence = findings.data, findings.presence
    gone = data.names[presence.missing & ~findings.limits.may_be_missing][:_RENAME_CANDIDATES]
    new = data.names[presence.added & ~presence.worked_in_base][:_RENAME_CANDIDATES].tolist()
    if not new or not len(gone):
        return
    from difflib import get_close_matches

    pairs = []
    for name in gone[:10]:
        short = {candidate[:200]: candidate for candidate in new if candidate != name}
        if close := get_close_matches(name[:200], short, 1, _RENAME_SIMILARITY):
            pairs.append(f"{name}={short[close[0]]}")
            new.remove(short[close[0]])
    if pairs:
        options = " ".join(f"--rename {quote(pair)}" for pair in pairs)
        yield Note("likely_rename", f"If kernels were renamed, match them with: {options}")
