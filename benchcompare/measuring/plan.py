"""Which kernels the next round must measure. It depends on the runs so far and nothing else."""

from __future__ import annotations

import numpy as np

from benchcompare.analysis.verdicts.findings import Findings
from benchcompare.core.model import Bools
from benchcompare.stats.decision import (
    BETTER,
    BLATANT,
    CONFIRMING_RUNS,
    SAME,
    UNSURE,
    WORSE,
    Decision,
)
from benchcompare.stats.levels import MAD_TO_SD, middle
from benchcompare.stats.significance import FALSE_ALARM_BUDGET

# Each round is another look at the same kernels, and those that are rerun were picked for
# looking slow. Both give noise extra chances, so each look gets a share of the budget.
BUDGET_PER_LOOK = FALSE_ALARM_BUDGET / 8

# In thresholds:
_SOUGHT = 1.2  # the first round must not let a slowdown of this size pass
_ALWAYS_RERUN = 0.6  # a first look past this is never trusted
_NEAR = 0.6  # an unchanged kernel past this is measured until it is surely below 1
_QUIET_SUITE = 0.6  # where noise is lower than this,
_NEVER_RERUN = 0.4  # a first look within this is settled

_SMALLEST_SUITE = 3  # that can reveal its own noise from one round


def undecided(findings: Findings) -> Bools:
    decisions = [findings.change.decision, findings.payoffs.decision]
    open_ = _undecided(decisions[0]) | _undecided(decisions[1], _first_look_noise(decisions[0]))
    if drop := findings.speedup_drop:
        open_ |= _unconfirmed(drop) & (drop.outcome == WORSE) | _unsure(drop)
    return open_ & ~findings.presence.failed & ~findings.limits.muted


def slower_in_every_round(findings: Findings) -> Bools:
    samples = findings.change.decision.samples
    rounds = min(len(samples.before), len(samples.after))
    least = np.fmin.reduce(samples.after[:rounds] - samples.before[:rounds])
    return least > samples.threshold


def _undecided(decision: Decision, noise: float | None = None) -> Bools:
    change, threshold = decision.contrast.change, decision.samples.threshold
    # Repeats inside one run say nothing of the next run, so they cannot settle a kernel.
    first_look = (decision.evidence == "single") | (decision.evidence == "samples")
    noise = _first_look_noise(decision) if noise is None else noise
    floor = np.where(noise < _QUIET_SUITE * threshold, _NEVER_RERUN * threshold, 0)
    # Either way: a spike in base looks like a gain, and can hide a real slowdown.
    doubtful = np.abs(change) >= np.clip(
        _SOUGHT * threshold - 2 * noise, floor, _ALWAYS_RERUN * threshold
    )
    near = (change > _NEAR * threshold) & (change + decision.likely_margin > threshold)
    near |= (decision.evidence == "history") & (change < -_ALWAYS_RERUN * threshold)
    same = (decision.outcome == SAME) & np.where(first_look, doubtful, near)
    return same | _unsure(decision) | _unconfirmed(decision)


def _unsure(decision: Decision) -> Bools:
    return (decision.outcome == UNSURE) & np.isfinite(decision.more_runs)


def _unconfirmed(decision: Decision) -> Bools:
    """A change needs enough runs that spikes cannot have made it. A large one needs fewer."""
    needed = np.select(
        [decision.beyond_past, decision.most < -BLATANT, decision.least > BLATANT],
        [2, 2, CONFIRMING_RUNS - 1],
        CONFIRMING_RUNS,
    )
    return np.isin(decision.outcome, (WORSE, BETTER)) & (decision.runs < needed)


def _first_look_noise(decision: Decision) -> float:
    """The scatter of changes across the suite, most of whose kernels did not change."""
    changes = (decision.samples.after[0] - decision.samples.before[0])[decision.runs > 0]
    changes = changes[np.isfinite(changes)]
    if len(changes) < _SMALLEST_SUITE:
        return np.inf
    scatter = MAD_TO_SD * middle(np.abs(changes - middle(changes)))
    return scatter * (1 + 4 / len(changes))  # few kernels give a poor estimate
