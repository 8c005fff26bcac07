"""`record`: add runs to a store, with where and when they came from."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple, Unpack

import msgspec

from benchcompare.core import ci, progress
from benchcompare.core.config import ConfigPath, load_settings
from benchcompare.core.errors import BenchcompareError, SettingsError
from benchcompare.core.model import moment_of
from benchcompare.core.notes import Note
from benchcompare.core.settings import Options
from benchcompare.sources.sides import SideInput, SideReader
from benchcompare.store.writing import path_of, write_run


class Recorded(NamedTuple):
    added: list[Path]
    already_stored: list[Path]
    notes: list[Note]


def record(
    runs: SideInput,
    to: str | os.PathLike[str],
    *,
    commit: str | None = None,
    branch: str | None = None,
    time: str | datetime | None = None,
    labels: Mapping[str, str] | None = None,
    config: ConfigPath = None,
    **options: Unpack[Options],
) -> Recorded:
    """Keep `runs` in the store `to`, which is created if need be.

    The commit, branch, time and machine are taken from the arguments. What those leave out is
    taken from the file, and then from the CI's variables or git.
    """
    if not os.fspath(to):
        raise SettingsError("the store is an empty string; is a variable unset?")
    reading = load_settings(config, options).reading
    if time and not _in_utc(time):
        raise SettingsError(f"time: {time!r} is not an ISO 8601 time, such as 2026-03-01T02:00Z")
    reader, store = SideReader(reading, comparable_with=[to]), Path(to)
    found = reader.read(runs)
    current_commit, current_branch = cache(ci.commit), cache(ci.branch)
    commit_time = cache(ci.commit_time)
    now = _in_utc(datetime.now(UTC))
    recorded = Recorded([], [], reader.notes)
    for position, run in enumerate(found):
        run = replace(
            run,
            commit=commit or run.commit,
            branch=branch or run.branch,
            time=_in_utc(time or run.time),
            machine=reading.machine or run.machine_name,
        )
        # Only what was stated identifies a run: an old file must not pass for today's commit.
        stated: tuple[str, ...]
        stated = (run.digest, run.label, run.commit, run.branch, run.time, run.machine)
        if reading.metric:
            stated += (reading.metric,)
        run_id = hashlib.sha256(msgspec.json.encode(stated)).hexdigest()[:24]
        if _exists(path := path_of(store, run_id)):
            recorded.already_stored.append(path)
            continue
        sha = run.commit or current_commit()
        run = replace(
            run,
            commit=sha,
            branch=run.branch or current_branch(),
            time=run.time or _in_utc(commit_time(sha)) or now,
            machine=run.machine or ci.machine(),
        )
        progress.report(f"recording run {position + 1:,} of {len(found):,}")
        write_run(store, run, run_id, dict(labels or {}), now, position)
        recorded.added.append(path)
    return recorded


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError as error:
        raise BenchcompareError(f"{path.parent}: {error.strerror}") from None


def _in_utc(time: str | datetime) -> str:
    """In a fixed form that sorts as text; empty if it is unreadable."""
    moment = moment_of(time)
    return moment.astimezone(UTC).isoformat(timespec="microseconds") if moment else ""
