"""Where did kernels get slower, and which recommendations did not pay off?"""

from __future__ import annotations

import math
from collections.abc import Mapping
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
    patterns: list[Pattern] = []
    earlier: list[Bools] = []
    for spans in _conditions(fields, change, flagged, by_size):
        inside = holds(fields, spans)
        # A stronger pattern that lies wholly elsewhere would make the rest look slow.
        rest = ~np.logical_or.reduce([inside, *(e for e in earlier if not (e & inside).any())])
        earlier.append(inside)
        pattern = Pattern(
            where={described[s.field].name: _spelled(described[s.field], s) for s in spans},
            kernels=int(inside.sum()),
            regressed=int(flagged[inside].sum()),
            ratio=math.exp(change[inside].mean()),
            rest_ratio=math.exp(change[rest if rest.any() else ~inside].mean()),
            subject=subject,
        )
        if pattern.ratio > pattern.rest_ratio or len(earlier) == 1:
            patterns.append(pattern)
    return patterns


def _conditions(
    fields: list[Field], change: Floats, flagged: Bools, threshold: float | None
) -> list[list[Span]]:
    def among(chosen: Bools) -> list[Span] | None:
        some = [field._replace(codes=field.codes[chosen]) for field in fields]
        return strongest(some, change[chosen], flagged[chosen], threshold)

    rest = np.ones(len(change), bool)
    found: list[list[Span]] = []
    while len(found) < _MOST_PATTERNS and (spans := among(rest)):
        found += [spans] if found else [*_broader(fields, spans, change, flagged), spans]
        rest &= ~holds(fields, spans)
    if len(found) == 1 and len(found[0]) == 1 and (inner := among(~rest)):
        found.append(_narrowed(found[0][0], inner))  # There is room to say where it is worst.
    return found


def _broader(
    fields: list[Field], spans: list[Span], change: Floats, flagged: Bools
) -> list[list[Span]]:
    """Where most of `dtype=f8` regressed, say so before `dtype=f8 and M>=1024`, its worst part."""
    worst = holds(fields, spans)
    for span in spans if len(spans) > 1 else ():
        inside = holds(fields, [span])
        others = flagged[inside & ~worst]
        if span.first != span.last or inside.all() or 2 * others.sum() <= len(others):
            continue
        if change[inside].mean() > change[~inside].mean():
            return [[span]]
    return []


def _narrowed(outer: Span, inner: list[Span]) -> list[Span]:
    spans = {outer.field: outer}
    for field, first, last in inner:
        known = spans.get(field, Span(field, first, last))
        spans[field] = Span(field, max(first, known.first), min(last, known.last))
    return list(spans.values())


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
