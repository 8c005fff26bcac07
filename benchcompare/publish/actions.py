"""GitHub Actions: the job summary, step outputs and annotations."""

from __future__ import annotations

import os
from pathlib import Path

from benchcompare.core.errors import BenchcompareError
from benchcompare.core.phrases import clipped
from benchcompare.render import render
from benchcompare.render.escaping import gist, printable
from benchcompare.render.views.comparison_columns import describe
from benchcompare.render.views.comparison_summary import headline
from benchcompare.render.views.comparison_tables import tables
from benchcompare.reports.comparison import Result, Row, labeller

_ANNOTATIONS = 10  # of each level; GitHub drops the rest
_ANNOTATION_LENGTH = 1000


def write_summary_and_outputs(result: Result) -> None:
    summary = result.summary
    outputs = {
        "passed": str(result.gate.passed).lower(),
        "status": result.gate.status,
        "headline": printable(str(headline(result))),
        **{v: summary.verdicts.get(v, 0) for v in ("regressed", "improved", "inconclusive")},
        "backfired": summary.payoffs.get("backfired", 0),
        "ratio-geomean": summary.ratio_geomean or "",
        "speedup-weighted": summary.speedup_weighted or "",
    }
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        _append(path, render(result, "markdown") + "\n")
    if path := os.environ.get("GITHUB_OUTPUT"):
        _append(path, "".join(f"{name}={value}\n" for name, value in outputs.items()))


def workflow_commands(result: Result) -> str:
    """An error for each reason that the gate failed, and a warning for what else needs a look."""
    label = labeller(result.kernels)
    flagged = (table for table in tables(result) if table.tone in ("bad", "warn"))
    warnings = {
        f"{label(row)}: {gist(describe(row))}": None
        for table in flagged
        for row in table.items[:_ANNOTATIONS]
        if isinstance(row, Row) and not row.fails and not row.muted
    }
    errors = [reason.message for reason in result.gate.reasons]
    return "".join(
        f"::{level} title=benchcompare::{_escaped(message)}\n"
        for level, messages in (("error", errors), ("warning", list(warnings)))
        for message in messages[:_ANNOTATIONS]
    )


def _escaped(message: str) -> str:
    return printable(clipped(message, _ANNOTATION_LENGTH)).replace("%", "%25")


def _append(path: str, text: str) -> None:
    try:
        with Path(path).open("a", encoding="utf-8") as stream:
            stream.write(text)
    except OSError as error:
        raise BenchcompareError(f"cannot write {path}: {error.strerror}") from None
