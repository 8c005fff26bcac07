"""The terminal report of `calibrate`."""

from __future__ import annotations

from statistics import median

from benchcompare.core import phrases
from benchcompare.core.phrases import counted, percent
from benchcompare.render.escaping import printable
from benchcompare.render.names import Names
from benchcompare.render.terminal import WIDTH, Terminal
from benchcompare.reports.calibration import POWER, RUN_COUNTS, Calibration

_NOISIEST = 10
_CONFIG_LINES = 150


def render(result: Calibration, colour: bool = False) -> str:
    page, kernels = Terminal(colour), result.kernels
    typical = _size(median(kernel.noise for kernel in kernels))
    scope = f"{counted(len(kernels), 'kernel')}, {counted(result.runs, 'run')}"
    page.line(f"Noise is {typical} on the median kernel ({scope})", "bold")
    for note in result.notes:
        page.paragraph(note.message, "  ! ")

    page.heading(f"At a threshold of {percent(result.threshold)}")
    page.table(
        ["runs a side", "false alarms", "detectable: median kernel", "9 kernels in 10"],
        [
            [
                f"{one.runs}{' (simulated)' * one.simulated}",
                f"{one.false_alarm_rate:.1%}",
                _size(one.detectable),
                _size(one.detectable_on_noisy),
            ]
            for one in result.by_runs
        ],
    )
    page.paragraph(
        "False alarms: how often unchanged code fails the gate. Detectable: the smallest slowdown "
        f"that is caught {POWER:.0%} of the time.",
        "  ",
        "dim",
    )

    page.heading("Noisiest kernels, and the slowdown detectable at so many runs")
    names = Names((kernel.kernel for kernel in kernels), WIDTH - 2)
    page.table(
        ["", "typical", "noise", "worst", *map(str, RUN_COUNTS)],
        [
            [
                names(kernel.kernel),
                phrases.quantity(kernel.typical, kernel.unit),
                _size(kernel.noise),
                phrases.change(1 + kernel.worst),
                *(f"{size:.0%}" for size in kernel.detectable.values()),
            ]
            for kernel in kernels[:_NOISIEST]
        ],
    )
    if len(kernels) > _NOISIEST:
        page.line("  --format json has every kernel", "dim")

    page.heading("For benchcompare.toml, if the gate sees only one run a side")
    page.paragraph("With benchcompare measure, or 3 runs a side, keep the threshold.", "# ", "dim")
    lines = result.config.splitlines()
    for line in (
        lines if len(lines) <= _CONFIG_LINES else ["# Too long: see config in --format json"]
    ):
        page.line(printable(line))
    return str(page)


def _size(fraction: float) -> str:
    return f"{fraction:.2%}" if fraction < 0.01 else f"{fraction:.1%}"
