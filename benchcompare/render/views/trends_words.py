"""How the report of `trends` names kernels, suites and runs."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from functools import partial

from benchcompare.core import phrases
from benchcompare.reports.labels import kernel_label
from benchcompare.reports.trends import (
    Finding,
    MachineEvent,
    RunName,
    Span,
    Standing,
    SuiteRuns,
    Trends,
)


def labeller(result: Trends) -> Callable[[Finding], str]:
    """Names a kernel, with its suite and its machine where there are several."""
    with_suite = len({suite.suite for suite in result.suites}) > 1
    with_machine = len({suite.machine for suite in result.suites}) > 1
    return partial(kernel_label, with_suite=with_suite, with_machine=with_machine)


def anchor(row: Finding) -> str:
    """It depends on the names alone, so that a link still works in tomorrow's page."""
    names = ascii((row.machine, row.suite, row.kernel))
    return f"k-{hashlib.sha256(names.encode()).hexdigest()[:12]}"


def suite_name(of: Finding | MachineEvent | SuiteRuns) -> str:
    return " on ".join(filter(None, (of.suite or "all kernels", of.machine)))


def run_name(run: RunName) -> str:
    """A bare number says what it counts."""
    return f"run {run.name}" if run.name.isdigit() and not run.commit else run.name


def range_name(span: Span) -> str:
    return f"{run_name(span.after)}..{span.by.name}"


def date_of(run: RunName) -> str:
    return run.time[:10]


def explanation(row: Standing) -> str:
    """Empty where one confirmed step is the whole story."""
    parts = []
    if not row.confirmed:
        runs = "run" if row.runs_ago == 1 else f"{row.runs_ago} runs"
        parts.append(f"unconfirmed: it rests on the last {runs}, so measure again")
    if row.cause == "creep":
        parts.append(f"crept {phrases.change(row.part)} over that range")
    elif abs(row.part - 1) < 0.8 * abs(row.ratio - 1):
        parts.append(f"this range alone added {phrases.change(row.part)}")
    if (row.since_start - 1) * (row.ratio - 1) < 0:
        parts.append(f"still {phrases.change(row.since_start)} since the start")
    return "; ".join(parts + ["muted"] * row.muted)
