"""What every harness can be asked. Nothing in this package runs a program."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from benchcompare.core.model import Case

MAX_LINE_BYTES = 100_000  # Linux refuses one argument or variable over 128 KiB.


class Order(NamedTuple):
    """One run of the user's command."""

    command: list[str]
    scratch: Path  # An empty folder for this run's files.
    cases: Sequence[Case] | None = None  # None is all that match `filter`. More may be run.
    filter: re.Pattern[str] | None = None
    stem: str = "results"  # Of the result files' names.

    def results(self, launch: int = 0) -> Path:
        return self.scratch / f"{self.stem}{f'-{launch + 1}' if launch else ''}.json"


class Launch(NamedTuple):
    """One process. An order takes several where the harness cannot select its cases at once."""

    arguments: list[str]
    results: tuple[Path, ...]  # It writes one of these; if there are none, to standard output.
    variables: Mapping[str, str] = {}


class Harness:
    program = ""  # A typical command, for advice to someone who gave only result files.
    marks: tuple[bytes, ...] = ()  # Where it is a library, what linking leaves in a program.
    banner = ""  # A pattern in what it prints, which shows it behind a script.
    failure_status: int | None = None  # The exit status that only says that some cases failed.

    def recognises(self, command: Sequence[str]) -> bool:
        return False

    def launches(self, order: Order) -> list[Launch]:
        raise NotImplementedError

    def listing(self, command: list[str]) -> list[str] | None:
        """A quick command that prints the cases, for a harness that cannot take our filter."""
        return None

    def names_in(self, listing: str) -> list[str]:
        return listing.splitlines()

    def failures(self, order: Order) -> dict[str, str]:
        """Why cases failed, by name, where the result file does not say."""
        return {}

    def rerun_command(self, cases: Sequence[Case]) -> str | None:
        if not self.program:
            return None
        return self._advice(self.program.split(), cases)

    def _advice(self, command: list[str], cases: Sequence[Case] | None) -> str:
        launches = self.launches(Order(command, Path(), cases, stem="rerun"))
        line = " && ".join(
            shlex.join(launch.arguments) + ("" if launch.results else " >> rerun.txt")
            for launch in launches
        )
        too_long = cases and len(line.encode()) > MAX_LINE_BYTES
        return self._advice(command, None) if too_long else line


def runs_program(command: Sequence[str], *names: str) -> bool:
    """The program may follow a launcher, such as `python -m` or `taskset -c 2`."""
    return any(Path(word).name in names for word in command)


def option_value(command: Sequence[str], *flags: str) -> str | None:
    """The last `--flag VALUE` or `--flag=VALUE`."""
    found = None
    for word, following in zip(command, [*command[1:], ""], strict=True):
        flag, equals, value = word.partition("=")
        if flag in flags:
            found = value if equals else following
    return found


def without_option(command: Sequence[str], *flags: str) -> list[str]:
    kept, words = [], iter(command)
    for word in words:
        if word in flags:
            next(words, None)
        elif word.partition("=")[0] not in flags:
            kept.append(word)
    return kept
