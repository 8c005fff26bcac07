"""Follow the text of `go test -bench`: its results, and the failures and logging among them."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import compress, count
from operator import not_
from typing import IO, NamedTuple

import numpy as np

from benchcompare.core.model import Floats, Ints
from benchcompare.formats.document import Document

_CHUNK_CHARACTERS = 1 << 16
_REASON_LENGTH = 2000
_WHOLE_PACKAGE = "(the package)"
_SETTING = re.compile(r"(pkg|cpu|goarch|commit): +(.*)")
_START = re.compile(r"Benchmark([^\sa-z]\S*|)(?:(?: *\t| +(?=\d+[ \t]))(.*))?")
_FIGURES = re.compile(r"\d+[ \t]+((?:[\d.e+-]+ \S+[ \t]*)+)")
_OUTCOME = re.compile(r"--- (FAIL|SKIP): (?:Benchmark)?(\S+)")
_CRASH = re.compile(r"panic: |fatal error: |signal: |SIG[A-Z]+: |\*\*\* Test killed")
_FRAME = re.compile(r"\S+\.Benchmark(\w+)[.(]")
_END = re.compile(r"(ok|FAIL) *\t(\S+)(.*)")


class Setting(NamedTuple):
    """What the lines `key: value` last said, apart from the package."""

    cpu: str = ""
    goarch: str = ""
    commit: str = ""


@dataclass
class Package:
    """Names are without `Benchmark`, and as Go prints them."""

    numbers: dict[str, int] = field(default_factory=lambda: defaultdict(count().__next__))
    rows: list[Ints] = field(default_factory=list)  # The number of each value's name.
    values: list[Floats] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)


class Log:
    def __init__(self, document: Document, metric: str) -> None:
        self.packages: dict[tuple[Setting, str], Package] = defaultdict(Package)
        self.without_metric: dict[str, None] = {}  # The benchmarks that report only other units.
        self._document, self._metric = document, metric
        # Each line is a whole result, with its name and value, or else is anything.
        self._line = re.compile(
            rf"(?:Benchmark(\S*+)[ \t]++\d++[ \t]++(?:\S++ \S++[ \t]++)*?"
            rf"(\S++) {re.escape(metric)}(?!\S).*+|(.*+))\n"
        )
        self._setting, self._package = Setting(), ""
        self._running = ""  # The benchmark that was last named without a result.
        self._awaited = False  # Its result is to follow what it logs.
        self._crash = ""
        # Go names a package only once a benchmark has worked, so these wait for its end.
        self._failures: dict[str, str] = {}
        self._skipped: dict[str, str] = {}
        self._explained: tuple[dict[str, str], str] | None = None  # What indented lines are about.

    def read(self, stream: IO[str]) -> None:
        line = 1
        while text := stream.read(_CHUNK_CHARACTERS) + stream.readline():
            groups = self._line.split(text if text.endswith("\n") else text + "\n")
            names, values, others = groups[1::4], groups[2::4], groups[3::4]
            start = 0
            for end in (*compress(count(), map(not_, values)), len(values)):
                if start < end:
                    self._give_up_waiting()
                    self._add(names[start:end], values[start:end], line + start)
                if end < len(values):
                    self._follow(others[end], line + end)
                start = end + 1
            line += len(values)
        self._end_package()

    def _add(self, names: list[str], values: list[str], line: int) -> None:
        package = self.packages[self._setting, self._package]
        remaining = iter(values)
        try:
            package.values.append(np.fromiter(map(float, remaining), float, len(values)))
        except ValueError:
            row = len(values) - len(list(remaining)) - 1
            cause = f"{values[row]!r:.60} is not a number"
            raise self._document.error(cause, f"line {line + row}") from None
        package.rows.append(np.fromiter(map(package.numbers.__getitem__, names), np.intp))
        self._running, self._awaited, self._explained = "", False, None

    def _follow(self, text: str, line: int) -> None:
        """Any line but a whole result."""
        if start := _START.fullmatch(text):
            self._give_up_waiting()
            self._running, self._awaited, self._explained = start[1], start[2] is not None, None
            text = start[2] or ""
        if outcome := _OUTCOME.search(text):
            self._outcome(outcome[1], outcome[2])
        elif self._awaited and (figures := _figures(text)):
            self._late_result(figures, line)
        elif end := _END.fullmatch(text):
            self._last_line(end[1] == "FAIL", end[2], end[3].strip())
        elif _CRASH.match(text):
            self._crash = self._crash or text
        elif self._awaited:
            return  # The benchmark logged this.
        elif setting := _SETTING.fullmatch(text):
            self._set(setting[1], setting[2].strip())
        elif text == "PASS":
            self._crash = ""
        elif text == "FAIL":
            if not (self._failures or any(one.failures for one in self.packages.values())):
                self._crash = self._crash or "go test failed"
        elif self._crash and not self._running and (frame := _FRAME.match(text)):
            self._running = frame[1]
        elif self._explained and text.startswith("    "):
            reasons, name = self._explained
            reasons[name] = f"{reasons[name]}\n{text.strip()}"[:_REASON_LENGTH]

    def _late_result(self, figures: list[str], line: int) -> None:
        if self._metric in figures[1::2]:
            self._add([self._running], [figures[figures.index(self._metric) - 1]], line)
        else:
            self.without_metric[self._running] = None
            self._running, self._awaited = "", False

    def _outcome(self, outcome: str, name: str) -> None:
        reasons = self._failures if outcome == "FAIL" else self._skipped
        self._running, self._awaited, self._explained = "", False, None
        # A parent fails because its child did.
        if not next(reversed(reasons), "").startswith(f"{name}/"):
            reasons[name] = "the benchmark failed" if outcome == "FAIL" else "b.Skip was called"
            self._explained = reasons, name

    def _set(self, key: str, value: str) -> None:
        if key != "pkg":
            self._setting = self._setting._replace(**{key: value})
            return
        if self._package:
            self._end_package()
        self._package = value

    def _last_line(self, failed: bool, package: str, rest: str) -> None:
        """A package that does not build, or whose tests fail, prints nothing else."""
        if not failed:
            self._crash = ""
        elif not self._failures:
            self._crash = self._crash or f"go test failed: {rest}"
        self._package = self._package or package
        self._end_package()

    def _give_up_waiting(self) -> None:
        if self._awaited:
            self._failures[self._running] = self._crash or "the benchmark gave no result"
            self._awaited, self._crash = False, ""

    def _end_package(self) -> None:
        self._give_up_waiting()
        if self._crash:
            self._failures[self._running or _WHOLE_PACKAGE] = self._crash
        if self._failures or self._skipped:
            package = self.packages[self._setting, self._package]
            package.failures |= self._failures
            package.skipped |= self._skipped
        self._package = self._running = self._crash = ""
        self._failures, self._skipped, self._explained = {}, {}, None


def _figures(text: str) -> list[str]:
    """The values and units that end a line. Logging without a newline may come before them."""
    tail = text[-1000:]
    starts = (0, *(tab.start() for tab in re.finditer(r"(?<!\d)\d+\t", tail)))
    matches = (_FIGURES.fullmatch(tail[start:].lstrip()) for start in starts)
    return next((match[1].split() for match in matches if match), [])
