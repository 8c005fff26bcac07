"""The result of `calibrate`, which is also its JSON report."""

from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from benchcompare.core.notes import Note
from benchcompare.reports.report import Report, frame_of

if TYPE_CHECKING:
    import pandas as pd

RUN_COUNTS = (1, 3, 5, 10)
POWER = 0.8  # A slowdown is detectable if it is caught this often.


class Noise(Struct):
    """Sizes are fractions."""

    suite: str
    kernel: str
    unit: str
    runs: int
    typical: float
    noise: float  # The robust standard deviation of one run.
    worst: float  # The worst run against the typical one.
    detectable: dict[int, float]  # By runs a side.


class Detection(Struct):
    runs: int  # A side.
    false_alarm_rate: float  # Of the whole gate.
    detectable: float  # On the median kernel.
    detectable_on_noisy: float  # On nine kernels in ten.
    simulated: bool  # From normal noise, because there were too few runs to deal out.


class Calibration(Report):
    schema_version: Literal[1]
    runs: int
    threshold: float
    by_runs: list[Detection]
    kernels: list[Noise]  # Noisiest first.
    config: str  # Suggested limits for one run a side, as TOML.
    notes: list[Note]

    def to_frame(self) -> "pd.DataFrame":
        """A row for each kernel."""
        return frame_of(self.kernels, Noise)
