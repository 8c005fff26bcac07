"""Questions to the user's repository. Nothing here writes to it."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path
from typing import NamedTuple

from benchcompare.core.errors import BenchcompareError

# A git hook sets these, and they would point a checkout's git at the user's repository.
_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_PLAIN_SETTINGS = (
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.safecrlf=false",
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "log.showSignature=false",
    "submodule.recurse=false",
)
_UNSHALLOW = (
    "This clone is shallow: run git fetch --unshallow, or set fetch-depth: 0 in "
    "actions/checkout, or GIT_DEPTH: 0 in GitLab"
)


class GitError(BenchcompareError):
    """A git command failed."""


class Commit(NamedTuple):
    hash: str
    subject: str

    def __str__(self) -> str:
        return f"{self.hash[:7]} ({self.subject})"


def outside_git() -> dict[str, str]:
    """The environment, without what ties git to one repository."""
    return {name: value for name, value in os.environ.items() if name not in _LOCATING}


def git(folder: Path, *arguments: str | Path, **variables: str) -> str:
    settings = [word for setting in _PLAIN_SETTINGS for word in ("-c", setting)]
    done = subprocess.run(
        ["git", "--no-optional-locks", "-C", folder, *settings, *arguments],
        env=outside_git() | variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    if done.returncode:
        raise GitError(f"git, in {folder}: {done.stderr.decode(errors='replace').strip()}")
    return os.fsdecode(done.stdout).removesuffix("\n")


def git_paths(folder: Path, command: str, *arguments: str, **variables: str) -> list[str]:
    return git(folder, command, "-z", *arguments, **variables).split("\0")[:-1]


def git_succeeds(folder: Path, *arguments: str) -> bool:
    try:
        git(folder, *arguments)
    except GitError:
        return False
    return True


class Repository:
    """The one that holds the current folder."""

    def __init__(self) -> None:
        try:
            self.root = Path(git(Path.cwd(), "rev-parse", "--show-toplevel"))
        except GitError as error:
            raise BenchcompareError(f"run this inside a git working tree. {error}") from None
        self.subfolder = Path.cwd().relative_to(self.root)

    def commit(self, ref: str) -> Commit:
        if not self._knows(ref):
            remedy = "Check its spelling, or get it with git fetch"
            if self._knows(f"origin/{ref}"):
                remedy = f"Did you mean origin/{ref}?"
            elif self._is_shallow():
                remedy = f"{_UNSHALLOW}. A branch may also need git fetch origin BRANCH:BRANCH"
            raise BenchcompareError(f"this repository has no commit or branch {ref}. {remedy}")
        peeled = git(self.root, "rev-parse", "--verify", "--end-of-options", ref)
        return self._log("-1", peeled)[0]

    def merge_base(self, ref: str) -> Commit:
        ends = self.commit(ref).hash, self.commit("HEAD").hash
        try:
            return self.commit(git(self.root, "merge-base", *ends))
        except GitError:
            remedy = _UNSHALLOW if self._is_shallow() else "Choose a branch that HEAD came from"
            raise BenchcompareError(f"{ref} and HEAD have no commit in common. {remedy}") from None

    def first_parents(self, good: str, bad: str) -> list[Commit]:
        """From the good end to `bad`. If `good` came in by a merge, from where it branched off."""
        old, new = self.commit(good).hash, self.commit(bad).hash
        if old == new:
            raise BenchcompareError(f"{good} and {bad} are the same commit")
        if not git_succeeds(self.root, "merge-base", "--is-ancestor", old, new):
            remedy = _UNSHALLOW if self._is_shallow() else "Give the older commit first"
            raise BenchcompareError(f"{good} is not an ancestor of {bad}. {remedy}")
        chain = self._log("--first-parent", "--reverse", f"{old}..{new}")
        return [self.commit(f"{chain[0].hash}^"), *chain]

    def has_edits(self) -> bool:
        """To the files that git tracks."""
        return bool(git(self.root, "status", "--porcelain", "--untracked-files=no"))

    def _log(self, *arguments: str) -> list[Commit]:
        entries = git_paths(self.root, "log", "--format=%H %s", *arguments, "--")
        texts = (os.fsencode(entry).decode(errors="replace") for entry in entries)
        return [Commit(*text.split(" ", 1)) for text in texts]

    def _knows(self, ref: str) -> bool:
        return git_succeeds(self.root, "cat-file", "-e", "--end-of-options", f"{ref}^{{commit}}")

    def _is_shallow(self) -> bool:
        return git(self.root, "rev-parse", "--is-shallow-repository") == "true"
