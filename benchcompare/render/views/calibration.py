"""The report of `calibrate`."""

from __future__ import annotations

from statistics import median

from benchcompare.core import phrases
from benchcompare.core.phrases import counted
from benchcompare.render.view import Column, Headline, Page, Step, Table
from benchcompare.reports.calibration import POWER, RUN_COUNTS, Calibration, Detection, Noise


def page(result: Calibration) -> Page:
    typical = _size(median(kernel.noise for kernel in result.kernels))
    scope = f"{counted(len(result.kernels), 'kernel')}, {counted(result.runs, 'run')}"
    advice = (
        "If the gate sees only one run a side, put this in benchcompare.toml. "
        "With benchcompare measure, or 3 runs a side, you do not need it."
    )
    return Page(
        headline=Headline("NOISE", f"{typical} on the median kernel ({scope})", "plain"),
        notes=result.notes,
        tables=[_detection(result), _noisiest(result)],
        steps=[Step(advice, result.config)],
    )


def _detection(result: Calibration) -> Table[Detection]:
    return Table(
        key="detection",
        title=f"What the gate can do at a threshold of {phrases.percent(result.threshold)}",
        tone="plain",
        lead="A false alarm is unchanged code that fails the gate. The last two columns are the "
        f"smallest slowdown that is caught {POWER:.0%} of the time.",
        noun="runs a side",
        items=result.by_runs,
        name=lambda one: counted(one.runs, "run") + " (simulated)" * one.simulated,
        columns=[
            Column("false alarms", lambda one: f"{one.false_alarm_rate:.1%}"),
            Column("median kernel", lambda one: _size(one.detectable)),
            Column("9 kernels in 10", lambda one: _size(one.detectable_on_noisy)),
        ],
    )


def _noisiest(result: Calibration) -> Table[Noise]:
    def detectable(runs: int) -> Column[Noise]:
        return Column(str(runs), lambda kernel: f"{kernel.detectable[runs]:.0%}")

    return Table(
        key="noisiest",
        title="Kernels, noisiest first",
        tone="plain",
        lead="The numbered columns are the slowdown that is caught with so many runs a side.",
        folded=True,
        items=result.kernels,
        name=lambda kernel: kernel.kernel,
        columns=[
            Column("typical", lambda kernel: phrases.quantity(kernel.typical, kernel.unit)),
            Column("noise", lambda kernel: _size(kernel.noise)),
            Column("worst", lambda kernel: phrases.change(1 + kernel.worst)),
            *map(detectable, RUN_COUNTS),
        ],
    )


def _size(fraction: float) -> str:
    return f"{fraction:.2%}" if fraction < 0.01 else f"{fraction:.1%}"
