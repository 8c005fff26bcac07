"""Measure versions of the code, each built once in a checkout of its own."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import msgspec

from benchcompare.core import progress
from benchcompare.core.errors import CommandError
from benchcompare.core.files import write_atomically
from benchcompare.core.notes import Note
from benchcompare.core.phrases import listed
from benchcompare.measuring import cache, trees
from benchcompare.measuring.building import build, build_inputs
from benchcompare.measuring.git import Repository
from benchcompare.measuring.isolation import Isolation
from benchcompare.measuring.process import Interrupted, Runner
from benchcompare.measuring.recipe import Recipe
from benchcompare.measuring.recorder import Output, Request
from benchcompare.measuring.working_tree import WorkingTree

_REMEDY = (
    "A checkout has only its own source files. --build must make the rest from nothing, and "
    "--carry PATH copies in a file or folder from the working tree."
)


class _Built(msgspec.Struct):
    """Written last, so that a checkout that has it is whole."""

    repositories: list[str]
    borrowed: list[str]  # The command names these, and the commit does not have them.
    building: tuple[int, int]  # When the build started and ended.


class Checkouts:
    """A bench. `commits` has the commit of each version, or None for the working tree."""

    def __init__(
        self,
        repository: Repository,
        recipe: Recipe,
        commits: Mapping[str, str | None],
        outputs: Sequence[Path],
    ) -> None:
        self.working_tree = WorkingTree(repository, recipe, outputs)
        self._repository, self._recipe, self._commits = repository, recipe, commits
        self._runner = Runner(timeout=recipe.timeout)
        self._setup = repository.root, repository.subfolder, build_inputs(recipe.build)
        self._slots: dict[str, Path] = {}

    def slot(self, version: str) -> Path:
        """Its name changes with anything that goes into the checkout."""
        if version not in self._slots:
            content = self.working_tree.state(self._commits[version])
            self._slots[version] = cache.slot_for((self._setup, content))
        return self._slots[version]

    def built(self) -> list[str]:
        """The versions that are ready to be measured. It is quick for any number of them."""
        known = {path.stem for path in cache.cache_folder().glob("*/*.json")}
        return [one for one in self._commits if one in known and self._marker(one).exists()]

    def prepare(self, version: str) -> None:
        with self._opened(version, version):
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

    def _marker(self, version: str) -> Path:
        return self.slot(version) / f"{self._commits[version] or 'working-tree'}.json"

    @contextmanager
    def _opened(self, version: str, title: str) -> Iterator[tuple[Isolation, Runner, _Built]]:
        slot, marker = self.slot(version), self._marker(version)
        isolation = Isolation(self._repository, slot / (self._repository.root.name or "tree"))
        with cache.holding(slot):
            if not marker.exists():
                cache.empty(slot)
            environment = isolation.environment(slot / ".python")
            runner = replace(self._runner, folder=isolation.folder, environment=environment)
            try:
                if not marker.exists():
                    built = self._make(self._commits[version], isolation, runner, title)
                    write_atomically(marker, msgspec.json.encode(built))
                built = msgspec.json.decode(marker.read_bytes(), type=_Built)
                isolation.check(self._recipe.words, built.building)
                yield isolation, runner, built
            except Interrupted:
                raise
            except CommandError as error:
                raise CommandError(f"{error}\n{_REMEDY}") from None

    def _make(self, commit: str | None, isolation: Isolation, runner: Runner, title: str) -> _Built:
        progress.report(f"{title}: checking out")
        checkout = isolation.checkout
        repositories = self.working_tree.check_out(commit, checkout)
        isolation.folder.mkdir(parents=True, exist_ok=True)
        building = build(self._recipe.build, isolation, runner, title)
        borrowed = self.working_tree.lend(commit, checkout)
        trees.remember(repositories, self.working_tree.carried_in(checkout))
        return _Built(list(map(str, repositories)), borrowed, building)
