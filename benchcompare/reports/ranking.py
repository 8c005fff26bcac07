"""The result of `rank`, which is also its JSON report."""

from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from benchcompare.core.notes import Note
from benchcompare.reports.report import Report, frame_of

if TYPE_CHECKING:
    import pandas as pd


class Candidate(Struct):
    """Speedups are over base, and intervals are 95%."""

    name: str
    # A kernel that it lacks counts as the slowest that base or any candidate was.
    speedup_geomean: float | None
    speedup_geomean_low: float | None
    speedup_geomean_high: float | None
    best: bool  # Neither noise nor the threshold tells it from the best overall.
    wins: int  # Kernels on which it alone is best.
    ties: int  # Kernels on which it is among several best.
    failed: list[str]  # Kernels that failed, are missing or are implausibly fast.


class Choice(Struct):
    """The best candidates for one kernel."""

    suite: str
    kernel: str
    machine: str | None
    best: list[str]  # The fastest, then all that noise or the threshold cannot tell from it.
    unit: str
    base: float | None
    value: float | None  # The fastest candidate's.
    speedups: dict[str, float | None]  # Each candidate's, over base.


class Ranking(Report):
    schema_version: Literal[1]
    base: str
    winner: str | None  # The candidate that alone is best overall.
    candidates: list[Candidate]  # The best first.
    kernels: list[Choice]
    # What the best candidate for each kernel would gain over the first of `candidates`.
    choice_speedup: float
    threshold: float
    notes: list[Note]

    def to_frame(self) -> "pd.DataFrame":
        """A row for each kernel."""
        return frame_of(self.kernels, Choice)
