"""Which kernels to measure again. `measure` and every report's advice take it from here."""

from __future__ import annotations

import math
from shlex import quote

import numpy as np

from benchcompare.analysis.gain import required_gain
from benchcompare.analysis.verdicts.findings import Findings
from benchcompare.analysis.verdicts.presence import WHOLE_RUN_SHARE
from benchcompare.core.model import Bools, Dataset, Floats
from benchcompare.harnesses import rerun_command
from benchcompare.harnesses.filters import anchored_regex
from benchcompare.reports.comparison import Rerun
from benchcompare.stats.levels import middle

_PASTED_FILTER = 1000  # Characters. Without a filter, `measure` finds the kernels in one round.


def runs_wanted(findings: Findings) -> Floats:
    """Roughly how many more runs a side would settle each kernel; NaN where none are needed."""
    wanted = np.fmax(findings.change.decision.more_runs, findings.payoffs.decision.more_runs)
    if drop := findings.speedup_drop:
        # Only a fall in speedup matters, so a rise needs no confirming.
        wanted = np.fmax(wanted, np.where(drop.contrast.change > 0, drop.more_runs, np.nan))
    wanted[findings.presence.failed | findings.limits.muted] = np.nan
    if gain := required_gain(findings):
        wanted[gain.rerun] = np.fmax(wanted[gain.rerun], 1)
    return wanted


def advise(findings: Findings) -> Rerun | None:
    data, wanted = findings.data, runs_wanted(findings)
    if findings.identical or not (chosen := np.isfinite(wanted)).any():
        return None
    more_runs = math.ceil(middle(wanted[chosen]))
    if not findings.sequential:
        chosen = _whole_if_nearly(data, chosen)
    columns = np.flatnonzero(chosen).tolist()
    names = sorted(set(data.names[columns]))
    formats = {run.format for run in data.head.sources}
    command = rerun_command(formats.pop(), data.cases(columns)) if len(formats) == 1 else None
    regex = anchored_regex(names)
    against = " --against main" if data.base else ""
    selection = (
        f" --filter {quote(regex)}" if len(regex) <= _PASTED_FILTER and regex.isprintable() else ""
    )
    by_measure = f"benchcompare measure{against}{selection} -- COMMAND"
    return Rerun(names, more_runs, regex, command or by_measure)


def _whole_if_nearly(data: Dataset, chosen: Bools) -> Bools:
    """A rerun of nearly all of a suite would look like a whole run in which the rest crashed."""
    measured = data.head.reported
    while True:
        names = set(data.names[chosen])
        wider = np.fromiter(map(names.__contains__, data.names), bool, len(chosen)) & measured
        for columns in data.groups.values():
            if wider[columns].sum() >= WHOLE_RUN_SHARE * measured[columns].sum() - 1e-9:
                wider[columns] = measured[columns]
        if (wider == chosen).all():
            return chosen
        chosen = wider
