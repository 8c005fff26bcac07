"""The result of a comparison. Every report reads it, and it is the JSON report itself."""

from typing import TYPE_CHECKING, Any, Literal

import msgspec
from msgspec import Struct

if TYPE_CHECKING:
    import pandas as pd

Verdict = Literal[
    "regressed", "improved", "unchanged", "inconclusive", "added", "missing", "failed"
]
Payoff = Literal[
    "paid_off", "no_gain", "backfired", "inconclusive", "implausible", "not_recommended"
]
Evidence = Literal["runs", "history", "samples", "single"]


class Row(Struct, gc=False):
    """One kernel. Values are in `unit`; intervals are 95%."""

    suite: str
    kernel: str
    unit: str
    higher_is_better: bool
    base: float | None
    head: float | None
    base_runs: int
    head_runs: int
    ratio: float | None  # head / base
    ratio_low: float | None
    ratio_high: float | None
    p_value: float | None
    verdict: Verdict | None
    evidence: Evidence | None
    reason: str | None
    threshold: float  # a fraction; this kernel's own, after rules and floors
    baseline: float | None  # head, before and after its recommendation
    optimized: float | None
    speedup: float | None  # above 1 is a gain, for rates too
    speedup_low: float | None
    speedup_high: float | None
    payoff: Payoff | None
    payoff_evidence: Evidence | None
    time_saved: float | None  # ns a call; negative where time was lost
    base_speedup: float | None
    base_payoff: Payoff | None
    more_runs: int | None  # a side, roughly, to settle this kernel
    share: float | None  # of head's GPU time, where calls are known
    muted: bool
    cancelled: bool  # absent because its build was cancelled
    fails: tuple[str, ...] = ()  # gate rules that this kernel breaks
    attributes: dict[str, str] | None = None
    base_values: list[float] | None = None  # each run, for kernels that need attention
    head_values: list[float] | None = None
    baseline_values: list[float] | None = None


class Totals(Struct):
    """All kernels, or one suite or group."""

    name: str
    kernels: int
    verdicts: dict[Verdict, int]
    payoffs: dict[Payoff, int]
    higher_is_better: bool  # of `ratio_geomean`; among times, rates enter it inverted
    ratio_geomean: float | None
    ratio_geomean_low: float | None
    ratio_geomean_high: float | None
    total_ratio: float | None  # summed time, head / base
    speedup_weighted: float | None
    speedup_weighted_low: float | None
    speedup_weighted_high: float | None
    speedup_geomean: float | None
    speedup_geomean_low: float | None
    speedup_geomean_high: float | None
    time_saved: float  # ns, by the recommendations that made a kernel faster
    time_lost: float  # ns, by those that made one slower
    fast_p: dict[str, float] | None = None


class Reason(Struct):
    rule: str
    message: str


class Gate(Struct):
    passed: bool
    reasons: list[Reason]


class Note(Struct, frozen=True):
    code: str
    message: str
    prominent: bool = False  # belongs at the top of a report


class Source(Struct):
    """What one side was read from."""

    files: list[str]
    formats: list[str]
    runs: int
    environment: dict[str, str]


class Rerun(Struct):
    """The kernels that more runs would settle."""

    kernels: list[str]
    more_runs: int
    filter: str  # an anchored regular expression


class Cost(Struct):
    """What `measure` spent, in measurements of one kernel on one side."""

    rounds: int
    measurements: int
    measurements_at_ten_runs: int
    runs_per_side: float
    stopped: Literal["settled", "max_rounds", "budget"]


class Result(Struct):
    """A benchcompare comparison."""

    schema_version: Literal[1]
    gate: Gate
    summary: Totals
    suites: list[Totals]
    groups: list[Totals]  # by `settings["group_by"]`
    kernels: list[Row]
    notes: list[Note]
    base: Source | None
    head: Source
    threshold: float
    settings: dict[str, str]  # as a user would type them
    rerun: Rerun | None = None
    cost: Cost | None = None

    def to_dict(self) -> dict[str, Any]:
        """The JSON report as plain Python objects."""
        return msgspec.json.decode(msgspec.json.encode(self), type=dict[str, Any])

    def to_frame(self) -> "pd.DataFrame":
        """A row for each kernel."""
        import pandas as pd

        rows = map(msgspec.structs.astuple, self.kernels)
        return pd.DataFrame(rows, columns=list(Row.__struct_fields__))
