"""`rank`: which of several candidates is best, overall and for each kernel."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple, Unpack

import numpy as np

from benchcompare.analysis.caveats import caveats_on
from benchcompare.analysis.totals import mean_of_changes
from benchcompare.analysis.verdicts.findings import Findings, assess
from benchcompare.core.config import ConfigPath, load_settings
from benchcompare.core.errors import InputError, SettingsError
from benchcompare.core.model import Bools, Floats, Ints, Run
from benchcompare.core.notes import Note
from benchcompare.core.phrases import listed
from benchcompare.core.settings import Options, Settings
from benchcompare.reports.ranking import Candidate, Choice, Ranking
from benchcompare.sources.alignment import align
from benchcompare.sources.candidates import by_candidate
from benchcompare.sources.sides import SideInput, SideReader
from benchcompare.stats.ranking import Timings, best_for_each, is_slower

# The caveats of a comparison that hold for a ranking too.
_CAVEATS = ("unconfirmed", "environment_differs", "partial_run", "base_run_failed", "unused_rule")


class _Kernels(NamedTuple):
    """Every kernel of any candidate, and where each candidate's own columns are among them."""

    keys: list[tuple[str, str, str]]  # Machine, suite and kernel.
    places: list[Ints]

    def gathered(self, own: list[Floats]) -> Floats:
        """An array of each candidate, on common columns."""
        rows = (max(map(len, own)),) if own[0].ndim > 1 else ()
        found = np.full((len(own), *rows, len(self.keys)), np.nan)
        for target, values, places in zip(found, own, self.places, strict=True):
            np.atleast_2d(target)[: len(np.atleast_2d(values)), places] = values
        return found

    def agreed(self, own: list[Floats], kind: type = float) -> Floats:
        """What the candidates say alike of each kernel, such as its unit."""
        found: Floats = np.full(len(self.keys), np.nan, kind)
        for values, places in zip(own, self.places, strict=True):
            found[places] = values
        return found


def rank(
    base: SideInput, *candidates: SideInput, config: ConfigPath = None, **options: Unpack[Options]
) -> Ranking:
    """Rank `candidates` by their speedup over `base`. Each is a side, as for `compare`.

    Given only `base`, its own backends or commands are ranked, against the option `baseline` or
    else the first of them.
    """
    settings = load_settings(config, options)
    base_name, base_runs, runs, notes = _read(base, candidates, settings)
    found = [assess(align(own, base_runs, settings), settings) for own in runs.values()]
    for name, findings in zip(runs, found, strict=True):
        notes += _caveats(name, findings)
    return _ranked(base_name, list(runs), found, list(dict.fromkeys(notes)))


def _read(
    base: SideInput, candidates: tuple[SideInput, ...], settings: Settings
) -> tuple[str, list[Run], Mapping[str, list[Run]], list[Note]]:
    if candidates:
        reader = SideReader(settings.reading, comparable_with=(base, *candidates))
        runs = {_name(side, at): reader.read_head(side) for at, side in enumerate(candidates, 1)}
        if len(runs) < len(candidates):
            raise SettingsError("a candidate is given twice")
        return _name(base, 0), reader.read(base), runs, reader.notes
    reader = SideReader(replace(settings.reading, baseline=None))
    if len(runs := by_candidate(reader.read_head(base))) < 2:
        raise InputError(
            f"{_name(base, 0)}: it has no backends or commands to rank; give candidates too"
        )
    if (name := settings.reading.baseline or next(iter(runs))) not in runs:
        raise SettingsError(f"--baseline {name}: the candidates are {listed(list(runs), 20)}")
    return name, runs[name], runs, reader.notes


def _name(side: SideInput, at: int) -> str:
    if isinstance(side, str | os.PathLike):
        return os.fspath(side)
    return f"candidate {at}" if at else "base"


def _caveats(name: str, findings: Findings) -> Iterator[Note]:
    for note in caveats_on(findings):
        if note.code == "environment_differs":
            yield Note(note.code, f"{name}: {note.message}", prominent=True, subject=name)
        elif note.code == "unconfirmed":
            message = "Unconfirmed: with one run of a candidate, chance may decide a close call."
            yield Note(note.code, message, prominent=True)
        elif note.code in _CAVEATS:
            yield note


def _ranked(base: str, names: list[str], found: list[Findings], notes: list[Note]) -> Ranking:
    kernels, threshold = _kernels(found), found[0].settings.threshold
    timings = _timings(kernels, found)
    before = kernels.agreed([one.change.decision.contrast.before for one in found])
    best = best_for_each(
        timings, kernels.agreed([f.change.decision.samples.threshold for f in found])
    )
    # Only a kernel that someone can run tells candidates apart, or is held against one.
    wanted = np.isfinite(before) | np.isfinite(timings.typical).any(axis=0)
    lacks = np.isnan(timings.typical) & wanted
    filled = np.where(lacks, np.fmax(before, np.fmax.reduce(timings.typical)), timings.typical)
    gains = np.nanmean(before - filled, axis=1)
    order = sorted(range(len(names)), key=lambda one: (lacks[one].sum(), -gains[one]))
    leader = order[0]
    tied = [
        one
        for one in order
        if lacks[one].sum() == lacks[leader].sum()
        and (one == leader or not is_slower(timings, one, leader, math.log1p(threshold)))
    ]
    # The luckiest of several equals is no gain, so only a kernel that the leader lost counts.
    lost = np.where(best[leader], 0, filled[leader] - np.fmin.reduce(timings.typical))
    labels = kernels.agreed([one.data.labels for one in found], object)
    return Ranking(
        schema_version=1,
        base=base,
        winner=names[leader] if len(tied) == 1 else None,
        candidates=[
            _candidate(names[i], found[i], gains[i], i in tied, best, i, labels[lacks[i]].tolist())
            for i in order
        ],
        kernels=list(_choices(kernels, names, found, before - timings.typical, timings, best)),
        choice_speedup=math.exp(np.nan_to_num(lost)[wanted].mean()),
        threshold=threshold,
        notes=sorted(notes, key=lambda note: not note.prominent),
    )


def _kernels(found: list[Findings]) -> _Kernels:
    several = any(len(set(one.data.machines)) > 1 for one in found)
    own = [
        list(
            zip(
                data.machines if several else [""] * len(data.suites),
                data.suites,
                data.kernels,
                strict=True,
            )
        )
        for data in (one.data for one in found)
    ]
    keys = sorted(set().union(*own))
    place = {key: at for at, key in enumerate(keys)}
    return _Kernels(keys, [np.array([place[key] for key in some]) for some in own])


def _timings(kernels: _Kernels, found: list[Findings]) -> Timings:
    costs, typical, spread, repeats, rounding = [], [], [], [], []
    for findings in found:
        decision, believed = findings.change.decision, ~findings.change.implausible
        assert decision.samples.repeats
        costs.append(np.where(believed, decision.samples.after, np.nan))
        typical.append(np.where(believed, decision.contrast.after, np.nan))
        spread.append(np.asarray(decision.samples.repeats[1].spread))
        repeats.append(np.asarray(decision.samples.repeats[1].count))
        rounding.append(np.nan_to_num(decision.samples.rounding + np.zeros(len(believed))))
    return Timings(*map(kernels.gathered, (costs, typical, spread, repeats, rounding)))


def _candidate(
    name: str, findings: Findings, gain: float, tied: bool, best: Bools, at: int, failed: list[str]
) -> Candidate:
    mean = mean_of_changes(findings, np.flatnonzero(findings.change.matched))
    margin = min(mean.margin(), 200) if mean and not failed else math.nan
    low, high = (None if math.isnan(margin) else math.exp(gain + sign * margin) for sign in (-1, 1))
    sole = best.sum(axis=0) == 1
    return Candidate(
        name=name,
        speedup_geomean=math.exp(gain),
        speedup_geomean_low=low,
        speedup_geomean_high=high,
        best=tied,
        wins=int((best[at] & sole).sum()),
        ties=int((best[at] & ~sole).sum()),
        failed=failed,
    )


def _choices(
    kernels: _Kernels,
    names: list[str],
    found: list[Findings],
    gains: Floats,
    timings: Timings,
    best: Bools,
) -> Iterator[Choice]:
    units = kernels.agreed([one.data.units for one in found], object)
    base = kernels.agreed([one.change.base for one in found]).tolist()
    values = kernels.gathered([one.change.head for one in found]).T.tolist()
    orders = np.argsort(timings.typical, axis=0, kind="stable").T.tolist()
    speedups, is_best = np.exp(gains).T.tolist(), best.T.tolist()
    for at, (machine, suite, kernel) in enumerate(kernels.keys):
        fastest = [one for one in orders[at] if is_best[at][one]]
        yield Choice(
            suite=suite,
            kernel=kernel,
            machine=machine or None,
            best=[names[one] for one in fastest],
            unit=units[at],
            base=_known(base[at]),
            value=values[at][fastest[0]] if fastest else None,
            speedups=dict(zip(names, map(_known, speedups[at]), strict=True)),
        )


def _known(value: float) -> float | None:
    return None if math.isnan(value) else value
