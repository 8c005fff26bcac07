"""Find and read `benchcompare.toml`, or `[tool.benchcompare]` in `pyproject.toml`."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from benchcompare.core.errors import SettingsError
from benchcompare.core.settings import Settings, checked, resolve

ConfigPath = str | PathLike[str] | None


def find_config(start: Path) -> Path | None:
    """The nearest configuration at or above `start`, looking no further than the repository."""
    for folder in (start, *start.parents):
        if (own := folder / "benchcompare.toml").is_file():
            return own
        if (shared := folder / "pyproject.toml").is_file() and read_table(shared):
            return shared
        if (folder / ".git").exists():
            break
    return None


def load_settings(config: ConfigPath, options: Mapping[str, Any]) -> Settings:
    """The settings in `config`, overridden by `options`."""
    if config is None:
        return resolve({"": checked(options)})
    from_file = {str(config): checked(read_table(Path(config)), str(config))}
    try:
        resolve(from_file)
    except SettingsError as error:
        raise SettingsError(f"{config}: {error}") from None
    settings = resolve(from_file | {"": checked(options)})
    return replace(settings, shown={**settings.shown, "config": os.path.relpath(config)})


def is_shared(path: Path, table: Mapping[str, Any]) -> bool:
    """Is it a file for several tools, with our settings under `[tool.benchcompare]`?"""
    return path.name == "pyproject.toml" or list(table) == ["tool"]


def read_table(path: Path) -> dict[str, Any]:
    import tomllib

    try:
        table: Any = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"{path}: not valid UTF-8 TOML: {error}") from None
    if is_shared(path, table):
        for key in ("tool", "benchcompare"):
            table = table.get(key, {})
            if not isinstance(table, dict):
                raise SettingsError(f"{path}: {key} must be a table")
    return dict(table)
