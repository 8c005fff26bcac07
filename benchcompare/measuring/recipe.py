"""What the user wants done in each checkout, and which harness that command is."""

from __future__ import annotations

import mmap
import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchcompare.core.errors import BenchcompareError
from benchcompare.harnesses import NAMES, harness_named
from benchcompare.harnesses.harness import Order
from benchcompare.measuring.commands import Command
from benchcompare.measuring.isolation import Isolation
from benchcompare.measuring.process import Runner, shell

_SHELL_SYNTAX = re.compile(r"[|&;<>()$`*?~\n]|^\s*\w+=")


@dataclass(frozen=True)
class Recipe:
    words: list[str]
    build: str | None = None  # A shell line.
    harness: str | None = None  # None is whichever recognises the command.
    carry: Sequence[str] = ()
    results: Path | None = None
    timeout: float | None = None

    def command_in(self, isolation: Isolation, runner: Runner) -> Command:
        """A compiled harness can be recognised only once it is built."""
        programs = [path for path in isolation.files_in(self.words) if os.access(path, os.X_OK)]
        name = self.harness or self._recognised(programs)
        harness, words = harness_named(name), isolation.words(self.words)
        results = self.results and Path(isolation.text(str(self.results)))
        shared = [path for path in programs if _contains(path, harness.marks)]
        if name in ("perfxpert", "kernelbench"):
            launch = harness.launches(Order(words, Path()))[0]
            shared = [(runner.folder / launch.results[0]).resolve().parent]
        if shared and not any(map(isolation.owns, shared)):
            raise BenchcompareError(
                f"{shared[0]} is outside the repository, so every checkout would measure the "
                "same thing. Name one inside it, which --build makes or --carry copies"
            )
        may_be_timed = name == "plain" and not results and not self._names_output()
        return Command(
            words=words,
            runner=runner,
            harness=name,
            results=results,
            timed_as=shlex.join(self.words) if may_be_timed else None,
        )

    def _names_output(self) -> bool:
        return any("BENCHCOMPARE_OUT" in word for word in self.words)

    def _recognised(self, programs: list[Path]) -> str:
        for name in () if self.results or self._names_output() else NAMES:
            harness = harness_named(name)
            if harness.recognises(self.words) or any(_contains(p, harness.marks) for p in programs):
                return name
        return "plain"


def words_of(command: Sequence[str]) -> list[str]:
    """A command may also be given as one quoted shell line."""
    line = command[0]
    if len(command) > 1 or os.path.lexists(line):
        return ["env", *command] if re.match(r"\w+=", line) else list(command)
    if _SHELL_SYNTAX.search(re.sub(r"'[^']*'", "", line)):
        return shell(line)
    try:
        return shlex.split(line) or [line]
    except ValueError as error:
        raise BenchcompareError(f"cannot read the command {line}: {error}") from None


def _contains(program: Path, marks: Sequence[bytes]) -> bool:
    """Only a compiled program counts, since a script may mention a flag and not pass it on."""
    if not marks or not program.stat().st_size or not os.access(program, os.R_OK):
        return False
    with (
        program.open("rb") as stream,
        mmap.mmap(stream.fileno(), 0, prot=mmap.PROT_READ) as content,
    ):
        return b"\0" in content[:64] and any(content.find(mark) >= 0 for mark in marks)
