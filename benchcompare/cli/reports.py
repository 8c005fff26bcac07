"""Send a result wherever the options say."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from benchcompare.cli import console
from benchcompare.core import ci, progress
from benchcompare.core.errors import SettingsError
from benchcompare.core.files import write_atomically
from benchcompare.core.inputs import watching_reads
from benchcompare.render import formats_of, page_of, render, text

if TYPE_CHECKING:
    from benchcompare.render.view import Page
    from benchcompare.reports.comparison import Result
    from benchcompare.reports.report import Report

_EXTENSIONS = {
    ".txt": "text",
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
    ".json": "json",
    ".csv": "csv",
    ".xml": "junit",
}


class Reports:
    """Made before the work, so that a mistyped path costs no GPU time."""

    def __init__(self, kind: str, format: str, outputs: Sequence[str]) -> None:
        known = {ending: name for ending, name in _EXTENSIONS.items() if name in formats_of(kind)}
        self._format = format
        self._files = {Path(name): known.get(Path(name).suffix.lower(), "") for name in outputs}
        for path, file_format in self._files.items():
            if not file_format:
                raise SettingsError(f"-o {path}: the extension must be one of {', '.join(known)}")

    @contextmanager
    def guarding_inputs(self) -> Iterator[None]:
        """Refuse to go on if a file that is read inside is also one of the reports."""
        with watching_reads() as paths:
            yield
        existing = {_identity(path): path for path in self._files}
        for identity in map(_identity, paths) if existing.keys() - {None} else ():
            if identity and (path := existing.get(identity)):
                raise SettingsError(f"-o {path} is also an input; choose another name")

    def publish(self, result: Report, page: Page | None = None) -> None:
        """`page` is what a terminal shows, where that says more than the result does."""
        rendered = cache(lambda format: render(result, format))
        with console.showing_progress():
            for path, format in self._files.items():
                progress.report(f"writing {path}")
                write_atomically(path, rendered(format).encode(errors="backslashreplace"))
        if self._format == "text":
            console.show(text.lay_out(page or page_of(result), console.wants_colour()))
        else:
            console.show(rendered(self._format))

    def publish_comparison(self, result: Result, again: Sequence[str] = ()) -> int:
        """Returns the exit status. `again` is a command line that gives the same result."""
        from benchcompare.render.views import comparison

        saved = next((str(path) for path, format in self._files.items() if format == "json"), None)
        self.publish(
            result, comparison.page(result, saved, again) if self._format == "text" else None
        )
        if ci.in_github_actions():
            from benchcompare.publish import actions

            actions.write_summary_and_outputs(result)
            # The runner reads commands on both streams; this one keeps a piped report whole.
            console.to_stderr(actions.workflow_commands(result))
        return 0 if result.gate.passed else 1


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino
