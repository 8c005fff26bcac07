"""The pull request that a GitHub or Gitea workflow was started for."""

from __future__ import annotations

import os
from pathlib import Path
from urllib.parse import urlencode

from msgspec import Struct

from benchcompare.core.errors import SettingsError
from benchcompare.formats.document import Document
from benchcompare.publish.forges.api import Api


class _Numbered(Struct):
    number: int


class _Owner(Struct):
    login: str


class _Repository(Struct):
    owner: _Owner


class _WorkflowRun(Struct):
    head_sha: str
    head_branch: str
    head_repository: _Repository


class _Event(Struct):
    number: int | None = None
    pull_request: _Numbered | None = None
    issue: _Numbered | None = None
    workflow_run: _WorkflowRun | None = None


class _Head(Struct):
    sha: str


class _Pull(_Numbered):
    head: _Head


def pull_request_of_event(api: Api, repo: str) -> int | None:
    """None if no open pull request is at a `workflow_run`'s commit any more."""
    path = os.environ.get("GITHUB_EVENT_PATH")
    event = Document.open(Path(path)).decode(_Event) if path else _Event()
    if run := event.workflow_run:
        # A fork controls its artifacts, so the number is never taken from one.
        head = f"{run.head_repository.owner.login}:{run.head_branch}"
        query = urlencode({"state": "open", "head": head, "per_page": 100})
        pulls = api.pages(f"/repos/{repo}/pulls?{query}", _Pull)
        return next((pull.number for pull in pulls if pull.head.sha == run.head_sha), None)
    subject = event.pull_request or event.issue
    if not (number := subject.number if subject else event.number):
        raise SettingsError("this job was not started by a pull request; give --pr")
    return number
