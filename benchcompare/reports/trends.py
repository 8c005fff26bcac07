"""The result of `trends`, which is also its JSON report. Runs count from 0, within each suite."""

from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from benchcompare.core.notes import Note
from benchcompare.reports.report import Gate, Report, frame_of

if TYPE_CHECKING:
    import pandas as pd


class ChangePoint(Struct):
    suite: str
    kernel: str
    run: int  # the first at the new level
    ratio: float  # after / before
    verdict: Literal["regressed", "improved"]
    unit: str
    before: float
    after: float
    previous_run: int  # the last at the old level
    previous_commit: str  # the change is in previous_commit..commit; empty if not known
    commit: str
    previous_name: str  # of the run: its short commit, else its label or file
    name: str
    sharp: bool  # the runs on either side are plainly at their levels, so the range is sure
    stands: bool  # later runs have not taken it back
    muted: bool


class Event(Struct):
    """Steps that happened together."""

    run: int
    previous_name: str
    name: str
    regressed: int
    improved: int
    change_points: list[int]  # indexes into the result's list, worst first


class Creep(Struct):
    suite: str
    kernel: str
    ratio: float  # the latest runs against the first, with steps taken out
    runs: int


class Flaky(Struct):
    suite: str
    kernel: str
    share: float  # of runs that are further than the threshold from their level
    worst: float  # the ratio of the furthest
    runs: int


class Payoffs(Struct):
    run: int
    recommended: int
    paid_off: int


class Offender(Struct):
    suite: str
    kernel: str
    recommended: int  # in so many runs
    backfired: int
    no_gain: int


class WornGain(Struct):
    suite: str
    kernel: str
    first_speedup: float
    last_speedup: float


class TrackRecord(Struct):
    """Each run is judged by the threshold alone."""

    by_run: list[Payoffs]
    repeat_offenders: list[Offender]
    worn: list[WornGain]


class Series(Struct):
    suite: str
    kernel: str  # empty for a suite's geomean, which is a cost relative to its first runs
    unit: str
    values: list[float | None]
    levels: list[float | None]
    steps: list[int]


class Trends(Report):
    schema_version: Literal[1]
    gate: Gate
    runs: int
    kernels: int
    threshold: float
    change_points: list[ChangePoint]
    events: list[Event]  # newest first
    creep: list[Creep]  # worst first, as are the rest
    flaky: list[Flaky]
    recommendations: TrackRecord
    geomeans: list[Series]
    series: list[Series]  # the flagged kernels that matter most
    notes: list[Note]

    def to_frame(self) -> "pd.DataFrame":
        """A row for each change point."""
        return frame_of(self.change_points, ChangePoint)
