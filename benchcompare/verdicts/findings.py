"""Every question asked of a grid, answered once, as columns."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from benchcompare.model import Bools, Floats, Grid
from benchcompare.settings import Settings
from benchcompare.stats.significance import FALSE_ALARM_BUDGET
from benchcompare.verdicts.change import Change, judge_change
from benchcompare.verdicts.limits import Limits, limits_for
from benchcompare.verdicts.payoff import Payoffs, judge_payoffs, judge_speedup_drop
from benchcompare.verdicts.presence import Presence, presence
from benchcompare.verdicts.ruling import Ruling


@dataclass(frozen=True)
class Findings:
    grid: Grid
    limits: Limits
    presence: Presence
    change: Change
    payoffs: Payoffs
    base_payoffs: Payoffs | None
    speedup_drop: Ruling | None

    @property
    def lost_payoff(self) -> Bools:
        """Recommendations that paid off in base, and in head do not or are gone."""
        now = self.payoffs.payoff
        paid = self.base_payoffs.payoff == "paid_off" if self.base_payoffs else False
        return paid & np.isin(now, ("no_gain", "backfired", "not_recommended"))

    @cached_property
    def gpu_times(self) -> tuple[Floats, Floats]:
        """Each kernel's part in base's and head's total: all its calls, where they are known."""
        grid, change = self.grid, self.change
        base_calls = grid.base.calls if grid.base else np.nan
        # A kernel that came or went changes a profiled program's time, but not a benchmark's.
        profiled = np.isfinite(base_calls) | np.isfinite(grid.head.calls)
        summed = (grid.units == "ns") & (profiled | change.matched) & ~change.implausible
        summed &= ~self.limits.muted
        base, head = (
            np.where(summed, np.nan_to_num(values * np.nan_to_num(calls, nan=1.0)), 0)
            for values, calls in ((change.base, base_calls), (change.head, grid.head.calls))
        )
        return base, head


def assess(grid: Grid, settings: Settings, budget: float = FALSE_ALARM_BUDGET) -> Findings:
    """`budget` is the suite's chance of a false alarm, for each question."""
    limits, who = limits_for(grid, settings), presence(grid)
    base, drop_limit = grid.base, settings.max_speedup_drop
    return Findings(
        grid,
        limits,
        who,
        judge_change(grid, limits, who, budget),
        judge_payoffs(grid, grid.head, limits, budget),
        judge_payoffs(grid, base, limits, budget) if base else None,
        judge_speedup_drop(grid, base, drop_limit, budget)
        if base and drop_limit is not None
        else None,
    )
