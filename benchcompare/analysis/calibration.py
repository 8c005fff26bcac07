"""`calibrate`: replay runs of unchanged code through the real rule, to see what it can detect."""

from __future__ import annotations

import math
from typing import Unpack

import msgspec
import numpy as np

from benchcompare.analysis.gate import rules_in_force
from benchcompare.analysis.verdicts.limits import limits_for
from benchcompare.core import progress
from benchcompare.core.config import ConfigPath, load_settings
from benchcompare.core.errors import InputError
from benchcompare.core.model import Bools, Dataset, Floats
from benchcompare.core.notes import Note
from benchcompare.core.phrases import counted
from benchcompare.core.samples import median, ranked
from benchcompare.core.settings import Options
from benchcompare.reports.calibration import POWER, RUN_COUNTS, Calibration, Detection, Noise
from benchcompare.sources.alignment import align
from benchcompare.sources.selection import everything, machines, of_machine
from benchcompare.sources.sides import SideInput, SideReader
from benchcompare.stats.decision import Samples, decide
from benchcompare.stats.levels import MAD_TO_SD, NOISE_FLOOR
from benchcompare.stats.steps import segment

_MIN_RUNS = 3
_TRUSTED_RUNS = 20
_TRIAL_KERNELS = 500_000  # trials x kernels, between these limits:
_TRIALS = (10, 400)
_HEADROOM = 1.1  # over the widest gap seen between two runs


def calibrate(
    runs: SideInput, *, config: ConfigPath = None, **options: Unpack[Options]
) -> Calibration:
    """Noise, false alarms and detectable slowdowns, from repeated runs of unchanged code."""
    settings = load_settings(config, options)
    reader = SideReader(settings.reading)
    found = of_machine(reader.read(runs, everything), settings.reading)
    if len({run.machine_name for run in found} - {""}) > 1:
        raise InputError(f"the runs are from {machines(found)}; choose one with --machine")
    data = align(found, None, settings)
    counts = np.isfinite(data.head.values).sum(axis=0)
    if not len(kept := np.flatnonzero(counts >= _MIN_RUNS)):
        raise InputError(
            f"{found[0].source}: calibrate needs at least {_MIN_RUNS} separate runs of the same "
            f"kernels, and found {counts.max()}; identical files count once"
        )
    limits = limits_for(data, settings)
    costs = data.cost(data.head.values)
    typical = data.value(median(costs))[kept]
    threshold = limits.in_log(np.fmin.reduce(data.head.values))[kept]
    strays = costs[:, kept] - median(costs[:, kept])
    noise = MAD_TO_SD * median(np.abs(strays))
    gated = ~limits.muted[kept] & ("regressed" in rules_in_force(settings))
    replays = [_replay(strays, noise, threshold, gated, count) for count in RUN_COUNTS]
    by_runs = np.array([sizes for _, sizes in replays]).T.tolist()
    detectable = (dict(zip(RUN_COUNTS, sizes, strict=True)) for sizes in by_runs)
    names = (column[kept] for column in (data.suites, data.kernels, data.units))
    figures = (counts[kept], typical, _fraction(noise), _fraction(np.fmax.reduce(strays)))
    kernels = list(map(Noise, *names, *(column.tolist() for column in figures), detectable))
    gaps = _fraction(np.fmax.reduce(strays) - np.fmin.reduce(strays))
    return Calibration(
        1,
        len(costs),
        settings.threshold,
        [detection for detection, _ in replays],
        sorted(kernels, key=lambda kernel: (-kernel.noise, -kernel.worst)),
        _config(data, kept.tolist(), gaps, settings.threshold),
        reader.notes + _caveats(strays, threshold),
    )


def _replay(
    strays: Floats, noise: Floats, threshold: Floats, gated: Bools, runs: int
) -> tuple[Detection, Floats]:
    """Deal the runs out at random to two sides, again and again."""
    progress.report(f"replaying {counted(runs, 'run')} a side")
    random = np.random.default_rng(runs)  # fixed, so that the same input gives the same report
    simulated = 2 * runs > len(strays)
    alarms, needed = 0, np.empty((int(np.clip(_TRIAL_KERNELS // len(noise), *_TRIALS)), len(noise)))
    for trial in needed:
        if simulated:
            dealt = random.normal(size=(2 * runs, len(noise))) * np.maximum(noise, NOISE_FLOOR)
        else:
            dealt = strays[random.permutation(len(strays))[: 2 * runs]]
        decision = decide(Samples(dealt[:runs], dealt[runs:], threshold))
        alarms += bool((decision.alarming & gated).any())
        contrast = decision.contrast
        trial[:] = np.maximum(threshold, contrast.critical_change) - contrast.change
    rank = (np.isfinite(needed).sum(axis=0) * POWER).astype(int)
    sizes = _fraction(np.fmax(ranked(np.sort(needed, axis=0), rank), threshold))
    middle, noisy = np.quantile(sizes, (0.5, 0.9)).tolist()
    return Detection(runs, alarms / len(needed), middle, noisy, simulated), sizes


def _fraction(cost: Floats) -> Floats:
    return np.expm1(np.minimum(cost, 20))


def _config(data: Dataset, columns: list[int], gaps: Floats, threshold: float) -> str:
    """Thresholds that no pair of these runs would have crossed."""
    percents = np.ceil(gaps * _HEADROOM * 100)
    overall = max(round(threshold * 100, 6), math.ceil(np.median(percents)))
    lines = [f'threshold = "{overall:.10g}%"']
    rules = [
        f'  {{ threshold = "{percent:.0f}%", match = {_pattern(data.labels[column])} }},'
        for percent, column in sorted(zip(percents.tolist(), columns, strict=True), reverse=True)
        if percent > overall
    ]
    return "\n".join([*lines, "kernels = [", *rules, "]"] if rules else lines) + "\n"


def _pattern(name: str) -> str:
    """A JSON string is a TOML string too."""
    text = msgspec.json.encode(name).decode()
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in text)


def _caveats(strays: Floats, threshold: Floats) -> list[Note]:
    notes = []
    if len(strays) < _TRUSTED_RUNS:
        message = f"With only {len(strays)} runs, rare spikes may not have shown yet."
        notes.append(Note("few_runs", message))
    if stepped := len(segment(strays, threshold).steps):
        message = (
            f"{counted(stepped, 'kernel')} changed level during these runs, which counts as noise "
            "here. If the code changed, calibrate on a stretch where it did not."
        )
        notes.append(Note("level_changed", message, prominent=True))
    return notes
