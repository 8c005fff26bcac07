"""Turn a set of kernels to measure again into what a benchmark command needs."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

import numpy as np

from benchcompare.analysis.verdicts.findings import Findings
from benchcompare.analysis.verdicts.presence import WHOLE_RUN_SHARE
from benchcompare.core.model import Bools, Dataset
from benchcompare.reports.comparison import Rerun
from benchcompare.stats.levels import middle

# Only what is special in every common dialect; `\-` and `\ ` are errors in some.
_SPECIAL = re.compile(r"[\\.^$*+?()\[\]{}|]")


def advise(findings: Findings) -> Rerun | None:
    more = np.fmax(findings.change.decision.more_runs, findings.payoffs.decision.more_runs)
    wanted = np.isfinite(more) & ~findings.limits.muted
    if not wanted.any():
        return None
    names = names_to_rerun(findings.data, wanted)
    return Rerun(names, math.ceil(middle(more[wanted])), anchored_regex(names))


def names_to_rerun(data: Dataset, wanted: Bools) -> list[str]:
    """Nearly all of a suite becomes all of it, or the rest would be taken to have crashed."""
    measured = data.head.reported
    names = set(data.kernels[wanted])
    while True:
        chosen = (
            np.fromiter(map(names.__contains__, data.kernels), np.bool_, len(measured)) & measured
        )
        size = len(names)
        for columns in data.suite_columns.values():
            if chosen[columns].sum() >= WHOLE_RUN_SHARE * measured[columns].sum() - 1e-9:
                names.update(data.kernels[columns][measured[columns]])
        if len(names) == size:
            return sorted(names)


def anchored_regex(names: Sequence[str]) -> str:
    return "^(" + "|".join(_SPECIAL.sub(r"\\\g<0>", name) for name in names) + ")$"
