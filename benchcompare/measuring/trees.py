"""Copy a commit or the working tree into a folder, and put that folder back after each run.

A copy is a repository of its own that borrows the user's objects, so builds and patches can use
git in it. Unlike a `git worktree`, it leaves no trace in the user's repository.
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchcompare.core.errors import BenchcompareError
from benchcompare.measuring.git import git, git_paths, git_succeeds

_SUBMODULE = "160000"  # Its mode in a tree.
_COMPILED = (b"\x7fELF", b"!<ar", b"\xcf\xfa\xed\xfe")  # Linux, an archive, macOS.
_ENVIRONMENTS = ("pyvenv.cfg", "conda-meta")


class Entry(NamedTuple):
    """A file of the working tree, or a repository in it."""

    path: Path
    tracked: bool


def is_environment(folder: Path) -> bool:
    """A Python or conda environment, which holds tools and not the code that is measured."""
    return any(os.path.exists(folder / mark) for mark in _ENVIRONMENTS)  # noqa: PTH110 (It never raises.)


def copy_commit(source: Path, commit: str, target: Path) -> list[Path]:
    """With its submodules. `source` is a working tree. Returns the repositories that it made."""
    _start_repository(source, commit, target, "-u")
    repositories = [target]
    for entry in git_paths(source, "ls-tree", "-r", "--full-tree", commit, GIT_WORK_TREE="."):
        description, _, path = entry.partition("\t")
        mode, _, pinned = description.split()
        if mode == _SUBMODULE and (module := _submodule(source, path)):
            if not git_succeeds(module, "--work-tree=.", "cat-file", "-e", f"{pinned}^{{commit}}"):
                raise BenchcompareError(
                    f"the submodule {path} lacks commit {pinned[:7]}, which {commit[:7]} needs; "
                    f"run git -C {source / path} fetch origin {pinned}"
                )
            repositories += copy_commit(module, pinned, target / path)
    return repositories


def working_entries(root: Path) -> Iterator[Entry]:
    """What git does not ignore, less the untracked products of the user's own builds."""
    tracked = git_paths(root, "ls-files", "--cached")
    untracked = [
        Path(name) for name in git_paths(root, "ls-files", "--others", "--exclude-standard")
    ]
    foreign = {path.parent for path in untracked if path.name in ("CMakeCache.txt", "pyvenv.cfg")}
    foreign -= {Path()}
    entries = [
        *(Entry(root / name, tracked=True) for name in dict.fromkeys(tracked)),
        *(
            Entry(root / path, tracked=False)
            for path in untracked
            if foreign.isdisjoint(path.parents) and not _is_product(root / path)
        ),
    ]
    for entry in entries:
        if _is_repository(entry.path):
            yield entry
            yield from working_entries(entry.path)
        elif entry.path.is_symlink() or entry.path.is_file():
            yield entry


def entries_under(path: Path) -> Iterator[Entry]:
    """Everything, even if git ignores it."""
    if path.is_symlink() or not path.is_dir() or _is_repository(path):
        yield Entry(path, tracked=False)
    for child in sorted(path.iterdir()) if path.is_dir() and not path.is_symlink() else ():
        if child.name not in (".git", "__pycache__"):
            yield from entries_under(child)


def fingerprint(entries: Iterable[Entry]) -> list[tuple[str, int, int, int]]:
    """It changes whenever a file is written."""
    files = (
        (entry.path, entry.path.lstat()) for entry in entries if not _is_repository(entry.path)
    )
    return [(str(path), s.st_size, s.st_mtime_ns, s.st_ctime_ns) for path, s in files]


def copy_entries(entries: Iterable[Entry], root: Path, target: Path) -> list[Path]:
    """Returns the repositories that it made."""
    repositories = []
    for path, tracked in entries:
        copy = target / path.relative_to(root)
        if _is_repository(path):
            if git_succeeds(path, "rev-parse", "--verify", "HEAD"):
                _start_repository(path, git(path, "rev-parse", "HEAD"), copy)
                repositories.append(copy)
            continue
        copy.parent.mkdir(parents=True, exist_ok=True)
        # An untracked file may be generated. It keeps its age, so that a build makes it again.
        (shutil.copy if tracked else shutil.copy2)(path, copy, follow_symlinks=False)
    return repositories


def remember(repositories: list[Path], carried: list[Path]) -> None:
    """Record the files as they are now, for `restore`, with `carried` even if git ignores them."""
    for repository in repositories:
        git(repository, "add", "--all")
    for path in filter(Path.exists, carried):
        owner = next(parent for parent in path.parents if parent in repositories)
        git(owner, "--literal-pathspecs", "add", "--force", "--", path)


def restore(repository: Path) -> None:
    """Undo what a run changed or added. Files that git ignores, such as caches, stay."""
    (repository / ".git" / "index.lock").unlink(missing_ok=True)  # A killed job may leave it.
    for name in git_paths(repository, "ls-files", "--others", "--exclude-standard"):
        if not name.endswith(("/", ".pyc")):
            (repository / name).unlink()
    if git(repository, "diff-files", "--name-only", "--ignore-submodules"):
        git(repository, "checkout-index", "--all", "--force", "--index")
        # Python trusts its bytecode if the source has the same size, and age to the second.
        git(repository, "clean", "-fdxq", "--", "*.pyc")


def _start_repository(source: Path, commit: str, target: Path, *read_options: str) -> None:
    def ask(*arguments: str | Path, **variables: str) -> str:
        return git(source, f"--work-tree={target}", *arguments, **variables)

    target.mkdir(parents=True, exist_ok=True)
    hashing = ask("rev-parse", "--show-object-format")
    git(
        target,
        "init",
        "--quiet",
        "--template=",
        f"--object-format={hashing}",
        GIT_DEFAULT_REF_FORMAT="files",
    )
    own, shared = target / ".git", source / ask("rev-parse", "--git-common-dir")
    (own / "objects/info/alternates").write_bytes(bytes(shared / "objects") + b"\n")
    (own / "HEAD").write_text(f"{commit}\n")
    # Builds often take their version from the tags.
    tags = ask("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
    (own / "packed-refs").write_bytes(os.fsencode(tags and f"{tags}\n"))
    if (shared / "shallow").exists():
        shutil.copy(shared / "shallow", own)
    # The user's repository writes the files, since it knows their filters and can fetch lazily.
    ask("read-tree", "--reset", *read_options, commit, GIT_INDEX_FILE=str(own / "index"))


def _submodule(source: Path, path: str) -> Path | None:
    """Where its objects are. One that the user never initialised stays empty on every side."""
    if _is_repository(source / path):
        return source / path
    shared = source / git(source, "--work-tree=.", "rev-parse", "--git-common-dir")
    return shared / "modules" / path if (shared / "modules" / path).is_dir() else None


def _is_repository(path: Path) -> bool:
    return not path.is_symlink() and os.path.lexists(path / ".git")


def _is_product(path: Path) -> bool:
    if path.suffix == ".pyc" or path.is_symlink() or not path.is_file():
        return path.suffix == ".pyc"
    with path.open("rb") as stream:
        return stream.read(4) in _COMPILED
