"""Where did kernels get slower, and which recommendations did not pay off?"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from benchcompare.core.model import LABEL_FIELDS, Bools, Floats, Objects
from benchcompare.reports.comparison import Pattern, Subject
from benchcompare.stats.patterns import Field, Span, holds, strongest

_FEWEST_KERNELS = 6  # With fewer, no pattern could be told from chance.
_MOST_PATTERNS = 3
_MOST_CATEGORIES = 200  # A field with more values than this names kernels, and groups none.
_MOST_SIZES = 48  # More are put in this many ranges.
_MOST_FIELDS = 40


class _Described(NamedTuple):
    name: str
    field: Field
    lowest: list[str]  # Of each code's values.
    highest: list[str]


def patterns_in(
    attributes: Mapping[str, Objects],
    change: Floats,
    flagged: Bools,
    subject: Subject,
    threshold: float,
) -> list[Pattern]:
    """`change` is each kernel's log cost, or NaN where it has none. The strongest comes first."""
    known = np.isfinite(change)
    if known.sum() < _FEWEST_KERNELS or not (flagged & known).any():
        return []
    change, flagged = change[known], flagged[known]
    encoded = (
        _encoded(name, values[known])
        for name, values in attributes.items()
        if name not in LABEL_FIELDS
    )
    described = list(filter(None, encoded))[:_MOST_FIELDS]
    fields = [one.field for one in described]
    # A smaller gain than the rest is still a gain, so only failures count against a recommendation.
    by_size = math.log1p(threshold) if subject == "verdict" else None
    return [
        Pattern(
            where={
                described[span.field].name: _spelled(described[span.field], span) for span in spans
            },
            kernels=int(inside.sum()),
            regressed=int(flagged[inside].sum()),
            ratio=math.exp(change[inside].mean()),
            rest_ratio=math.exp(change[rest].mean()),
            subject=subject,
        )
        for spans, inside, rest in _conditions(fields, change, flagged, by_size)
    ]


def _conditions(
    fields: list[Field], change: Floats, flagged: Bools, threshold: float | None
) -> Iterator[tuple[list[Span], Bools, Bools]]:
    """Each condition, its kernels, and those outside it and every stronger one."""

    def among(chosen: Bools) -> list[Span] | None:
        some = [field._replace(codes=field.codes[chosen]) for field in fields]
        return strongest(some, change[chosen], flagged[chosen], threshold)

    rest = np.ones(len(change), bool)
    found: list[list[Span]] = []
    while len(found) < _MOST_PATTERNS and (spans := among(rest)):
        inside = holds(fields, spans)
        rest = rest & ~inside
        found.append(spans)
        yield spans, inside, rest
    if len(found) == 1 and len(found[0]) == 1:  # There is room to say where it is worst.
        (outer,) = found[0]
        if inner := among(holds(fields, [outer])):
            spans = [span for span in inner if span.field != outer.field]
            narrowed = [
                Span(outer.field, max(span.first, outer.first), min(span.last, outer.last))
                for span in inner
                if span.field == outer.field
            ]
            spans = [*(narrowed or [outer]), *spans]
            yield spans, (inside := holds(fields, spans)), ~inside


def _encoded(name: str, values: Objects) -> _Described | None:
    texts = values.tolist()
    distinct = set(texts)
    if len(distinct) < 2:
        return None
    distinct.discard("")
    try:
        ordered = sorted(distinct, key=lambda text: (float(text), text))
        is_size = len(ordered) > 2
    except ValueError:
        if len(distinct) > _MOST_CATEGORIES:
            return None
        ordered, is_size = sorted(distinct), False
    width = math.ceil(len(ordered) / _MOST_SIZES) if is_size else 1
    parts = [ordered[start : start + width] for start in range(0, len(ordered), width)]
    code = {text: at for at, part in enumerate(parts) for text in part} | {"": len(parts)}
    codes = np.fromiter(map(code.__getitem__, texts), np.intp, len(texts))
    field = Field(codes, len(parts), is_size)
    return _Described(name, field, [part[0] for part in parts], [part[-1] for part in parts])


def _spelled(described: _Described, span: Span) -> str:
    low, high = described.lowest[span.first], described.highest[span.last]
    if low == high:
        return low
    if span.last == described.field.size - 1:
        return f">={low}"
    return f"<={high}" if span.first == 0 else f"{low}..{high}"
