"""Search conditions on parameters for the one under which kernels did worst.

A condition's evidence is -log p of the stronger of two tests: that it holds more of the flagged
kernels than chance gives (Fisher), and that its changes rank higher than the rest (Mann-Whitney).
Each p-value is first multiplied by the number of conditions of its kind, so a simple condition
beats a complicated one unless the data insist.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from benchcompare.core.model import Bools, Floats, Ints

# Of claiming any pattern where changes fall at random. It is shared by two tests of three kinds.
_FALSE_PATTERN_BUDGET = 0.04 / 6
_PAIRED_FIELDS = 5  # Only the most telling fields are tried in pairs.
_FEWEST_FLAGGED = 3


class Field(NamedTuple):
    """`codes` has each kernel's value as a number below `size`, or `size` where it has none."""

    codes: Ints
    size: int
    ordered: bool


class Span(NamedTuple):
    """The codes of one field from `first` to `last`, both included."""

    field: int
    first: int
    last: int


def strongest(
    fields: Sequence[Field], change: Floats, flagged: Bools, threshold: float | None
) -> list[Span] | None:
    """The spans that all hold under the strongest condition, if chance cannot explain it.

    With a `threshold`, larger changes count as evidence too, where they exceed the rest by that.
    """
    if flagged.sum() < _FEWEST_FLAGGED or not fields:
        return None
    tests = _Tests(change, flagged, threshold)
    simple = [_spans(field, bands=False) for field in fields]
    sums = [tests.sums(field.codes, field.size + 1) for field in fields]
    found: list[tuple[float, list[Span]]] = []
    for spans in (simple, [_spans(field, bands=True) for field in fields]):
        penalty = math.log(max(1, sum(map(len, spans))))
        for at, own in enumerate(spans):
            evidence = tests.evidence(sums[at] @ _members(own, fields[at]).T)
            best = [Span(at, *own[evidence.argmax()].tolist())] if len(own) else []
            found.append((evidence.max(initial=-np.inf) - penalty, best))
    telling = sorted(range(len(fields)), key=lambda at: -found[at][0])[:_PAIRED_FIELDS]
    found += _pairs(fields, simple, sorted(telling), tests)
    score, condition = max(found, key=lambda candidate: candidate[0])
    return condition if score > -math.log(_FALSE_PATTERN_BUDGET) else None


def holds(fields: Sequence[Field], condition: Sequence[Span]) -> Bools:
    within = (
        (fields[at].codes >= first) & (fields[at].codes <= last) for at, first, last in condition
    )
    return np.logical_and.reduce(list(within))


def _spans(field: Field, bands: bool) -> Ints:
    """Single values and open ranges; or, with `bands`, the ranges that are closed at both ends."""
    if not field.ordered:
        return np.repeat(np.arange(0 if bands else field.size), 2).reshape(-1, 2)
    first, last = np.triu_indices(field.size)
    closed = (first < last) & (first > 0) & (last < field.size - 1)
    return np.column_stack([first, last])[closed == bands]


def _members(spans: Ints, field: Field) -> Floats:
    """A row for each span, with 1 for each code in it."""
    codes = np.arange(field.size + 1)
    return ((codes >= spans[:, :1]) & (codes <= spans[:, 1:])).astype(float)


def _pairs(
    fields: Sequence[Field], spans: list[Ints], chosen: list[int], tests: _Tests
) -> Iterator[tuple[float, list[Span]]]:
    penalty = math.log(max(1, sum(len(a) * len(b) for a, b in combinations(spans, 2))))
    for a, b in combinations(chosen, 2):
        one, other = fields[a], fields[b]
        shape = one.size + 1, other.size + 1
        sums = tests.sums(one.codes * shape[1] + other.codes, shape[0] * shape[1])
        crossed = _members(spans[a], one) @ sums.reshape(-1, *shape) @ _members(spans[b], other).T
        evidence = tests.evidence(crossed.reshape(len(sums), -1))
        row, column = divmod(int(evidence.argmax()), len(spans[b]))
        condition = [Span(a, *spans[a][row].tolist()), Span(b, *spans[b][column].tolist())]
        yield evidence.max() - penalty, condition


class _Tests:
    def __init__(self, change: Floats, flagged: Bools, threshold: float | None) -> None:
        _, at, ties = np.unique(change, return_inverse=True, return_counts=True)
        ranks = (ties.cumsum() - (ties - 1) / 2)[at]
        self._weights = (None, flagged.astype(float), ranks, change)
        self._threshold = threshold
        self._size, self._flagged, self._change = len(change), int(flagged.sum()), change.sum()
        self._log_factorials = np.append(0, np.log(np.arange(1, len(change) + 1)).cumsum())

    def sums(self, codes: Ints, size: int) -> Floats:
        """For each code: its kernels, its flagged kernels, and their summed ranks and changes."""
        return np.array([np.bincount(codes, weights, size) for weights in self._weights])

    def evidence(self, sums: Floats) -> Floats:
        evidence = np.full(sums.shape[1], -np.inf)
        tried = (sums[1] >= _FEWEST_FLAGGED) & (sums[0] < self._size)
        inside, hits, ranks, change = sums[:, tried]
        outside = self._size - inside
        # A difference that is sure but slight is no explanation.
        concentrated = hits / inside > 1.5 * (self._flagged - hits) / outside
        by_count = self.fisher(inside.astype(int), hits.astype(int))
        evidence[tried] = np.where(concentrated, by_count, -np.inf)
        if self._threshold is not None:
            z = (ranks - inside * (self._size + 1) / 2) / np.sqrt(
                inside * outside * (self._size + 1) / 12
            )
            larger = change / inside - (self._change - change) / outside > self._threshold
            by_rank = z**2 / 2 + np.log(
                np.maximum(z, 1e-9) * math.sqrt(2 * math.pi)
            )  # Mills' bound.
            usable = larger & (z > 1) & (2 * hits > inside)
            evidence[tried] = np.fmax(evidence[tried], np.where(usable, by_rank, -np.inf))
        return evidence

    def fisher(self, inside: Ints, hits: Ints) -> Floats:
        """A close lower bound on -log p. The tail's terms fall faster than a geometric series.

        SciPy's exact test takes longer to import than a whole comparison.
        """
        factorial, size, flagged = self._log_factorials, self._size, self._flagged

        def log_choose(n: Ints | int, k: Ints) -> Floats:
            return factorial[n] - factorial[k] - factorial[n - k]

        misses = inside - hits
        term = (
            log_choose(flagged, hits)
            + log_choose(size - flagged, misses)
            - log_choose(size, inside)
        )
        ratio = (flagged - hits) / (hits + 1) * misses / (size - flagged - misses + 1)
        return np.maximum(np.log(np.maximum(1 - ratio, 1e-300)) - term, 0)
