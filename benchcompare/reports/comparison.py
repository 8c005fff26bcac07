"""The result of a comparison. Every report reads it, and it is the JSON report itself."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Literal

from msgspec import Struct, field

from benchcompare.core.notes import Note
from benchcompare.reports.labels import kernel_label
from benchcompare.reports.report import Amount, Count, Gate, Positive, Report, RuleName, frame_of

if TYPE_CHECKING:
    import pandas as pd

Verdict = Literal[
    "regressed", "improved", "unchanged", "inconclusive", "added", "missing", "failed"
]
Payoff = Literal[
    "paid_off", "no_gain", "backfired", "inconclusive", "implausible", "not_recommended"
]
Evidence = Literal["runs", "history", "samples", "single"]
Subject = Literal["verdict", "payoff"]


class Remark(Struct, frozen=True, gc=False):
    """Something to say about one kernel's verdict or payoff, and what to do about it."""

    code: str
    subject: Subject
    message: str
    remedy: str | None = None

    def __str__(self) -> str:
        return f"{self.message}; {self.remedy}" if self.remedy else self.message


class Row(Struct, gc=False):
    """One kernel, with one set of parameters, on one machine.

    Values are in `unit`, and intervals are 95%.
    """

    suite: str
    kernel: str
    unit: str
    higher_is_better: bool
    base: Amount | None
    head: Amount | None
    base_runs: Count
    head_runs: Count
    ratio: Positive | None  # Head / base.
    ratio_low: Positive | None
    ratio_high: Positive | None
    p_value: float | None
    verdict: Verdict | None
    evidence: Evidence | None
    reason: str | None  # The remarks, as one text.
    threshold: float  # A fraction: this kernel's own, after rules and floors.
    baseline: Positive | None  # Head, before and after its recommendation.
    optimized: Positive | None
    speedup: Positive | None  # Above 1 is a gain, for rates too.
    speedup_low: Positive | None
    speedup_high: Positive | None
    payoff: Payoff | None
    payoff_evidence: Evidence | None
    time_saved: float | None  # In ns a call; negative where time was lost.
    base_speedup: Positive | None
    base_payoff: Payoff | None
    lost_payoff: bool  # It paid off in base, and no longer does.
    more_runs: Count | None  # A side, roughly, to settle this kernel.
    share: float | None  # Of head's GPU time, where calls are known.
    muted: bool
    cancelled: bool  # It is absent because its build was cancelled.
    machine: str | None = None
    confirmed: bool = False  # Noise was estimated from separate runs or from history.
    attributes: dict[str, str] | None = None
    fails: tuple[RuleName, ...] = ()  # The gate's rules that this kernel breaks.
    remarks: tuple[Remark, ...] = ()
    accepted: str | None = None  # Why its regression is let through.
    differences: dict[str, tuple[str, str]] | None = None  # A field's value in base and in head.
    predicted_speedup: tuple[Positive, Positive] | None = None
    base_values: list[Amount] | None = None  # Each run.
    head_values: list[Amount] | None = None
    baseline_values: list[Amount] | None = None


class Totals(Struct):
    """All kernels, or one suite, machine or group."""

    name: str
    kernels: Count
    verdicts: dict[Verdict, Count]
    payoffs: dict[Payoff, Count]
    higher_is_better: bool  # Of `ratio_geomean`; among times, rates enter it inverted.
    ratio_geomean: Positive | None
    ratio_geomean_low: Positive | None
    ratio_geomean_high: Positive | None
    total_ratio: float | None  # Summed time, head / base.
    speedup_weighted: Positive | None
    speedup_weighted_low: Positive | None
    speedup_weighted_high: Positive | None
    speedup_geomean: Positive | None
    speedup_geomean_low: Positive | None
    speedup_geomean_high: Positive | None
    time_saved: float  # In ns, by the recommendations that made a kernel faster.
    time_lost: float  # In ns, by those that made one slower.
    fast_p: dict[str, float] | None = None


class Pattern(Struct):
    """A condition under which kernels did worse than the rest.

    About payoffs, `regressed` counts the recommendations that did not pay off, and the ratios
    are optimized / baseline cost.
    """

    where: dict[str, str]  # A value, or a range such as ">=4096".
    kernels: Count
    regressed: Count
    ratio: Positive  # The geomean of cost, head / base: above 1 is worse, for rates too.
    rest_ratio: Positive
    subject: Subject = "verdict"


class Source(Struct):
    """What one side was read from."""

    files: list[str]
    formats: list[str]
    runs: Count
    environment: dict[str, str]
    title: str | None = None  # Such as the commit that `measure` checked out.


class Rerun(Struct):
    """The kernels that more runs would settle."""

    kernels: list[str]
    more_runs: Count
    filter: str  # An anchored regular expression.
    command: str | None = None  # A shell line that makes those runs.


class Cost(Struct):
    """What `measure` spent, in measurements of one kernel on one side."""

    rounds: Count
    measurements: Count
    measurements_at_ten_runs: Count
    runs_per_side: float
    stopped: Literal["settled", "max_rounds", "budget"]


class Result(Report):
    """A benchcompare comparison."""

    schema_version: Literal[1]
    gate: Gate
    summary: Totals
    suites: list[Totals]
    groups: list[Totals]  # By `settings["group_by"]`.
    kernels: list[Row]
    notes: list[Note]
    base: Source | None
    head: Source
    threshold: float
    settings: dict[str, str]  # As a user would type them.
    rerun: Rerun | None = None
    cost: Cost | None = None
    metrics: list[str] = field(default_factory=list)  # What was compared, where there is a choice.
    machines: list[Totals] = field(default_factory=list)  # Only where there are several.
    categories: list[Totals] = field(default_factory=list)  # By kind of recommendation.
    patterns: list[Pattern] = field(default_factory=list)  # The strongest first.

    def to_frame(self) -> "pd.DataFrame":
        """A row for each kernel, and a column for each parameter after the usual ones."""
        import pandas as pd

        frame = frame_of(self.kernels, Row)
        parameters = pd.DataFrame([row.attributes or {} for row in self.kernels])
        for name, column in parameters.items():
            numbers = pd.to_numeric(column, errors="coerce")
            all_numbers = numbers.count() == column.count()
            title = f"attribute_{name}" if name in frame else str(name)
            frame[title] = numbers if all_numbers else column
        return frame


def labeller(rows: Sequence[Row], briefly: bool = False) -> Callable[[Row], str]:
    """Names a row among `rows`: with its suite and its machine where there are several.

    `briefly` leaves out the suite too, if no two suites have a kernel of the same name.
    """
    with_suite = len({row.suite for row in rows}) > 1
    with_machine = len({row.machine for row in rows}) > 1
    if with_suite and briefly:
        with_suite = len({(row.kernel, row.machine) for row in rows}) < len(rows)

    return partial(kernel_label, with_suite=with_suite, with_machine=with_machine)
