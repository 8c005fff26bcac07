"""Which of a table's measurements are compared."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from benchcompare.core.errors import SettingsError
from benchcompare.core.model import Summary
from benchcompare.core.samples import pool
from benchcompare.core.settings import ReadOptions
from benchcompare.core.units import NS, is_unit, parse_unit
from benchcompare.formats.columnar import chosen_metric
from benchcompare.formats.headers import split_unit, words_of
from benchcompare.formats.numbers import parse_number
from benchcompare.formats.spreadsheets import require_same_unit
from benchcompare.formats.table import Table

_PLAIN_WORDS = frozenset(("time", "times", "duration", "latency", "runtime", "elapsed", "value"))
_SYNONYMS = {"p50": "median", "med": "median", "avg": "mean", "average": "mean"}
_PREFERRED = ("", "median", "mean", "min")
_STATISTIC = re.compile(r"median|mean|min|max|[pq]\d+|best|worst")
_DEVIATIONS = frozenset(("std", "stdev", "stddev", "sd", "deviation", "iqr", "mad", "err", "error"))


class Measure(NamedTuple):
    """A column of values. `fwd_median_ms` has the subject `fwd` and the statistic `median`."""

    title: str
    unit: str  # Empty where nothing states it.
    subject: str = ""
    statistic: str = ""

    @classmethod
    def of(cls, title: str, unit: str) -> Measure:
        words = [_SYNONYMS.get(word, word) for word in words_of(split_unit(title)[0])]
        statistics = list(filter(_STATISTIC.fullmatch, words))
        subject = [word for word in words if word not in _PLAIN_WORDS and word not in statistics]
        return cls(title, unit, "_".join(subject), "_".join(statistics))

    @property
    def is_time(self) -> bool:
        return is_unit(self.unit) and parse_unit(self.unit)[0] == NS

    @property
    def is_rate(self) -> bool:
        return is_unit(self.unit) and parse_unit(self.unit)[0].higher_is_better


def is_deviation(title: str) -> bool:
    return not _DEVIATIONS.isdisjoint(words_of(title))


def chosen_measures(
    offered: Sequence[Measure], options: ReadOptions, format: str
) -> tuple[list[Measure], str]:
    """The columns to compare, and the metric's name.

    By default they are the times, or else the rates. A plain `time` or `ms` is compared alone, and
    of several statistics the median is.
    """
    offered = [measure for measure in offered if not is_deviation(measure.title)]
    names = [name for m in offered for name in (m.title, m.statistic) if name]
    if not names:
        return [], ""
    metric = chosen_metric(options, format, list(dict.fromkeys(names)))
    if (options.metric or options.stored_metrics.get(format, "")).lower() != metric.lower():
        metric = ""
    elif by_title := [measure for measure in offered if measure.title == metric]:
        return by_title, metric
    offered = [measure for measure in offered if not metric or measure.statistic == metric]
    kind = [m for m in offered if m.is_time] or [m for m in offered if m.is_rate]
    kind = kind or [measure for measure in offered if measure.unit and not measure.subject]
    subjects = {measure.subject for measure in kind}
    chosen = [
        min((measure for measure in kind if measure.subject == subject), key=_preference)
        for subject in dict.fromkeys(measure.subject for measure in kind)
        if subject == _alone(subjects, subject)
    ]
    return chosen, "/".join(sorted({measure.statistic for measure in chosen} - {""}))


def _alone(subjects: set[str], otherwise: str) -> str:
    """The subject that is the kernel's own time, if there is one."""
    return next((name for name in ("optimized", "") if name in subjects), otherwise)


def _preference(measure: Measure) -> int:
    return (*_PREFERRED, measure.statistic).index(measure.statistic)


def unit_of(table: Table, title: str, options: ReadOptions) -> str | list[str]:
    """What the table states for a column, or else `--unit`, which may name a column of units."""
    stated, given = table.unit_of(title), options.unit or ""
    if given and table.has(given) and table.index(given) != table.index(title):
        return table.names(given)
    try:
        require_same_unit(title, stated, given)
    except ValueError as error:
        raise SettingsError(f"--unit: {error}") from None
    return given or stated


def values_of(table: Table, title: str) -> Summary:
    """A cell may be a list of samples, and then its value is their median."""
    cells = table.cells(title)
    is_flat = table.delimiter or isinstance(cells, np.ndarray)
    if is_flat or set(map(type, cells)).isdisjoint((list, tuple, np.ndarray, bool)):
        return Summary(table.numbers(title))
    lists = [cell if isinstance(cell, list | tuple | np.ndarray) else [cell] for cell in cells]
    rows = np.repeat(np.arange(len(lists)), list(map(len, lists)))
    samples = [sample for cell in lists for sample in cell]
    if not set(map(type, samples)) <= {int, float}:
        for index, sample in enumerate(samples):
            try:
                samples[index] = parse_number(sample)
            except ValueError:
                cause = f"{title} holds {sample!r:.60}, not a number"
                raise table.error(int(rows[index]), cause) from None
    return pool(rows, np.array(samples, float), len(lists))
