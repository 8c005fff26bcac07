"""Each side must run its own code, so point the user's commands at a checkout, or refuse them."""

from __future__ import annotations

import os
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchcompare.core.errors import BenchcompareError
from benchcompare.measuring.cache import cache_folder
from benchcompare.measuring.git import Repository, outside_git
from benchcompare.measuring.trees import is_environment

_LARGEST_SCRIPT = 1 << 20  # In bytes.


@dataclass(frozen=True)
class Isolation:
    repository: Repository
    checkout: Path

    @property
    def folder(self) -> Path:
        """The one that matches the user's current folder."""
        return self.checkout / self.repository.subfolder

    def owns(self, path: Path) -> bool:
        """The folder around a checkout is its own too, so a build may use `../build`."""
        return path.is_relative_to(self.checkout.parent)

    def text(self, text: str) -> str:
        """With each absolute path into the working tree moved to the checkout."""

        def moved(match: re.Match[str]) -> str:
            inside = match["inside"]
            is_tool = self._is_tool(Path(f"{self.repository.root}{inside}"))
            return match[0] if is_tool else f"{self.checkout}{inside}"

        return self._mentions().sub(moved, text)

    def words(self, command: Sequence[str]) -> list[str]:
        """A relative path to a tool, or out of the working tree, still leads there."""

        def moved(word: str) -> str:
            path = Path(os.path.normpath(Path.cwd() / word))
            if "/" in word and os.path.lexists(path) and not os.path.lexists(self.folder / word):
                outside = not path.is_relative_to(self.repository.root)
                word = str(path) if outside or self._is_tool(path) else word
            return self.text(word)

        return list(map(moved, command))

    def environment(self, hooks: Path) -> dict[str, str]:
        """`hooks` is a folder for the file that corrects Python's imports."""
        hooks.mkdir(exist_ok=True)
        shutil.copy(Path(__file__).with_name("own_imports.py"), hooks / "sitecustomize.py")
        variables = {k: v if k == "HOME" else self.text(v) for k, v in outside_git().items()}
        search_path = filter(None, (str(hooks), variables.get("PYTHONPATH")))
        return {
            "CCACHE_BASEDIR": str(self.checkout),  # It lets checkouts share compiled objects.
            **variables,
            "PWD": str(self.folder),
            "PYTHONPATH": os.pathsep.join(search_path),
            "BENCHCOMPARE_FOLDERS": f"{self.checkout}\n{self.repository.root}\n{cache_folder()}",
        }

    def files_in(self, command: Sequence[str]) -> Iterator[Path]:
        """The files that the command names, once it is moved."""
        words = self.words(command)
        found = shutil.which(words[0], path=self.text(os.environ.get("PATH", "")))
        for name in [*([found] if found and "/" not in words[0] else []), *paths_in(words)]:
            if os.path.isfile(self.folder / name):  # noqa: PTH113 (It never raises.)
                yield (self.folder / name).resolve()

    def check(self, command: Sequence[str], building: tuple[int, int]) -> None:
        """Refuse a command that would run the same code from every checkout.

        `building` is when the build started and ended, by the file system's clock.
        """
        for path in self.files_in(command):
            if self.owns(path):
                self._check_script(path)
            elif building[0] <= path.stat().st_ctime_ns <= building[1]:
                raise BenchcompareError(
                    f"--build wrote {path}, which every checkout shares, so they would all "
                    "measure the last build. Build into a relative folder, such as build/"
                )

    def _check_script(self, path: Path) -> None:
        content = path.read_bytes() if path.stat().st_size < _LARGEST_SCRIPT else b""
        for match in self._mentions().finditer("" if b"\0" in content else os.fsdecode(content)):
            named, own = Path(match[0]), Path(self.text(match[0]))
            if own != named and (own.exists() or (named.is_file() and os.access(named, os.X_OK))):
                raise BenchcompareError(
                    f"{os.path.relpath(path, self.checkout)} names {named}, so every checkout "
                    "would run the working tree's code. Use a relative path there"
                )

    def _mentions(self) -> re.Pattern[str]:
        """The shell may know the working tree by another name, through a symbolic link."""
        roots = {self.repository.root}
        logical = Path(os.environ.get("PWD", "."))
        if logical.is_absolute() and logical.resolve() == Path.cwd():
            alias = [logical, *logical.parents][: len(self.repository.subfolder.parts) + 1][-1]
            roots |= {alias} if alias.resolve() == self.repository.root else set()
        names = "|".join(re.escape(str(root)) for root in roots)
        return re.compile(
            rf"(?:(?<![\w./-])|(?<=-[IL]))(?:{names})(?![\w.-])(?P<inside>(?:/[^\s:;,'\"()]*)?)"
        )

    def _is_tool(self, path: Path) -> bool:
        root = self.repository.root
        inside = [one for one in (path, *path.parents) if one.is_relative_to(root) and one != root]
        return path.is_relative_to(cache_folder()) or any(map(is_environment, inside))


def paths_in(command: Sequence[str]) -> list[str]:
    """The words that may be paths, with those of a shell line or after an `=` among them."""
    words = list(command)
    for word in command:
        try:
            words += shlex.split(word)
        except ValueError:  # It has a lone quote, so it is no shell line.
            continue
    paths = (word.partition("::")[0].rpartition("=")[2] for word in words)
    return list(dict.fromkeys(filter(None, paths)))
