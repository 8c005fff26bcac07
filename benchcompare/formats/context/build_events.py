"""Hugging Face kernel build events, raw or flattened into an index."""

from __future__ import annotations

from msgspec import Struct, field

from benchcompare.core.model import Build, Context
from benchcompare.formats.document import Document


class _Job(Struct):
    backend: str | None = None
    arch: str | None = None
    conclusion: str | None = "failure"  # The index lists failed jobs only.
    failed_step: str | None = None
    step: str | None = None


class _Outcome(Struct):
    overall: str
    jobs: list[_Job] = field(default_factory=list)


class _Event(Struct):
    kernel: str
    result: str | _Outcome
    platform: str | None = None
    workflow: str | None = None
    finished_at: str | None = None
    run_attempt: int | None = None
    failed: list[_Job] | None = None


def read(document: Document) -> Context | None:
    if not document.records or not {"kernel", "result"} <= document.records[0].keys():
        return None
    return Context(builds=list(map(_build, document.convert(document.records, list[_Event]))))


def _build(event: _Event) -> Build:
    outcome = event.result
    if isinstance(outcome, str):
        outcome = _Outcome(outcome, event.failed or [])
    platform = event.platform or event.workflow or ""
    failures = dict.fromkeys(
        _where(job, platform) for job in outcome.jobs if job.conclusion == "failure"
    )
    # One failed job cancels the rest, so a failure outranks an overall "cancelled".
    cancelled = outcome.overall == "cancelled" and not failures
    failure = "; ".join(failures) or _where(_Job(), platform)
    if cancelled or outcome.overall == "success":
        failure = ""
    finished = ((event.finished_at or "").replace(" ", "T")[:19], event.run_attempt or 1)
    return Build(event.kernel, failure, cancelled, platform, finished)


def _where(job: _Job, platform: str) -> str:
    step = job.failed_step or job.step
    machine = " ".join(filter(None, (job.backend, job.arch))) or platform
    return "failed" + (f" at '{step}'" if step else "") + (f" on {machine}" if machine else "")
