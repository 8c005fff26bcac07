"""A report as plain text in a few shapes. Views build it, and each format lays it out.

Nothing here is escaped yet: that is each format's job.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from benchcompare.core.notes import Note

T = TypeVar("T")
Tone = Literal["good", "warn", "bad", "plain"]


class Headline(NamedTuple):
    status: str  # One word in capitals.
    detail: str
    tone: Tone

    def __str__(self) -> str:
        return f"{self.status}: {self.detail}"


class Fact(NamedTuple):
    label: str
    text: str
    aside: str = ""


class Step(NamedTuple):
    """Something to do next. `paste` is a shell line, or several lines for a file."""

    text: str
    paste: str = ""


class Column(NamedTuple, Generic[T]):
    title: str
    cell: Callable[[T], str]
    tone: Callable[[T], Tone] | None = None
    minor: bool = False  # It may be left out where there is little room.


class Cell(NamedTuple):
    text: str
    tone: Tone


class Line(NamedTuple):
    name: str
    cells: list[Cell]
    remark: str
    anchor: str
    size: float


class Excerpt(NamedTuple):
    """The first lines of a table, without the columns that are empty in all of them."""

    titles: list[str]
    lines: list[Line]
    left_out: int


@dataclass(frozen=True)
class Table(Generic[T]):
    """`items` are in order of importance. Only those that a format shows are turned into text."""

    key: str  # Its anchor in a page.
    title: str
    tone: Tone
    items: Sequence[T]
    name: Callable[[T], str]
    columns: Sequence[Column[T]]
    remark: Callable[[T], str] = lambda item: ""
    anchor: Callable[[T], str] = lambda item: ""  # Where in the HTML page the name leads.
    size: Callable[[T], float] | None = None  # Drawn as a bar, against the largest shown.
    noun: str = "kernel"
    lead: str = ""  # A sentence above the table.
    folded: bool = False  # It is background: closed at first, and short in a terminal.
    only_in: tuple[str, ...] = ("text", "markdown", "html")

    def excerpt(self, most: int) -> Excerpt:
        items = self.items[:most]
        columns = [column for column in self.columns if any(map(column.cell, items))]
        lines = [
            Line(
                name=self.name(item),
                cells=[Cell(c.cell(item), c.tone(item) if c.tone else "plain") for c in columns],
                remark=self.remark(item),
                anchor=self.anchor(item),
                size=abs(self.size(item)) if self.size else 0.0,
            )
            for item in items
        ]
        return Excerpt([column.title for column in columns], lines, len(self.items) - len(items))


class Html(NamedTuple):
    """What only the HTML page has. `template` extends `page.html.j2`."""

    template: str = "page.html.j2"
    script: str = ""  # The page's one script, which is all that its policy lets run.
    values: Mapping[str, Any] = {}


@dataclass(frozen=True)
class Page:
    headline: Headline
    findings: Sequence[str] = ()  # Sentences right under the headline.
    notes: Sequence[Note] = ()
    tables: Sequence[Table[Any]] = ()
    facts: Sequence[Fact] = ()
    steps: Sequence[Step] = ()
    # Other names that a shortened one must be told from, besides those that are shown.
    names: Sequence[str] = field(default=(), repr=False)
    html: Callable[[], Html] = Html  # Called only for HTML, since charts are slow to draw.

    def tables_in(self, format: str) -> list[Table[Any]]:
        return [table for table in self.tables if table.items and format in table.only_in]

    @property
    def caveats(self) -> list[Note]:
        return [note for note in self.notes if note.prominent]

    @property
    def footnotes(self) -> list[Note]:
        return [note for note in self.notes if not note.prominent]
