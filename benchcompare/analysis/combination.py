"""`combine`: one result and one gate from the legs of a CI matrix."""

from __future__ import annotations

import math
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from benchcompare.analysis.context import latest_builds
from benchcompare.analysis.gate import gate_of, worst_status
from benchcompare.analysis.merging import merged_rerun, merged_source, merged_totals
from benchcompare.analysis.patterns import patterns_in
from benchcompare.analysis.rules import KERNEL_RULES
from benchcompare.analysis.saved import load_result
from benchcompare.analysis.totals import most_lost_first, worst_first
from benchcompare.core.errors import InputError
from benchcompare.core.model import Context
from benchcompare.core.notes import Note
from benchcompare.core.phrases import listed
from benchcompare.reports.comparison import Pattern, Result, Row, Totals
from benchcompare.reports.report import Gate, Reason
from benchcompare.sources.context import ContextInput, load_context
from benchcompare.sources.machines import same_machine

Leg = Result | str | os.PathLike[str]


def combine(
    results: Iterable[Leg] | Leg, *, expect: str | Sequence[str] = (), context: ContextInput = ()
) -> Result:
    """Each of `results` is a `Result`, its JSON report, or a folder of such reports.

    A machine of `expect` that none of them has fails the gate, and `context` may say why.
    """
    texts = [expect] if isinstance(expect, str) else expect
    expected = [name.strip() for text in texts for name in text.split(",") if name.strip()]
    given = [results] if isinstance(results, Result | str | os.PathLike) else results
    notes: list[Note] = []
    named = [
        pair for at, leg in enumerate(given, 1) for pair in _loaded(leg, at, bool(expected), notes)
    ]
    if not named and not expected:
        raise InputError("there is no result to combine")
    _require_no_overlap(named)
    legs = [leg for _, leg in named]
    rows = [row for leg in legs for row in leg.kernels]
    rows.sort(key=lambda row: (row.machine or "", row.suite, row.kernel))
    machines = _merged_by_name(part for leg in legs for part in _by_machine(leg))
    return Result(
        schema_version=1,
        gate=_gate(legs, rows, list(_absent(expected, machines, load_context(context)))),
        summary=merged_totals("all", [leg.summary for leg in legs], [leg.kernels for leg in legs]),
        suites=_merged_by_name(part for leg in legs for part in leg.suites),
        groups=sorted(
            _merged_by_name(part for leg in legs for part in leg.groups), key=worst_first
        ),
        kernels=rows,
        notes=sorted([*notes, *_notes(legs)], key=lambda note: not note.prominent),
        base=merged_source(bases) if (bases := [leg.base for leg in legs if leg.base]) else None,
        head=merged_source([leg.head for leg in legs]),
        threshold=max((leg.threshold for leg in legs), default=0.05),
        settings=_settings(legs),
        rerun=merged_rerun([leg.rerun for leg in legs if leg.rerun]),
        metrics=sorted({metric for leg in legs for metric in leg.metrics}),
        machines=machines if len(machines) > 1 else [],
        categories=sorted(
            _merged_by_name(p for leg in legs for p in leg.categories), key=most_lost_first
        ),
        patterns=_patterns(rows, legs),
    )


def _merged_by_name(parts: Iterable[Totals]) -> list[Totals]:
    by_name: dict[str, list[Totals]] = defaultdict(list)
    for part in parts:
        by_name[part.name].append(part)
    return [merged_totals(name, by_name[name]) for name in sorted(by_name)]


def _loaded(leg: Leg, at: int, may_lack: bool, notes: list[Note]) -> Iterator[tuple[str, Result]]:
    """Where machines are expected, a leg that left no file is a finding and not an error."""
    if isinstance(leg, Result):
        yield f"result {at}", _with_machines(leg)
    elif Path(leg).is_dir():
        for path in sorted(Path(leg).rglob("[!.]*.json")):
            yield str(path), _with_machines(load_result(path))
    elif may_lack and leg != "-" and not Path(leg).exists():
        notes.append(Note("no_such_result", f"{leg} does not exist.", True, os.fspath(leg)))
    else:
        yield os.fspath(leg), _with_machines(load_result(leg))


def _with_machines(leg: Result) -> Result:
    """Release 0.1 named the machine only among its settings, or in head's environment."""
    stated = leg.settings.get("machine") or leg.head.environment.get("device")
    if not stated or any(row.machine for row in leg.kernels):
        return leg
    return replace(leg, kernels=[replace(row, machine=stated) for row in leg.kernels])


def _require_no_overlap(legs: list[tuple[str, Result]]) -> None:
    owners: dict[tuple[str | None, str, str], int] = {}
    for at, (name, leg) in enumerate(legs):
        if (leg.base is None) != (legs[0][1].base is None):
            raise InputError(
                f"of {legs[0][0]} and {name}, only one has a base; combine like results"
            )
        for row in leg.kernels:
            if (first := owners.setdefault((row.machine, row.suite, row.kernel), at)) != at:
                where = f"on {row.machine}" if row.machine else "and name no machine"
                raise InputError(
                    f"{legs[first][0]} and {name} overlap: both have {row.kernel} {where}. "
                    "Give each leg a name of its own with --machine"
                )


def _by_machine(leg: Result) -> list[Totals]:
    return leg.machines or [replace(leg.summary, name=_machine(leg))]


def _machine(leg: Result) -> str:
    return listed(sorted({row.machine for row in leg.kernels if row.machine}))


def _absent(expected: list[str], machines: list[Totals], context: Context) -> Iterator[Reason]:
    """Each result stands for one expected machine, so `mi300x-2` cannot also stand for `mi300x`."""
    unclaimed = [part.name for part in machines if part.name not in expected]
    builds = latest_builds(context).values()
    for name in dict.fromkeys(expected):
        if any(part.name == name for part in machines):
            continue
        if alike := [machine for machine in unclaimed if same_machine(machine, name)]:
            unclaimed.remove(alike[0])
            continue
        jobs = (build for build in builds if build.reason and same_machine(build.kernel, name))
        job = next(jobs, None)
        why = "its job may have crashed or been cancelled"
        if job:
            why = f"its job {'was ' * job.cancelled}{job.reason}"
        yield Reason("missing", f"There is no result from {name}: {why}.", f"no result from {name}")


def _gate(legs: list[Result], rows: list[Row], absent: list[Reason]) -> Gate:
    """Kernels are named afresh, across machines. A leg's other reasons are kept as they are."""
    gate = gate_of(rows, {}, is_open=False)
    reasons = [*absent, *gate.reasons]
    for leg in legs:
        broken = {name for row in leg.kernels for name in row.fails} & KERNEL_RULES.keys()
        own = [reason for reason in leg.gate.reasons if reason.rule not in broken]
        if not leg.gate.passed and not broken and not own:
            own = [Reason("failed", "The gate failed.", "failed")]
        reasons += (replace(reason, message=_on(leg, reason.message)) for reason in own)
    statuses = [gate.status, *(leg.gate.status for leg in legs), "fail" if absent else "pass"]
    return Gate(not reasons, reasons, worst_status(statuses))  # type: ignore[arg-type]


def _on(leg: Result, message: str) -> str:
    return f"On {machine}: {message}" if (machine := _machine(leg)) else message


def _notes(legs: list[Result]) -> Iterator[Note]:
    """A note of every leg is given once. Any other names its machine, and its code says so."""
    uses = Counter(note for leg in legs for note in set(leg.notes))
    yield from dict.fromkeys(note for leg in legs for note in leg.notes if uses[note] == len(legs))
    for leg in legs:
        for note in leg.notes:
            if uses[note] < len(legs):
                yield replace(note, code=f"leg_{note.code}", message=_on(leg, note.message))


def _settings(legs: list[Result]) -> dict[str, str]:
    values: dict[str, dict[str, None]] = defaultdict(dict)
    for leg in legs:
        for key, value in leg.settings.items():
            values[key][value] = None
    return {key: "; ".join(distinct) for key, distinct in values.items()}


def _patterns(rows: list[Row], legs: list[Result]) -> list[Pattern]:
    fields = [{"machine": r.machine or "", "suite": r.suite} | (r.attributes or {}) for r in rows]
    names = dict.fromkeys(name for own in fields for name in own)
    attributes = {name: np.array([own.get(name, "") for own in fields], object) for name in names}
    threshold = max([0.0, *(leg.threshold for leg in legs)])
    change = [math.log(r.ratio or math.nan) * (-1 if r.higher_is_better else 1) for r in rows]
    loss = [-math.log(row.speedup or math.nan) for row in rows]
    regressed = np.array([row.verdict == "regressed" for row in rows], bool)
    unpaid = np.array([row.payoff in ("backfired", "no_gain") for row in rows], bool)
    return [
        *patterns_in(attributes, np.array(change), regressed, "verdict", threshold),
        *patterns_in(attributes, np.array(loss), unpaid, "payoff", threshold),
    ]
