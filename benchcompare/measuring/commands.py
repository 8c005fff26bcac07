"""Run a command through its harness, and collect what it wrote."""

from __future__ import annotations

import re
import shutil
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec

from benchcompare.core.model import Case
from benchcompare.core.notes import Note
from benchcompare.harnesses import NAMES, harness_named
from benchcompare.harnesses.harness import Launch, Order
from benchcompare.measuring.process import Finished, Runner
from benchcompare.measuring.recorder import Output, Request

_CLOCK_TICK_NS = 20_000_000  # Two writes this close together may get the same timestamp.
_TIMED = Note(
    "timed_whole",
    "The command was timed as a whole, since it is no known harness and did not write "
    "$BENCHCOMPARE_OUT. For each kernel's own time, give --harness or --results.",
    prominent=True,
)


@dataclass(frozen=True)
class Command:
    words: list[str]
    runner: Runner
    harness: str = "plain"
    results: Path | None = None  # The fixed path that a plain command writes.
    timed_as: str | None = None  # The kernel that it is, if it may write no results.

    def __call__(self, request: Request) -> Output:
        assert request.scratch
        harness = harness_named(self.harness)
        cases = request.cases or self._matching_cases(request, request.scratch)
        order = Order(self.words, request.scratch, cases, request.filter)
        results, notes, complaint = [], [], None
        for index, launch in enumerate(harness.launches(order)):
            log = request.scratch / f"output{f'-{index + 1}' if index else ''}.log"
            finished, written = self._launch(launch, log, request.title)
            if finished.status not in (0, harness.failure_status):
                raise finished.error()
            complaint = finished.error() if finished.status else complaint
            if written is None and self.timed_as:
                written = _write_time(self.timed_as, finished, order.results(index))
                notes.append(_TIMED)
            if written is None and not complaint:
                raise finished.error(f"did not write {self._expected(launch)}")
            if written and (written.is_dir() or written.stat().st_size):
                results.append(_in_folder(written, order.results(index)))
            elif not (request.cases or request.filter or complaint):
                raise finished.error("left its result file empty")
        return Output(results, harness.failures(order), self.harness, notes, complaint)

    def _matching_cases(self, request: Request, scratch: Path) -> list[Case] | None:
        """Those that --filter matches, where the harness has to be told each by name."""
        harness = harness_named(self.harness)
        if request.filter is None or (listing := harness.listing(self.words)) is None:
            return None
        finished = self.runner.run(listing, scratch / "listing.log", request.title)
        names = harness.names_in(finished.log.read_text(errors="replace"))
        chosen = [Case("", name, {}) for name in names if request.filter.search(name)]
        return chosen if chosen and finished.status in (0, harness.failure_status) else None

    def _launch(self, launch: Launch, log: Path, title: str) -> tuple[Finished, Path | None]:
        """Also gives the result file, unless it is only left over from an earlier run."""
        paths = [self.runner.folder / path for path in self._targets(launch)]
        for path in [] if self.results else paths:  # A harness may skip what is already there.
            path.unlink(missing_ok=True)
        before = list(map(_version, paths))
        if any(one and time.time_ns() - one[-1] < _CLOCK_TICK_NS for one in before):
            time.sleep(_CLOCK_TICK_NS / 1e9)
        arguments = _expanded(launch.arguments, launch.variables)
        finished = self.runner.run(arguments, log, title, launch.variables)
        pairs = zip(paths, before, strict=True)
        written = (path for path, old in pairs if _version(path) not in (None, old))
        return finished, next(written, None) if paths else log

    def _targets(self, launch: Launch) -> tuple[Path, ...]:
        return (self.results,) if self.results else launch.results

    def _expected(self, launch: Launch) -> str:
        if self.harness == "plain" and not self.results:
            return "$BENCHCOMPARE_OUT; if it writes elsewhere, say where with --results"
        return " or ".join(map(str, self._targets(launch)))


def _write_time(kernel: str, finished: Finished, path: Path) -> Path:
    """A harness runs for a set time however slow the code is, so timing one would always pass."""
    output = finished.log.read_text(errors="replace")
    for name in NAMES:
        if (banner := harness_named(name).banner) and re.search(banner, output):
            raise finished.error(
                f"seems to run {name}, whose total time says nothing. Run that directly, or give "
                f"--harness {name} and pass the arguments on, or write $BENCHCOMPARE_OUT"
            )
    path.write_bytes(msgspec.json.encode([{"kernel": kernel, "ns": round(finished.seconds * 1e9)}]))
    return path


def _expanded(arguments: list[str], variables: Mapping[str, str]) -> list[str]:
    """No shell does this for a word such as `--out=$BENCHCOMPARE_OUT`. A shell's own line has
    spaces, and must expand the variables itself, so that names in them stay data."""

    def expand(word: str) -> str:
        match = re.fullmatch(r"([\w=-]*)\$\{?(BENCHCOMPARE_\w+)\}?", word)
        return match[1] + variables[match[2]] if match and match[2] in variables else word

    return list(map(expand, arguments))


def _in_folder(written: Path, target: Path) -> Path:
    """A copy of a result file that the next run would overwrite."""
    return written if written.parent == target.parent else shutil.copyfile(written, target)


def _version(path: Path) -> tuple[int, int, int, int] | None:
    """Changes whenever the file is written, even with the same content."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
