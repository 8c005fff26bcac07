"""Is head faster by the gain that was required? The answer is yes, no or not yet known."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from benchcompare.analysis.totals import mean_of_changes, mean_of_payoffs
from benchcompare.analysis.verdicts.findings import Findings
from benchcompare.core import phrases
from benchcompare.core.model import Bools
from benchcompare.reports.report import Status

_TAIL = 0.025
# `measure` looks after every round, and each look is another chance of a wrong answer.
_TAIL_PER_LOOK = 0.005


class Gain(NamedTuple):
    status: Status
    message: str
    rerun: Bools  # The kernels whose further runs would settle or confirm it.


def required_gain(findings: Findings) -> Gain | None:
    """With one side, the gain is that of its recommendations."""
    if (required := findings.settings.require_gain) is None:
        return None
    data, presence = findings.data, findings.presence
    nothing = np.zeros(len(data.kernels), bool)
    # No rule, mute or allowance excuses these: a kernel is not faster for being wrong or gone.
    if (broken := presence.failed | presence.missing | findings.implausible).any():
        names = phrases.listed(data.labels[broken].tolist())
        return Gain("fail", f"No gain counts while a kernel is wrong or missing: {names}.", nothing)
    counted = findings.change.matched if data.base else findings.payoffs.counted
    columns = np.flatnonzero(counted)
    if data.base:
        mean = mean_of_changes(findings, columns)
    else:
        mean = mean_of_payoffs(findings, columns, np.ones(len(columns)))
    if mean is None:
        return Gain("fail", "There is no recommendation that could give a gain.", nothing)

    gain, target = -mean.value, math.log1p(required)
    margin = mean.margin(_TAIL_PER_LOOK if findings.sequential else _TAIL)
    found = f"The geomean speedup is {math.exp(gain):.3f}x"
    wanted = f"the required {1 + required:.3f}x"
    if math.isnan(margin):
        # One run gives no interval, so the threshold stands in for one. `measure` runs again.
        if gain > target + math.log1p(findings.settings.threshold) and not findings.sequential:
            return Gain("pass", "", nothing)
        if gain < target and not findings.sequential:
            return Gain("fail", f"{found} in one run, short of {wanted}.", counted)
        return Gain("undecided", f"{found}, and one run cannot tell that from {wanted}.", counted)
    low, high = (math.exp(gain + min(margin, 200) * sign) for sign in (-1, 1))
    found += f" ({low:.3f} to {high:.3f})"
    if gain - margin >= target:
        return Gain("pass", "", nothing)
    if gain + margin < target:
        return Gain("fail", f"{found}, short of {wanted}.", nothing)
    return Gain("undecided", f"{found}, which noise cannot tell from {wanted}.", counted)
