"""What the CI's variables and git say of the current job."""

from __future__ import annotations

import os


def machine() -> str:
    """Hosted runners get a new name for every job, so only self-hosted ones count."""
    self_hosted = os.environ.get("RUNNER_ENVIRONMENT") != "github-hosted"
    runner = ("RUNNER_NAME",) if self_hosted else ()
    return _first("BENCHCOMPARE_MACHINE", *runner, "CI_RUNNER_DESCRIPTION")


def stated_commit() -> str:
    return _first("GITHUB_SHA", "CI_COMMIT_SHA")


def commit() -> str:
    return stated_commit() or _git("rev-parse", "--verify", "-q", "HEAD")


def branch() -> str:
    named = _first("GITHUB_HEAD_REF", "GITHUB_REF_NAME", "CI_COMMIT_REF_NAME")
    return named or _git("branch", "--show-current")


def commit_time(sha: str) -> str:
    return (
        _git("show", "-s", "--format=%cI", "--end-of-options", f"{sha}^{{commit}}") if sha else ""
    )


def in_github_actions() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def _first(*variables: str) -> str:
    return next(filter(None, map(os.environ.get, variables)), "")


def _git(*arguments: str) -> str:
    import subprocess

    try:
        done = subprocess.run(["git", *arguments], capture_output=True, timeout=30, check=True)
    except (OSError, ValueError, subprocess.SubprocessError):
        return ""
    return done.stdout.decode(errors="replace").strip()
