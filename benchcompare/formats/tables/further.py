"""Account for every column of a table beyond those that name a row and hold its value."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from shlex import quote

from benchcompare.core.errors import SettingsError
from benchcompare.core.model import LAUNCH_FIELDS
from benchcompare.core.notes import Note
from benchcompare.core.phrases import listed
from benchcompare.core.units import NS, parse_unit
from benchcompare.formats.columnar import tells_apart
from benchcompare.formats.headers import letters
from benchcompare.formats.outcomes import failures_in
from benchcompare.formats.table import Table
from benchcompare.formats.tables.measures import is_deviation
from benchcompare.formats.tables.roles import Role, role_of

# These attributes go to a row's run. See `columnar.in_runs`.
RUN_FIELDS = {Role.RUN: "run", Role.COMMIT: "commit", Role.MACHINE: "device"}
_NEED_NO_NOTE = ("run", "commit", "error", "category")
_SHARED_NAMES = ("backend", "category", *LAUNCH_FIELDS)


@dataclass
class Further:
    attributes: dict[str, Sequence[str]] = field(default_factory=dict)
    parameters: list[str] = field(default_factory=list)
    failures: dict[int, str] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)


def further_columns(
    table: Table, used: Iterable[str], names: Sequence[Sequence[str]], keys: Sequence[str] | None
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

    known = [*names, *map(table.fields, having(Role.PARAMETER, Role.REPEAT, *RUN_FIELDS))]
    for title in having(Role.LABEL):
        if tells_apart(table.fields(title), known):
            roles[title] = Role.PARAMETER
            known.append(table.fields(title))
    for title in having(Role.UNCLEAR) if keys is None else ():
        if tells_apart(table.fields(title), known):
            others = ["kernel", *having(Role.PARAMETER)]
            raise SettingsError(
                f"some rows differ only in {title}. If they measure different things, give "
                f"--key {quote(','.join([*others, title]))}; if they are repeats, give "
                f"--key {quote(','.join(others))}"
            )
    attributes = {
        RUN_FIELDS[role] if role in RUN_FIELDS else _attribute(title): (
            table.text(title) if role is Role.COMMIT else table.fields(title)
        )
        for title, role in roles.items()
        if role in (Role.PARAMETER, Role.LABEL, *RUN_FIELDS)
    }
    return Further(
        attributes=dict(attributes),
        parameters=list(map(_attribute, having(Role.PARAMETER))),
        failures=failures_in(table, having(Role.STATUS)),
        notes=_notes(table, roles),
    )


def _roles(table: Table, titles: list[str], keys: Sequence[str] | None) -> dict[str, Role]:
    named = {table.header[table.index(key)] for key in keys or ()}
    roles: dict[str, Role] = {}
    # `run` comes before `run_id`, and `gpu_name` before `arch`.
    for title in sorted(titles, key=lambda title: (letters(title) != "run", "arch" in title)):
        role = (
            Role.PARAMETER
            if title in named
            else role_of(table, title, by_title_only=keys is not None)
        )
        roles[title] = Role.LABEL if role in RUN_FIELDS and role in roles.values() else role
    return {title: roles[title] for title in titles}


def _attribute(title: str) -> str:
    if letters(title) in RUN_FIELDS.values():  # It is here as a parameter or a label.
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
