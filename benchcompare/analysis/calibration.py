"""`calibrate`: replay runs of unchanged code through the real rule, to see what it can detect."""

from __future__ import annotations

from typing import Unpack

import numpy as np

from benchcompare.analysis.gate import rules_in_force
from benchcompare.analysis.suggested_config import suggested_config
from benchcompare.analysis.verdicts.limits import limits_for
from benchcompare.core import progress
from benchcompare.core.config import ConfigPath, load_settings
from benchcompare.core.errors import InputError
from benchcompare.core.model import Bools, Floats
from benchcompare.core.notes import Note
from benchcompare.core.phrases import counted
from benchcompare.core.samples import median, ranked
from benchcompare.core.settings import Options
from benchcompare.reports.calibration import POWER, RUN_COUNTS, Calibration, Detection, Noise
from benchcompare.sources.alignment import align
from benchcompare.sources.selection import everything, machines, of_machine
from benchcompare.sources.sides import SideInput, SideReader
from benchcompare.stats.constants import NOISE_FLOOR
from benchcompare.stats.decision import Samples, decide
from benchcompare.stats.levels import MAD_TO_SD
from benchcompare.stats.steps import segment

_MIN_RUNS = 3
_TRUSTED_RUNS = 20  # With fewer, a spike that hits one run in ten may well be absent.
# A wide suite gets fewer trials, so that trials times kernels stays near this.
_TRIAL_KERNELS = 500_000
_MIN_TRIALS, _MAX_TRIALS = 10, 400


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
    detectable = np.array([sizes for _, sizes in replays]).T.tolist()
    spread, worst = _fraction(noise), _fraction(np.fmax.reduce(strays))
    kernels = [
        Noise(
            suite=data.suites[column],
            kernel=data.kernels[column],
            unit=data.units[column],
            runs=counts.item(column),
            typical=typical.item(index),
            noise=spread.item(index),
            worst=worst.item(index),
            detectable=dict(zip(RUN_COUNTS, detectable[index], strict=True)),
        )
        for index, column in enumerate(kept.tolist())
    ]
    gaps = _fraction(np.fmax.reduce(strays) - np.fmin.reduce(strays))
    fastest_ns = np.where(data.units == "ns", np.fmin.reduce(data.head.values), np.nan)[kept]
    return Calibration(
        schema_version=1,
        runs=len(costs),
        threshold=settings.threshold,
        by_runs=[detection for detection, _ in replays],
        kernels=sorted(kernels, key=lambda kernel: (-kernel.noise, -kernel.worst)),
        config=suggested_config(data.labels[kept], gaps, fastest_ns, settings.threshold),
        notes=reader.notes + _caveats(strays, threshold),
    )


def _replay(
    strays: Floats, noise: Floats, threshold: Floats, gated: Bools, runs: int
) -> tuple[Detection, Floats]:
    """Deal the runs out at random to two sides, again and again."""
    progress.report(f"replaying {counted(runs, 'run')} a side")
    random = np.random.default_rng(runs)  # The same input must give the same report.
    simulated = 2 * runs > len(strays)
    trials = int(np.clip(_TRIAL_KERNELS // len(noise), _MIN_TRIALS, _MAX_TRIALS))
    alarms = 0
    needed = np.empty((trials, len(noise)))  # The least slowdown that each trial would catch.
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
    detection = Detection(
        runs=runs,
        false_alarm_rate=alarms / trials,
        detectable=middle,
        detectable_on_noisy=noisy,
        simulated=simulated,
    )
    return detection, sizes


def _fraction(cost: Floats) -> Floats:
    return np.expm1(np.minimum(cost, 20))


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
