"""Runs from a table with a `kernel` column: a plain `kernel,ns`, or perfxpert's columns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from benchcompare.core.model import Bools, Run, Summary
from benchcompare.core.settings import ReadOptions
from benchcompare.core.units import parse_unit
from benchcompare.formats.alternatives import against_baseline
from benchcompare.formats.columnar import in_runs, measured
from benchcompare.formats.document import Document
from benchcompare.formats.headers import letters
from benchcompare.formats.outcomes import is_outcome
from benchcompare.formats.table import Table, flattened
from benchcompare.formats.tables import recommendations
from benchcompare.formats.tables.further import RUN_FIELDS, Further, further_columns
from benchcompare.formats.tables.measures import Measure, chosen_measures, unit_of, values_of
from benchcompare.formats.tables.roles import Role, role_of
from benchcompare.formats.text_columns import spelled

FLAG = "perfxpert_recommended"
_BACKENDS = ("backend", "provider", "impl", "implementation", "library")
_UNITS = "unit"


def kernel_runs(
    document: Document, table: Table, options: ReadOptions, format: str, suite: str = ""
) -> list[Run] | None:
    """None if the table has no column of values whose unit is known."""
    table.load(*table.header)
    table = flattened(table, keep=lambda title: is_outcome(title) and letters(title) != "result")
    if not options.unit and table.has(_UNITS):
        options = replace(options, unit=_UNITS)
    offered = _offered(table, options)
    chosen, metric = chosen_measures(offered, options, format)
    if not chosen:
        return None
    before = _baseline_column(table, offered, chosen, options)
    kernels = table.names("kernel")
    suites = [name or suite for name in table.text("suite")] if table.has("suite") else suite
    used = [measure.title for measure in (*chosen, *([before] if before else []))]
    used += ["kernel", "suite", FLAG, options.unit or "", *recommendations.COLUMNS]
    keys = [key for key in options.keys if letters(key) not in ("kernel", "suite")]
    names = {"kernel": kernels} | ({} if isinstance(suites, str) else {"suite": suites})
    further = further_columns(table, used, names, keys if options.keys else None)
    predictions = recommendations.describe(document, table, further.attributes)
    document.notes += further.notes

    blocks = []
    for measure in chosen:
        values = values_of(table, measure.title)
        unit = _unit(table, measure, options)
        baseline = recommended = None
        if before:
            baseline = _converted(values_of(table, before.title), before.unit, measure.unit)
            recommended = _recommended(table, baseline, values)
            if not recommended.any() and _was_not_optimized(table, values):
                values, baseline = baseline, None
        attributes, parameters = _described(kernels, further, measure, len(chosen) > 1)
        blocks += measured(
            kernels,
            values,
            unit,
            suite=suites,
            metric=metric,
            better=options.better,
            failures=further.failures,
            baseline=baseline,
            recommended=recommended,
            attributes=attributes,
            parameters=parameters,
            predictions=predictions,
        )
    runs = in_runs(blocks, RUN_FIELDS)
    if options.baseline and not (before and _is_named(before, options.baseline)):
        return against_baseline(runs, options.baseline)
    return runs


def _offered(table: Table, options: ReadOptions) -> list[Measure]:
    """The columns of measurements, and any other that `--metric` names."""
    others = ("", "kernel", "suite", letters(FLAG))
    titles = [title for title in table.header if letters(title) not in others]
    offered = []
    for title in titles:
        is_wanted = title.lower() == (options.metric or "").lower()
        if is_wanted or role_of(table, title, by_title_only=True) is Role.MEASUREMENT:
            measure = Measure.of(title, table.unit_of(title))
            takes_the_unit = not measure.unit and measure.subject in ("", "baseline", "optimized")
            offered.append(measure._replace(unit=options.unit or "") if takes_the_unit else measure)
    # Beside a time, `s` is a sequence's length and not seconds. `S` is so beside a rate too.
    units = [measure for measure in offered if measure.unit]
    if table.has("s") and not any(measure.is_time or "S" in titles for measure in units):
        offered.append(Measure(table.header[table.index("s")], "s"))
    return offered


def _unit(table: Table, measure: Measure, options: ReadOptions) -> str | list[str]:
    if measure.unit and options.unit == _UNITS != measure.unit:
        return measure.unit  # The column of units is some other column's.
    return unit_of(table, measure.title, options) or measure.unit or measure.title


def _baseline_column(
    table: Table, offered: list[Measure], chosen: list[Measure], options: ReadOptions
) -> Measure | None:
    """The column that a lone column of recommendations is audited against."""
    others = [m for m in offered if m not in chosen and m.is_time == chosen[0].is_time]
    if len(chosen) > 1:
        return None
    if named := [measure for measure in others if _is_named(measure, options.baseline or "")]:
        return named[0]
    subjects = ("baseline", "") if chosen[0].subject == "optimized" else ("baseline",)
    if chosen[0].subject == "optimized" or table.has(FLAG):
        alike = [measure for measure in others if measure.statistic == chosen[0].statistic]
        return next((m for subject in subjects for m in alike if m.subject == subject), None)
    return None


def _is_named(measure: Measure, name: str) -> bool:
    return bool(name) and letters(name) in (letters(measure.title), letters(measure.subject))


def _converted(values: Summary, unit: str, wanted: str) -> Summary:
    if unit == wanted:
        return values
    (old, old_scale), (new, new_scale) = (parse_unit(text, "lower") for text in (unit, wanted))
    with np.errstate(over="ignore"):
        factor = (old_scale * old.size) / (new_scale * new.size)
        return replace(values, typical=values.typical * factor)


def _recommended(table: Table, baseline: Summary, optimized: Summary) -> Bools:
    if table.has(FLAG) and any(cell is not None for cell in table.cells(FLAG)):
        return table.flags(FLAG)
    # Without a recommendation, perfxpert copies the baseline into the optimized column.
    return ~np.isnan(optimized.typical) & (optimized.typical != baseline.typical)


def _was_not_optimized(table: Table, optimized: Summary) -> bool:
    """An empty column means that every kernel crashed, unless the table says otherwise."""
    if not np.isnan(optimized.typical).all():
        return False
    return table.has("analysis_succeeded") or (table.has(FLAG) and all(table.text(FLAG)))


def _described(
    kernels: list[str], further: Further, measure: Measure, one_of_several: bool
) -> tuple[dict[str, Sequence[str]], list[str]]:
    """The attributes and the parameters. Alternatives also get a `backend` and an `input`."""
    attributes, parameters = dict(further.attributes), list(further.parameters)
    backend = next((name for name in parameters if letters(name) in _BACKENDS), None)
    if one_of_several:
        attributes["column"] = [measure.subject] * len(kernels)
        parameters.append("column")
    if backend := backend or ("column" if one_of_several else None):
        if "input" in parameters:
            parameters[parameters.index("input")] = "input value"
            attributes["input value"] = attributes["input"]
        problem = {name: attributes[name] for name in parameters if name != backend}
        attributes |= {"backend": attributes[backend], "input": spelled(problem, kernels)}
    return attributes, parameters
