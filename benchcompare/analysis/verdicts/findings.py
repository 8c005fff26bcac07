"""Every question asked of a data, answered once, as columns."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from benchcompare.analysis.verdicts.accepted import Accepted, accepted_regressions
from benchcompare.analysis.verdicts.change import Change, judge_change
from benchcompare.analysis.verdicts.limits import Limits, limits_for
from benchcompare.analysis.verdicts.payoff import Payoffs, judge_payoffs, judge_speedup_drop
from benchcompare.analysis.verdicts.presence import Presence, presence
from benchcompare.core.model import Bools, Dataset, Floats
from benchcompare.core.settings import Settings
from benchcompare.stats.decision import Decision


@dataclass(frozen=True)
class Findings:
    data: Dataset
    settings: Settings
    limits: Limits
    presence: Presence
    change: Change
    payoffs: Payoffs
    base_payoffs: Payoffs | None
    speedup_drop: Decision | None
    accepted: Accepted
    sequential: bool  # The runs are `measure`'s.

    @property
    def implausible(self) -> Bools:
        return self.change.implausible | (self.payoffs.payoff == "implausible")

    @cached_property
    def identical(self) -> bool:
        """Are base and head the same bytes?"""
        base, head = self.data.base, self.data.head
        return bool(base and {r.digest for r in base.sources} == {r.digest for r in head.sources})

    @property
    def lost_payoff(self) -> Bools:
        """Recommendations that paid off in base, and in head do not or are gone."""
        now = self.payoffs.payoff
        paid = self.base_payoffs.payoff == "paid_off" if self.base_payoffs else False
        return paid & np.isin(now, ("no_gain", "backfired", "not_recommended"))

    @cached_property
    def gpu_times(self) -> tuple[Floats, Floats]:
        """Each kernel's part in base's and head's total: all its calls, where they are known."""
        data, change = self.data, self.change
        base_calls = data.base.calls if data.base else np.nan
        # A kernel that came or went changes a profiled program's time, but not a benchmark's.
        profiled = np.isfinite(base_calls) | np.isfinite(data.head.calls)
        summed = (data.units == "ns") & (profiled | change.matched) & ~change.implausible
        summed &= ~self.limits.muted & ~self.accepted.kernels
        base, head = (
            np.where(summed, np.nan_to_num(values * np.nan_to_num(calls, nan=1.0)), 0)
            for values, calls in ((change.base, base_calls), (change.head, data.head.calls))
        )
        return base, head


def assess(data: Dataset, settings: Settings) -> Findings:
    limits, who = limits_for(data, settings), presence(data)
    base, drop_limit = data.base, settings.max_speedup_drop
    sequential = any(run.round for run in data.head.sources)
    change = judge_change(data, limits, who, sequential)
    speedup_drop = None
    if base and drop_limit is not None:
        speedup_drop = judge_speedup_drop(data, base, drop_limit, sequential)
    return Findings(
        data=data,
        settings=settings,
        limits=limits,
        presence=who,
        change=change,
        payoffs=judge_payoffs(data, data.head, limits, sequential),
        base_payoffs=judge_payoffs(data, base, limits, sequential) if base else None,
        speedup_drop=speedup_drop,
        accepted=accepted_regressions(data, change, settings.accepted),
        sequential=sequential,
    )
