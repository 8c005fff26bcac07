"""The result of `bisect`, which is also its JSON report."""

from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from benchcompare.core.notes import Note
from benchcompare.reports.report import Report, frame_of

if TYPE_CHECKING:
    import pandas as pd


class Point(Struct):
    """One run of a finding's kernels."""

    commit: str
    ratio: float  # The geomean of their cost, against the last commit known to be good.


class Culprit(Struct):
    """Kernels that slowed together."""

    kernels: list[str]
    commit: str | None  # None where the range could not be closed.
    range: tuple[str, str]  # The last commit known to be good, and the first known to be bad.
    ratio: float  # The geomean of cost, after / before: above 1 is worse, for rates too.
    subject: str | None
    ratios: list[float]  # Of each kernel.
    points: list[Point]  # In the order in which they were measured.


class Revision(Struct):
    commit: str
    subject: str | None
    runs: int
    skipped: bool  # It could not be built or measured.


class Bisection(Report):
    schema_version: Literal[1]
    culprits: list[Culprit]  # Oldest first.
    too_noisy: list[str]  # The kernels of which the runs do not show whether they slowed.
    commits: list[Revision]  # All that were searched, from the good end to the bad end.
    kernels: int
    runs: int
    threshold: float
    stopped: Literal["settled", "max_rounds", "budget"]
    notes: list[Note]

    @property
    def conclusive(self) -> bool:
        """Every culprit is named, or there is none."""
        return self.stopped == "settled" and all(culprit.commit for culprit in self.culprits)

    def to_frame(self) -> "pd.DataFrame":
        """A row for each culprit."""
        return frame_of(self.culprits, Culprit)
