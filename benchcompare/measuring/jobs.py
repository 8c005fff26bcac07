"""The jobs that run commands: what each measures, and when its kept rounds still hold."""

from __future__ import annotations

import platform
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchcompare.core.errors import CommandError
from benchcompare.core.notes import Note
from benchcompare.core.settings import Settings
from benchcompare.measuring.bisection import Bisector
from benchcompare.measuring.checkouts import Checkouts
from benchcompare.measuring.commands import Command
from benchcompare.measuring.git import Repository
from benchcompare.measuring.process import Runner, shell
from benchcompare.measuring.recipe import Recipe
from benchcompare.measuring.rounds import Allowance, Session, scope_of
from benchcompare.measuring.workspace import Job, Workspace, open_workspace
from benchcompare.reports.bisection import Bisection
from benchcompare.reports.comparison import Result


class Place(NamedTuple):
    """Where a job writes."""

    folder: Path
    resume: bool | None  # None resumes an interrupted job, if its code is provably the same.
    reports: Sequence[Path] = ()

    @property
    def outputs(self) -> list[Path]:
        return [self.folder, *self.reports]


def measure_lines(
    lines: Mapping[str, str],
    results: Sequence[Path],
    timeout: float | None,
    session: Session,
    allowance: Allowance,
    place: Place,
) -> Result:
    """`lines` has each side's shell line, and `results` any fixed paths that they write."""
    runner, fixed = Runner(timeout=timeout), dict(zip(lines, [*results] * 2, strict=False))
    commands = {
        side: Command(shell(line), runner, results=fixed.get(side)) for side, line in lines.items()
    }
    # A shell line may run anything, so nothing can prove that its code is still the same.
    job = Job("measure", (dict(lines), fixed, scope_of(session.settings)), bool(place.resume))
    with _workspace(place, job, "If neither side has changed, add --resume to go on.") as kept:
        return session.run(lambda request: commands[request.version](request), allowance, kept)


def measure_against(
    ref: str, recipe: Recipe, session: Session, allowance: Allowance, place: Place
) -> Result:
    repository = Repository()
    base, head = repository.merge_base(ref), repository.commit("HEAD")
    checkouts = Checkouts(repository, recipe, {"base": base.hash, "head": None}, place.outputs)
    job = Job(
        "measure", _identity(checkouts, ["base", "head"], recipe, session.settings), place.resume
    )
    with _workspace(place, job) as kept:
        for side in ("head", "base"):  # A build that fails must not cost a round.
            checkouts.prepare(side)
        result = session.run(checkouts, allowance, kept)
    assert result.base
    changed = checkouts.working_tree.has_changes()
    where = ref if base == repository.commit(ref) else f"merge base with {ref}"
    result.base.title = str(base) if base.hash.startswith(ref) else f"{where} at {base}"
    result.head.title = f"working tree at {head.hash[:7]}" + ", with uncommitted changes" * changed
    if base == head and not changed:
        message = f"The working tree has no change since {ref}, so both sides are the same code."
        result.notes.insert(0, Note("same_code", message, prominent=True))
    return result


def bisect_range(
    good: str, bad: str, recipe: Recipe, settings: Settings, allowance: Allowance, place: Place
) -> Bisection:
    repository = Repository()
    commits = repository.first_parents(good, bad)
    subjects = {commit.hash: commit.subject for commit in commits}
    notes = []
    if commits[0] != repository.commit(good):
        message = f"{good} came in by a merge, so the search starts where it branched off."
        notes.append(Note("good_was_merged", message, prominent=True))
    checkouts = Checkouts(repository, recipe, {one: one for one in subjects}, place.outputs)
    ends = [commits[0].hash, commits[-1].hash]
    with _workspace(
        place, Job("bisect", _identity(checkouts, ends, recipe, settings), place.resume)
    ) as kept:
        return Bisector(settings, subjects, checkouts, kept, checkouts.built).run(allowance, notes)


def _identity(
    checkouts: Checkouts, versions: list[str], recipe: Recipe, settings: Settings
) -> object:
    command = recipe.words, recipe.harness, recipe.results
    return [*map(checkouts.slot, versions)], command, scope_of(settings), platform.node()


@contextmanager
def _workspace(
    place: Place, job: Job, how_to_resume: str = "Run the same command to resume."
) -> Iterator[Workspace]:
    with open_workspace(place.folder, job) as workspace:
        try:
            yield workspace
        except CommandError as error:
            if not workspace.has_rounds:
                raise
            kept = f"Finished rounds are in {place.folder}. {how_to_resume}"
            raise CommandError(f"{error}\n{kept}") from None
