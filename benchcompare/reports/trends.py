"""The result of `trends`, which is also its JSON report.

Runs count from 0, within each suite on each machine. A ratio is a later value over an earlier
one, so a rate that got worse has a ratio below 1.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from msgspec import Struct

from benchcompare.core.model import Bools, Floats
from benchcompare.core.notes import Note
from benchcompare.reports.report import Gate, Report, frame_of

if TYPE_CHECKING:
    import pandas as pd


class RunName(Struct, frozen=True):
    """A run as its user knows it. What is not known is empty."""

    run: int
    name: str  # Its short commit, else its label or file.
    commit: str
    time: str  # ISO 8601.


class Span(Struct, frozen=True):
    """Something changed after the run `after`, and no later than the run `by`."""

    after: RunName
    by: RunName


class Finding(Struct):
    suite: str
    kernel: str
    machine: str | None


class Standing(Finding):
    """A kernel that is slower today than at its best lasting level."""

    was: float
    now: float
    ratio: float
    confirmed: bool  # It is false while only the last few runs show it.
    unit: str
    cause: Literal["step", "creep", "latest_runs"]  # Of the largest part of the loss.
    since: Span  # When that part was lost.
    part: float  # The ratio of that part.
    since_start: float  # The ratio of `now` to the kernel's first level.
    runs_ago: int  # How many of the latest runs hold the newest part; 1 is the last run alone.
    bisect: str | None  # The command that narrows `since` to a commit.
    muted: bool


class Absent(Finding):
    """A kernel with no value in its suite's latest run."""

    state: Literal["failing", "gone"]
    since: RunName  # The first run without a value.
    runs_ago: int
    muted: bool  # It is muted, or gone and allowed to be missing.


class ChangePoint(Finding):
    run: int  # The first at the new level.
    ratio: float
    verdict: Literal["regressed", "improved"]
    unit: str
    before: float
    after: float
    previous_run: int  # The last at the old level.
    previous_commit: str  # The change is in previous_commit..commit; empty if not known.
    commit: str
    previous_name: str  # Of the run: its short commit, else its label or file.
    name: str
    sharp: bool  # The runs on either side are plainly at their levels, so the range is sure.
    stands: bool  # Later runs have not taken it back.
    muted: bool
    span: Span  # The range, widened by whatever noise leaves open.


class Event(Struct):
    """Steps that happened together, on one machine."""

    run: int
    previous_name: str
    name: str
    regressed: int
    improved: int
    change_points: list[int]  # Indexes into the result's list, worst first.
    machine: str | None
    time: str


class MachineEvent(Struct):
    """All the runs in which much of a suite moved together and came back."""

    suite: str
    machine: str | None
    runs: list[RunName]
    kernels: int  # The most that moved at once.
    slowest: float  # The typical cost of those kernels in the worst run, over their usual one.
    fastest: float  # Likewise in the best run. Either is 1 if no run moved that way.


class Creep(Finding):
    """A slowdown that stands, and that no step explains."""

    ratio: float  # The level at the end of `span` against that at its start.
    runs: int  # In `span`.
    span: Span


class Flaky(Finding):
    share: float  # Of recent runs, those further than the threshold from their level.
    worst: float  # The ratio of the furthest.
    runs: int  # The recent runs that were looked at.


class RunPayoff(Struct):
    run: int  # Suites and machines are counted together here, in order of time.
    recommended: int
    paid_off: int


class Offender(Finding):
    recommended: int  # In so many runs.
    backfired: int
    no_gain: int
    backfiring: bool  # It backfired in at least half of its latest runs.
    muted: bool


class WornGain(Finding):
    first_speedup: float
    last_speedup: float


class TrackRecord(Struct):
    """Each run is judged by the threshold alone."""

    by_run: list[RunPayoff]
    repeat_offenders: list[Offender]
    worn: list[WornGain]
    # The share that paid off in the first and in the latest runs of every machine and suite.
    paid_at_first: float | None = None
    paid_lately: float | None = None


class Series(Finding):
    """`kernel` is empty for a suite's geomean, which is a cost relative to its first runs."""

    unit: str
    values: list[float | None]
    levels: list[float | None]
    steps: list[int]


class SuiteRuns(Struct):
    """The runs of one suite on one machine, oldest first."""

    suite: str
    machine: str | None
    branches: list[str]
    runs: list[RunName]


class SuiteHistory(NamedTuple):
    """Every measurement of a suite. Matrices have a row a run and a column a kernel."""

    kernels: Sequence[str]
    units: Sequence[str]
    values: Floats  # NaN is absent or failed.
    levels: Floats
    failed: Bools
    aside: Bools  # Spoiled by a machine event.


class Trends(Report, dict=True):
    schema_version: Literal[1]
    gate: Gate
    sources: list[str]
    runs: int
    kernels: int
    threshold: float
    standing: list[Standing]  # Worst first, as are the other lists of kernels.
    absent: list[Absent]
    change_points: list[ChangePoint]
    events: list[Event]  # Newest first.
    machine_events: list[MachineEvent]
    creep: list[Creep]
    flaky: list[Flaky]
    recommendations: TrackRecord
    suites: list[SuiteRuns]
    geomeans: list[Series]
    series: list[Series]  # The flagged kernels that matter most.
    notes: list[Note]

    def __post_init__(self) -> None:
        # One for each of `suites`. It is no field, because it would swamp the JSON report.
        self.histories: list[SuiteHistory] = []

    def to_frame(self) -> "pd.DataFrame":
        """A row for each change point."""
        return frame_of(self.change_points, ChangePoint).drop(columns="span")
