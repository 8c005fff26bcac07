"""The report of `perfxpert analyze --format json`: what was recommended, and to what gain."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct, field

from benchcompare.formats.document import Document

Prediction = tuple[float, float]  # The low and the high speedup.
_PRIORITIES = ("CRITICAL", "HIGH", "MEDIUM", "LOW", "INFO")


class Advice(NamedTuple):
    category: str
    prediction: Prediction | None


class _Recommendation(Struct):
    category: str | None = None
    priority: str | None = None
    predicted_impact_range: list[float] | None = None  # Speedups, such as [1.15, 1.45].


class _Hotspot(Struct):
    name: str = ""


class _Report(Struct):
    recommendations: list[_Recommendation]
    hotspots: list[_Hotspot] = field(default_factory=list)


def advice_in(document: Document) -> Advice | None:
    """The first recommendation of the highest priority. None if this is no analysis report."""
    if "recommendations" not in document.keys:
        return None
    first = min(document.decode(_Report).recommendations, key=_urgency, default=_Recommendation())
    return Advice(first.category or "", prediction_of(first.predicted_impact_range or ()))


def hottest_kernel(document: Document) -> str:
    hotspots = document.decode(_Report).hotspots
    return hotspots[0].name if hotspots else ""


def prediction_of(speedups: Sequence[float]) -> Prediction | None:
    if 1 <= len(speedups) <= 2 and all(0 < speedup < 1e9 for speedup in speedups):
        return min(speedups), max(speedups)
    return None


def _urgency(recommendation: _Recommendation) -> int:
    priority = (recommendation.priority or "").upper()
    return (*_PRIORITIES, priority).index(priority)
