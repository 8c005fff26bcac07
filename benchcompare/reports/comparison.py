"""The result of a comparison. Every report reads it, and it is the JSON report itself."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from benchcompare.core.notes import Note

if TYPE_CHECKING:
    import pandas as pd

Verdict = Literal[
    "regressed", "improved", "unchanged", "inconclusive", "added", "missing", "failed"
]
Payoff = Literal[
    "paid_off", "no_gain", "backfired", "inconclusive", "implausible", "not_recommended"
]
Evidence = Literal["runs", "history", "samples", "single"]
Rule = Literal[
    "regressed",
    "missing",
    "failed",
    "suspect",
    "implausible",
    "inconclusive",
    "backfired",
    "no_gain",
    "min_geomean",
    "max_speedup_drop",
    "max_total",
]
ABOUT_PAYOFF = "payoff: "  # starts the part of a reason that is not about the verdict
# The bounds let `comment` trust a result that it did not make.
Positive = Annotated[float, Meta(ge=1e-300, le=1e300)]
Count = Annotated[int, Meta(ge=0, le=2**53)]


class Row(Struct, gc=False):
    """One kernel. Summary are in `unit`; intervals are 95%."""

    suite: str
    kernel: str
    unit: str
    higher_is_better: bool
    base: Positive | None
    head: Positive | None
    base_runs: Count
    head_runs: Count
    ratio: Positive | None  # head / base
    ratio_low: Positive | None
    ratio_high: Positive | None
    p_value: float | None
    verdict: Verdict | None
    evidence: Evidence | None
    reason: str | None
    threshold: float  # a fraction; this kernel's own, after rules and floors
    baseline: Positive | None  # head, before and after its recommendation
    optimized: Positive | None
    speedup: Positive | None  # above 1 is a gain, for rates too
    speedup_low: Positive | None
    speedup_high: Positive | None
    payoff: Payoff | None
    payoff_evidence: Evidence | None
    time_saved: float | None  # ns a call; negative where time was lost
    base_speedup: Positive | None
    base_payoff: Payoff | None
    lost_payoff: bool  # it paid off in base, and no longer does
    more_runs: Count | None  # a side, roughly, to settle this kernel
    share: float | None  # of head's GPU time, where calls are known
    muted: bool
    cancelled: bool  # absent because its build was cancelled
    fails: tuple[Rule, ...] = ()  # gate rules that this kernel breaks
    attributes: dict[str, str] | None = None
    base_values: list[Positive] | None = None  # each run, for kernels that need attention
    head_values: list[Positive] | None = None
    baseline_values: list[Positive] | None = None


class Totals(Struct):
    """All kernels, or one suite or group."""

    name: str
    kernels: Count
    verdicts: dict[Verdict, Count]
    payoffs: dict[Payoff, Count]
    higher_is_better: bool  # of `ratio_geomean`; among times, rates enter it inverted
    ratio_geomean: Positive | None
    ratio_geomean_low: Positive | None
    ratio_geomean_high: Positive | None
    total_ratio: float | None  # summed time, head / base
    speedup_weighted: Positive | None
    speedup_weighted_low: Positive | None
    speedup_weighted_high: Positive | None
    speedup_geomean: Positive | None
    speedup_geomean_low: Positive | None
    speedup_geomean_high: Positive | None
    time_saved: float  # ns, by the recommendations that made a kernel faster
    time_lost: float  # ns, by those that made one slower
    fast_p: dict[str, float] | None = None


class Reason(Struct):
    rule: Rule
    message: str


class Gate(Struct):
    passed: bool
    reasons: list[Reason]


class Source(Struct):
    """What one side was read from."""

    files: list[str]
    formats: list[str]
    runs: Count
    environment: dict[str, str]


class Rerun(Struct):
    """The kernels that more runs would settle."""

    kernels: list[str]
    more_runs: Count
    filter: str  # an anchored regular expression


class Cost(Struct):
    """What `measure` spent, in measurements of one kernel on one side."""

    rounds: Count
    measurements: Count
    measurements_at_ten_runs: Count
    runs_per_side: float
    stopped: Literal["settled", "max_rounds", "budget"]


class Report(Struct):
    """What every Python call returns."""

    def to_dict(self) -> dict[str, Any]:
        """The JSON report as plain Python objects."""
        return msgspec.json.decode(msgspec.json.encode(self), type=dict[str, Any])


def frame_of(rows: Sequence[Struct], kind: type[Struct]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(map(msgspec.structs.astuple, rows), columns=list(kind.__struct_fields__))


class Result(Report):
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

    def to_frame(self) -> "pd.DataFrame":
        """A row for each kernel."""
        return frame_of(self.kernels, Row)
