"""Measure versions of the code, each built once in a checkout of its own."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import msgspec

from benchcompare.core import progress
from benchcompare.core.errors import CommandError, SettingsError
from benchcompare.core.files import write_atomically
from benchcompare.core.notes import Note
from benchcompare.core.phrases import listed
from benchcompare.measuring import cache, cmake, trees
from benchcompare.measuring.git import Repository, git_succeeds
from benchcompare.measuring.isolation import Isolation, paths_in
from benchcompare.measuring.process import Interrupted, Runner, shell
from benchcompare.measuring.recipe import Recipe
from benchcompare.measuring.recorder import Output, Request

# Variables that change what a build makes, besides those that its own line names.
_TOOLCHAIN = re.compile(r"CC|CXX|.*(FLAGS|PATH)|(CMAKE|CUDA|HIP|ROCM|TORCH)_(?!VISIBLE).*|GO.*")
_REMEDY = (
    "\nA checkout has only its own source files. --build must make the rest from nothing, and "
    "--carry PATH copies in a file or folder from the working tree."
)


class _Built(msgspec.Struct):
    """Written last, so that a checkout that has it is whole."""

    repositories: list[str]
    borrowed: list[str]  # The command names these, and the commit does not have them.
    building: tuple[int, int]


class Checkouts:
    """A bench. `commits` has the commit of each version, or None for the working tree."""

    def __init__(
        self,
        repository: Repository,
        recipe: Recipe,
        commits: Mapping[str, str | None],
        reports: Sequence[Path] = (),
    ) -> None:
        """`reports` are this job's own output, which is no part of the code."""
        self._repository, self._recipe, self._commits = repository, recipe, commits
        self._runner = Runner(timeout=recipe.timeout)
        root, outputs = repository.root, {path.absolute() for path in reports}
        self._working = [
            e for e in trees.working_entries(root) if e.tracked or e.path not in outputs
        ]
        self._carried = {path: list(trees.entries_under(path)) for path in self._to_carry()}
        build = recipe.build or ""
        variables = sorted(
            (name, value)
            for name, value in os.environ.items()
            if build
            and (_TOOLCHAIN.fullmatch(name) or re.search(rf"\${{?{re.escape(name)}\b", build))
        )
        carried = [trees.fingerprint(entries) for entries in self._carried.values()]
        self._setup = (
            root,
            repository.subfolder,
            build,
            cmake.configuration(build),
            variables,
            carried,
        )
        self._slots: dict[str, Path] = {}

    def slot(self, version: str) -> Path:
        """Its name changes with anything that goes into the checkout."""
        if version not in self._slots:
            commit = self._commits[version]
            loose = (
                [e for es in self._lacking(commit).values() for e in es]
                if commit
                else self._working
            )
            content = commit or self._repository.commit("HEAD").hash, not commit
            self._slots[version] = cache.slot_for((self._setup, content, trees.fingerprint(loose)))
        return self._slots[version]

    def is_built(self, version: str) -> bool:
        return (self.slot(version) / "built.json").exists()

    def built(self) -> list[str]:
        """The versions that can be measured without a build. It is quick for any number."""
        known = {path.read_text() for path in cache.cache_folder().glob("*/commit")}
        return [v for v, commit in self._commits.items() if commit in known and self.is_built(v)]

    def has_changes(self) -> bool:
        """Does the working tree differ from its commit?"""
        return not all(entry.tracked for entry in self._working) or self._repository.has_edits()

    def prepare(self, version: str, title: str) -> None:
        with self._opened(version, title):
            pass

    def __call__(self, request: Request) -> Output:
        with self._opened(request.version, request.title) as (isolation, runner, built):
            for repository in built.repositories:
                trees.restore(Path(repository))
            output = self._recipe.command_in(isolation, runner)(request)
        if not built.borrowed:
            return output
        message = (
            f"Older commits do not have {listed(built.borrowed)}, so they ran the working tree's. "
            "A slowdown inside it cannot be seen."
        )
        return output._replace(notes=[*output.notes, Note("borrowed", message, prominent=True)])

    @contextmanager
    def _opened(self, version: str, title: str) -> Iterator[tuple[Isolation, Runner, _Built]]:
        slot = self.slot(version)
        isolation = Isolation(self._repository, slot / (self._repository.root.name or "tree"))
        with cache.holding(slot):
            if not self.is_built(version):
                cache.empty(slot)
            environment = isolation.environment(slot / ".python")
            runner = replace(self._runner, folder=isolation.folder, environment=environment)
            try:
                if not self.is_built(version):
                    progress.report(f"{title}: checking out", lasting=True)
                    built = self._make(self._commits[version], isolation, runner, title)
                    write_atomically(slot / "commit", (self._commits[version] or "").encode())
                    write_atomically(slot / "built.json", msgspec.json.encode(built))
                built = msgspec.json.decode((slot / "built.json").read_bytes(), type=_Built)
                isolation.check(self._recipe.words, built.building)
                yield isolation, runner, built
            except Interrupted:
                raise
            except CommandError as error:
                raise CommandError(f"{error}{_REMEDY}") from None

    def _make(self, commit: str | None, isolation: Isolation, runner: Runner, title: str) -> _Built:
        root, checkout = self._repository.root, isolation.checkout
        if commit:
            repositories = trees.copy_commit(root, commit, checkout)
        else:
            whole = [trees.Entry(root, tracked=True), *self._working]
            repositories = trees.copy_entries(whole, root, checkout)
        carried = [checkout / path.relative_to(root) for path in self._carried]
        for copy, entries in zip(carried, self._carried.values(), strict=True):
            if copy.is_dir() and not copy.is_symlink():
                shutil.rmtree(copy)
            copy.unlink(missing_ok=True)
            repositories += trees.copy_entries(entries, root, checkout)
        isolation.folder.mkdir(parents=True, exist_ok=True)
        building = self._build(isolation, replace(runner, timeout=None), title)

        borrowed = []
        for path, entries in self._lacking(commit).items() if commit else ():
            if not os.path.lexists(checkout / path):
                repositories += trees.copy_entries(entries, root, checkout)
                borrowed.append(str(path))
        repositories = [path for path in dict.fromkeys(repositories) if (path / ".git").exists()]
        for repository in repositories:
            own = [p for p in carried if p.exists() and _owner(p, repositories) == repository]
            trees.remember(repository, own)
        return _Built(list(map(str, repositories)), borrowed, building)

    def _build(self, isolation: Isolation, runner: Runner, title: str) -> tuple[int, int]:
        """Returns when it started and ended, by the file system's clock."""
        if not (build := self._recipe.build):
            return 0, 0
        progress.report(f"{title}: building", lasting=True)
        log = isolation.checkout.parent / "build.log"
        log.touch()
        start = log.stat().st_ctime_ns
        for step in (cmake.configuration(build, isolation.text), shell(isolation.text(build))):
            if step and (finished := runner.run(step, log, f"{title}: building")).status:
                raise finished.error()
        log.touch()
        return start, log.stat().st_ctime_ns

    def _to_carry(self) -> Iterator[Path]:
        for name in self._recipe.carry:
            path = Path(os.path.normpath(Path.cwd() / name))
            if not path.exists() or self._repository.root not in path.parents:
                raise SettingsError(f"--carry {name}: give a file or folder in the working tree")
            yield path

    def _lacking(self, commit: str) -> dict[Path, list[trees.Entry]]:
        """The paths that the command names and the commit lacks, such as a new benchmark."""
        root, found = self._repository.root, {}
        for name in paths_in(self._recipe.words):
            path = Path(os.path.normpath(Path.cwd() / name))
            if root in path.parents and os.path.lexists(path):
                relative = path.relative_to(root)
                if not git_succeeds(root, "cat-file", "-e", f"{commit}:{relative}"):
                    found[relative] = [e for e in self._working if e.path.is_relative_to(path)]
        return {path: entries for path, entries in found.items() if entries}


def _owner(path: Path, repositories: list[Path]) -> Path:
    return next(parent for parent in path.parents if parent in repositories)
