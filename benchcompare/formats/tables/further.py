"""Account for every column of a table beyond those that name a row and hold its value."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from shlex import quote

from benchcompare.core.errors import SettingsError
from benchcompare.core.model import LAUNCH_FIELDS
from benchcompare.core.notes import Note
from benchcompare.core.phrases import listed
from benchcompare.core.units import NS, parse_unit
from benchcompare.formats.headers import letters
from benchcompare.formats.outcomes import failures_in
from benchcompare.formats.table import Table
from benchcompare.formats.tables.dates import first_of_each, iso_dates, marks_runs
from benchcompare.formats.tables.measures import is_deviation
from benchcompare.formats.tables.roles import Role, role_of
from benchcompare.formats.text_columns import tells_apart

_OF_THE_RUN = {Role.RUN: "run", Role.COMMIT: "commit", Role.MACHINE: "device"}
RUN_FIELDS = (*_OF_THE_RUN.values(), "date")  # The attributes to give to `columnar.in_runs`.
_NEED_NO_NOTE = ("run", "commit", "error", "category")
_SHARED_NAMES = ("backend", "category", *LAUNCH_FIELDS)


@dataclass
class Further:
    attributes: dict[str, Sequence[str]] = field(default_factory=dict)
    parameters: list[str] = field(default_factory=list)
    failures: dict[int, str] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)


def further_columns(
    table: Table,
    used: Iterable[str],
    names: Mapping[str, Sequence[str]],
    keys: Sequence[str] | None,
) -> Further:
    """`names` are the columns that name each row so far.

    `keys` are the further columns that the user says tell rows apart, or None if they did not say.
    """
    taken = set(map(letters, used))
    titles = [title for title in table.header if title and letters(title) not in taken]
    table.load(*titles)
    roles = _roles(table, titles, keys)

    def having(*wanted: Role) -> list[str]:
        return [title for title, role in roles.items() if role in wanted]

    known = [*names.values(), *map(table.fields, having(Role.PARAMETER, Role.REPEAT, *_OF_THE_RUN))]
    stamps = next(filter(None, (iso_dates(table.text(t)) for t in having(Role.BOOKKEEPING))), [])
    dated = stamps and not having(Role.RUN, Role.COMMIT) and marks_runs(stamps, known[0])
    known += [stamps] if dated else []
    for title in having(Role.LABEL):
        if tells_apart(table.fields(title), known):
            roles[title] = Role.PARAMETER
            known.append(table.fields(title))
    for title in having(Role.UNCLEAR) if keys is None else ():
        if tells_apart(table.fields(title), known):
            raise _question(title, [*names, *having(Role.PARAMETER)])

    attributes: dict[str, Sequence[str]] = {
        _attribute(title): table.fields(title) for title in having(Role.PARAMETER, Role.LABEL)
    }
    attributes |= {_OF_THE_RUN[roles[title]]: table.text(title) for title in having(*_OF_THE_RUN)}
    if dated:
        attributes["run"] = stamps
    if stamps and (runs := [attributes[name] for name in ("run", "commit") if name in attributes]):
        attributes["date"] = first_of_each(stamps, runs)
    return Further(
        attributes=attributes,
        parameters=list(map(_attribute, having(Role.PARAMETER))),
        failures=failures_in(table, having(Role.STATUS)),
        notes=_notes(table, roles),
    )


def _question(title: str, keys: list[str]) -> SettingsError:
    return SettingsError(
        f"some rows differ only in {title}. If they measure different things, give "
        f"--key {quote(','.join([*keys, title]))}; if they are repeats, give "
        f"--key {quote(','.join(keys))}"
    )


def _roles(table: Table, titles: list[str], keys: Sequence[str] | None) -> dict[str, Role]:
    named = {table.header[table.index(key)] for key in keys or ()}
    roles: dict[str, Role] = {}
    # Where two columns could be the run or the machine, `run_id` and `arch` give way.
    for title in sorted(titles, key=lambda title: (letters(title) != "run", "arch" in title)):
        role = Role.PARAMETER if title in named else role_of(table, title, keys is not None)
        roles[title] = Role.LABEL if role in _OF_THE_RUN and role in roles.values() else role
    return {title: roles[title] for title in titles}


def _attribute(title: str) -> str:
    if letters(title) in RUN_FIELDS:  # It is here as a parameter or a label.
        return f"{letters(title)} id"
    return letters(title) if letters(title) in _SHARED_NAMES else title


def _notes(table: Table, roles: dict[str, Role]) -> list[Note]:
    """They name no file, so that a folder of like files gives each note once."""
    by_role = defaultdict(list)
    for title, role in roles.items():
        if letters(title) not in _NEED_NO_NOTE:
            by_role[role].append(title)
    notes = []
    if by_role:
        parts = (f"{listed(titles, 12)}: {role.value}" for role, titles in by_role.items())
        notes.append(Note("columns", f"How further columns were read. {'; '.join(parts)}."))
    times = [
        title
        for title in by_role.get(Role.MEASUREMENT, ())
        if (unit := table.unit_of(title)) and parse_unit(unit)[0] == NS and not is_deviation(title)
    ]
    if times:
        message = f"The times under {listed(times, 6)} are not compared."
        notes.append(Note("left_out", message, prominent=True))
    return notes
