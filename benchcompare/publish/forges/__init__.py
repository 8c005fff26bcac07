"""Find the pull request to comment on, from options and the CI's own variables."""

from __future__ import annotations

import os
import re
from urllib.parse import quote

from benchcompare.core.errors import SettingsError
from benchcompare.publish.forges.api import Api
from benchcompare.publish.forges.events import pull_request_of_event
from benchcompare.publish.forges.thread import Thread

_TOKENS = {
    "github": ("GITHUB_TOKEN", "GH_TOKEN"),
    "gitlab": ("GITLAB_TOKEN",),
    "gitea": ("GITEA_TOKEN", "FORGEJO_TOKEN"),
}


def connect(
    forge: str | None, api_url: str | None, repo: str | None, pr: int | None
) -> Thread | None:
    """None if the pull request has moved on, or closed, since it was measured."""
    forge = forge or _current_forge()
    if forge is None:
        raise SettingsError("not in a known CI; give --forge, --api-url, --repo and --pr")
    if forge == "gitlab":
        return _merge_request(api_url, repo, pr)
    return _pull_request(forge, api_url, repo, pr)


def _current_forge() -> str | None:
    if _variable("GITEA_ACTIONS", "FORGEJO_ACTIONS"):  # they set GitHub's variables as well
        return "gitea"
    if _variable("GITLAB_CI", "CI_API_V4_URL"):
        return "gitlab"
    return "github" if _variable("GITHUB_ACTIONS", "GITHUB_REPOSITORY") else None


def _pull_request(
    forge: str, api_url: str | None, repo: str | None, pr: int | None
) -> Thread | None:
    # Another forge's variables must not steer this forge's token.
    native = _current_forge() in (forge, None)
    root = api_url or (_variable("GITHUB_API_URL") if native else None)
    logins: tuple[str, ...]
    if forge == "github":
        root, logins = root or "https://api.github.com", ("github-actions[bot]",)
        permission = (
            "the permission 'pull-requests: write'. A fork's pull request only gets a read-only "
            "token, so comment from a workflow_run job"
        )
    else:
        permission, logins = "the scope write:issue", ("gitea-actions", "forgejo-actions")
    repo = _required(repo or _variable("GITHUB_REPOSITORY"), "--repo")
    if not re.fullmatch(r"(?!\.+/)[\w.-]+/(?!\.+$)[\w.-]+", repo, re.ASCII):
        raise SettingsError(f"--repo {repo}: write OWNER/NAME")
    api = Api(_required(root, "--api-url"), _token(forge), permission)
    if not (number := pr or pull_request_of_event(api, repo)):
        return None
    issues = f"/repos/{repo}/issues"
    listing = f"{issues}/{number}/comments"
    return Thread(api, f"{repo}#{number}", listing, f"{issues}/comments", "PATCH", logins)


def _merge_request(api_url: str | None, repo: str | None, pr: int | None) -> Thread:
    root = _required(api_url or _variable("CI_API_V4_URL"), "--api-url")
    project = _required(repo or _variable("CI_MERGE_REQUEST_PROJECT_ID", "CI_PROJECT_ID"), "--repo")
    number = _required(str(pr or _variable("CI_MERGE_REQUEST_IID") or ""), "--pr")
    permission = "the scope api and at least the Reporter role; CI_JOB_TOKEN cannot comment"
    api = Api(root, _token("gitlab"), permission, "PRIVATE-TOKEN")
    notes = f"/projects/{quote(project, safe='')}/merge_requests/{quote(number, safe='')}/notes"
    return Thread(api, f"{project}!{number}", notes, notes, "PUT", ())


def _token(forge: str) -> str:
    names = ("BENCHCOMPARE_TOKEN", *_TOKENS[forge])
    if forge == "gitea" and _current_forge() == "gitea":
        names += ("GITHUB_TOKEN",)
    if not (token := _variable(*names)):
        raise SettingsError(f"no token: set {' or '.join(names[:2])}")
    return token


def _variable(*names: str) -> str | None:
    return next(filter(None, (os.environ.get(name, "").strip() for name in names)), None)


def _required(value: str | None, option: str) -> str:
    if not value:
        raise SettingsError(f"the CI's variables do not say where to comment; give {option}")
    return value
