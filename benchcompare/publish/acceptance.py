"""`accept`: write an intended regression to the configuration, keeping its comments and layout."""

from __future__ import annotations

import tomllib
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import tomlkit

from benchcompare.core import phrases
from benchcompare.core.config import is_shared, load_settings
from benchcompare.core.errors import SettingsError
from benchcompare.core.files import write_atomically
from benchcompare.reports.comparison import Result, Row
from benchcompare.sources.machines import same_machine

_IDENTITY = ("kernel", "suite", "machine")


def rows_to_accept(result: Result, names: Sequence[str], machine: str | None) -> list[Row]:
    """The slower kernels that `names` select, exactly or as shell patterns."""
    rows = [row for row in result.kernels if not machine or same_machine(row.machine, machine)]
    chosen: dict[int, Row] = {}
    for name in names:
        named = [row for row in rows if name in _spellings(row)]
        exact = bool(named)
        named = named or [r for r in rows if any(fnmatchcase(s, name) for s in _spellings(r))]
        if not named:
            where = f" on {machine}" if machine else ""
            raise SettingsError(f"the result has no kernel {name}{where}")
        # An undecided kernel is accepted only by name, or where it stops the gate.
        slower = [
            r for r in named if _is_slower(r) and (exact or r.fails or r.verdict == "regressed")
        ]
        if not slower:
            verdict = named[0].verdict or "not compared with a base"
            raise SettingsError(f"{name} is {verdict}, and only a slowdown can be accepted")
        chosen |= {id(row): row for row in slower}
    return list(chosen.values())


def accept(rows: Sequence[Row], reason: str, config: Path) -> None:
    """A kernel's earlier entry is replaced."""
    if not reason.strip():
        raise SettingsError("--reason: say why the slowdown is intended")
    text = ""
    if config.exists():
        load_settings(config, {})  # A broken file is named, and left alone.
        text = config.read_bytes().decode("utf-8-sig")
    document = tomlkit.parse(text.replace("\r\n", "\n"))
    table: Any = document
    for key in ("tool", "benchcompare") if is_shared(config, document) else ():
        table = table.setdefault(key, tomlkit.table(is_super_table=True))
    for row in rows:
        _put(table, _entry(row, reason))
    edited = tomlkit.dumps(document)
    try:
        tomllib.loads(edited)
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"{config}: its layout has no place for the entry ({error})") from None
    write_atomically(config, (edited.replace("\n", "\r\n") if "\r\n" in text else edited).encode())


def _spellings(row: Row) -> list[str]:
    names = [row.kernel, f"{row.suite}/{row.kernel}"]
    return names + [f"{name} on {row.machine}" for name in names if row.machine]


def _is_slower(row: Row) -> bool:
    if row.verdict not in ("regressed", "inconclusive") or row.base is None or row.head is None:
        return False
    return row.head < row.base if row.higher_is_better else row.head > row.base


def _entry(row: Row, reason: str) -> dict[str, str]:
    def written(value: float | None) -> str:
        if row.unit == "ns":
            return phrases.quantity(value or 0).replace(",", "")
        return f"{value:.4g} {row.unit}"

    entry = {"kernel": row.kernel, "suite": row.suite, "machine": row.machine}
    entry |= {"base": written(row.base), "head": written(row.head), "reason": reason}
    return {key: value for key, value in entry.items() if value}


def _put(table: Any, entry: dict[str, str]) -> None:
    entries = table.get("accepted")
    for old in entries or ():
        if all(old.get(key) == entry.get(key) for key in _IDENTITY):
            old.update(entry)
            return
    if isinstance(entries, tomlkit.items.Array):
        inline = tomlkit.inline_table()
        inline.update(entry)
        entries.append(inline)
    elif entries is None:
        table["accepted"] = [entry]
    else:
        entries.append(entry)
