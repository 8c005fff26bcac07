"""A GitHub Actions job list, from the REST API or `gh run view --json jobs`."""

from __future__ import annotations

import re

from msgspec import Struct

from benchcompare.core.model import Build, Context
from benchcompare.formats.document import Document

_FAILED = ("failure", "timed_out", "startup_failure")


class _Step(Struct):
    name: str
    conclusion: str | None = None


class _Job(Struct):
    name: str
    conclusion: str | None = None
    steps: list[_Step] | None = None


def read(document: Document) -> Context | None:
    if "jobs" not in document.fields:
        return None
    jobs = document.convert(document.fields["jobs"], list[_Job], "jobs")
    return Context(builds=[build for job in jobs for build in _builds(job)])


def _builds(job: _Job) -> list[Build]:
    """A matrix job is named `build (tiled_add, gfx942)`, and any of its values may be a kernel."""
    conclusion = (job.conclusion or "").lower()
    cancelled, reason = conclusion == "cancelled", ""
    if conclusion in _FAILED:
        steps = [s.name for s in job.steps or () if (s.conclusion or "").lower() in _FAILED]
        reason = f"failed at '{steps[0]}'" if steps else f"failed ({conclusion})"
    matrix = re.fullmatch(r"[^(]*\((.*)\)", job.name)
    names = matrix[1].split(", ") if matrix else [job.name]
    return [Build(name, reason, cancelled, job.name) for name in names]
