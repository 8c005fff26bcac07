"""GitHub Actions: the job summary, step outputs and annotations."""

from __future__ import annotations

import os
from pathlib import Path

from benchcompare.core.errors import BenchcompareError
from benchcompare.core.phrases import clipped
from benchcompare.render import markdown
from benchcompare.render.answer import headline
from benchcompare.render.escaping import printable
from benchcompare.render.sections import describe, label, sections
from benchcompare.reports.comparison import Result

_ANNOTATIONS = 10  # of each level; GitHub drops the rest
_ANNOTATION_LENGTH = 1000


def write_summary_and_outputs(result: Result) -> None:
    summary = result.summary
    outputs = {
        "passed": str(result.gate.passed).lower(),
        "headline": headline(result),
        **{v: summary.verdicts.get(v, 0) for v in ("regressed", "improved", "inconclusive")},
        "backfired": summary.payoffs.get("backfired", 0),
        "ratio-geomean": summary.ratio_geomean or "",
        "speedup-weighted": summary.speedup_weighted or "",
    }
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        _append(path, markdown.render(result) + "\n")
    if path := os.environ.get("GITHUB_OUTPUT"):
        _append(path, "".join(f"{name}={value}\n" for name, value in outputs.items()))


def workflow_commands(result: Result) -> str:
    """An error for each reason that the gate failed, and a warning for what else needs a look."""
    with_suite = len(result.suites) > 1
    warnings = {
        f"{label(row, with_suite)}: {describe(row)}": None
        for section in sections(result)
        if section.tone != "good"
        for row in section.rows[:_ANNOTATIONS]
        if not row.fails and not row.muted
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
