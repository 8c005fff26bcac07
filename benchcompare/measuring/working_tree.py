"""What a checkout takes from the working tree: all of it for head, and a little for a commit."""

from __future__ import annotations

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from benchcompare.core.errors import SettingsError
from benchcompare.measuring import trees
from benchcompare.measuring.git import Repository, git_succeeds
from benchcompare.measuring.isolation import paths_in
from benchcompare.measuring.recipe import Recipe


class WorkingTree:
    """Its methods take a commit, or None for the working tree itself."""

    def __init__(self, repository: Repository, recipe: Recipe, outputs: Sequence[Path]) -> None:
        """`outputs` are this job's own files and folders, which are no part of the code."""
        self._repository, self._root = repository, repository.root
        own = set(map(_absolute, outputs))
        self._entries = [
            entry
            for entry in trees.working_entries(self._root)
            if entry.tracked or own.isdisjoint((entry.path, *entry.path.parents))
        ]
        self._named = [path for path in map(_absolute, paths_in(recipe.words)) if self._has(path)]
        for name in recipe.carry:
            if not self._has(_absolute(name)):
                raise SettingsError(f"--carry {name}: give a file or folder in the working tree")
        self._carried = {
            path: [*trees.entries_under(path)] for path in map(_absolute, recipe.carry)
        }
        self._carried_state = list(map(trees.fingerprint, self._carried.values()))

    def has_changes(self) -> bool:
        return not all(entry.tracked for entry in self._entries) or self._repository.has_edits()

    def state(self, commit: str | None) -> object:
        """It differs once anything that goes into the checkout has changed."""
        if commit is None:
            head = self._repository.commit("HEAD").hash
            return head, "working", trees.fingerprint(self._entries), self._carried_state
        return (
            commit,
            [*map(trees.fingerprint, self._lacking(commit).values())],
            self._carried_state,
        )

    def carried_in(self, checkout: Path) -> list[Path]:
        return [checkout / path.relative_to(self._root) for path in self._carried]

    def check_out(self, commit: str | None, checkout: Path) -> list[Path]:
        """Returns the repositories that it made."""
        if commit is None:
            whole = [trees.Entry(self._root, tracked=True), *self._entries]
            repositories = trees.copy_entries(whole, self._root, checkout)
        else:
            repositories = trees.copy_commit(self._root, commit, checkout)
        for copy, entries in zip(self.carried_in(checkout), self._carried.values(), strict=True):
            _require_inside(copy, checkout)
            if copy.is_dir() and not copy.is_symlink():
                shutil.rmtree(copy)
            copy.unlink(missing_ok=True)
            repositories += trees.copy_entries(entries, self._root, checkout)
        return [path for path in dict.fromkeys(repositories) if (path / ".git").exists()]

    def lend(self, commit: str | None, checkout: Path) -> list[str]:
        """Copy in what the command names and neither commit nor build gave: a new benchmark."""
        lent = []
        for path, entries in self._lacking(commit).items() if commit else ():
            if not os.path.lexists(checkout / path):
                _require_inside(checkout / path, checkout)
                trees.copy_entries(entries, self._root, checkout)
                lent.append(str(path))
        return lent

    def _lacking(self, commit: str) -> dict[Path, list[trees.Entry]]:
        found = {}
        for path in self._named:
            relative = path.relative_to(self._root)
            if not git_succeeds(self._root, "cat-file", "-e", f"{commit}:{relative}"):
                found[relative] = [one for one in self._entries if one.path.is_relative_to(path)]
        return {path: entries for path, entries in found.items() if entries}

    def _has(self, path: Path) -> bool:
        return self._root in path.parents and os.path.lexists(path)


def _require_inside(copy: Path, checkout: Path) -> None:
    """Through a symbolic link, writing the copy would replace the user's own files."""
    if not copy.parent.resolve().is_relative_to(checkout):
        path = copy.relative_to(checkout)
        raise SettingsError(f"cannot copy {path} into a checkout, since a link leads out of it")


def _absolute(name: str | Path) -> Path:
    return Path(os.path.normpath(Path.cwd() / name))
