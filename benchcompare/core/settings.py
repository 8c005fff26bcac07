"""Options, from the command line, Python or a file, checked once and turned into `Settings`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict

import msgspec

from benchcompare.core.errors import SettingsError
from benchcompare.core.units import Better, parse_duration, parse_percent

DEFAULT_RULES = ("regressed", "missing", "failed", "suspect", "implausible")
RULES = (*DEFAULT_RULES, "inconclusive", "backfired", "no_gain")


class KernelOptions(TypedDict, total=False):
    match: str
    threshold: str | float
    floor: str
    mute: bool
    allow_missing: bool


class Options(TypedDict, total=False):
    """The keyword arguments of the Python calls, and the keys of a configuration file."""

    threshold: str | float
    floor: str
    fail_on: str | Sequence[str]
    allow: str | Sequence[str]
    allow_missing: str | Sequence[str]
    rename: Sequence[str] | Mapping[str, str]
    min_geomean: float
    max_speedup_drop: str | float
    max_total: str | float
    suite: str | Sequence[str]
    filter: str
    group_by: str
    kernels: Sequence[KernelOptions]
    baseline: str
    level: str | int
    key: str | Sequence[str]
    value: str | Sequence[str]
    unit: str
    better: Better
    machine: str
    last: int


@dataclass(frozen=True)
class ReadOptions:
    """What some formats cannot say for themselves."""

    baseline: str | None = None  # a backend or a file to audit the others against
    level: str | None = None  # KernelBench
    keys: tuple[str, ...] = ()  # any other table: the columns that name a kernel
    values: tuple[str, ...] = ()  # and those that hold measurements
    unit: str | None = None
    better: Better | None = None
    machine: str | None = None  # whose runs to take from a history
    last: int = 1  # commits, when a store is a side


@dataclass(frozen=True)
class KernelRule:
    match: str
    threshold: float | None = None
    floor_ns: float | None = None
    mute: bool | None = None
    allow_missing: bool | None = None


@dataclass(frozen=True)
class Settings:
    """Percentages are fractions here."""

    threshold: float = 0.05
    floor_ns: float = 0.0
    rules: tuple[str, ...] = DEFAULT_RULES
    kernel_rules: tuple[KernelRule, ...] = ()  # a later rule overrides an earlier one
    rename: Mapping[str, str] = field(default_factory=dict)
    min_geomean: float | None = None
    max_speedup_drop: float | None = None
    max_total: float | None = None
    suites: tuple[str, ...] = ()
    filter: re.Pattern[str] | None = None
    group_by: str | None = None
    reading: ReadOptions = ReadOptions()
    shown: Mapping[str, str] = field(default_factory=dict)  # for reports


def resolve(*layers: Options) -> Settings:
    """Settings from layers of checked options. Later layers win; rules and renames add up."""
    options: Options = {}
    rules = set(DEFAULT_RULES)
    kernel_rules: list[KernelRule] = []
    rename: dict[str, str] = {}
    for layer in layers:
        options |= layer
        rules = _apply_rules(rules, layer)
        kernel_rules += map(_kernel_rule, layer.get("kernels", ()))
        kernel_rules += (
            KernelRule(pattern, allow_missing=True) for pattern in _many(layer.get("allow_missing"))
        )
        rename |= _renames(layer.get("rename", ()))
        if "all" in _names(layer.get("allow")):
            # Only report: drop the limits that earlier layers set, and keep this layer's own.
            for limit in ("min_geomean", "max_speedup_drop", "max_total"):
                if limit not in layer:
                    options.pop(limit, None)  # type: ignore[misc]
    active = tuple(rule for rule in RULES if rule in rules)
    threshold = parse_percent(options.get("threshold", 5), "threshold")
    if not 0 < options.get("min_geomean", 1) < float("inf"):
        raise SettingsError("min-geomean: give a positive speedup, such as 1.20")
    if options.get("last", 1) < 1:
        raise SettingsError("last: give a number of commits, 1 or more")
    return Settings(
        threshold=threshold,
        floor_ns=parse_duration(options.get("floor", "0ns"), "floor"),
        rules=active,
        kernel_rules=tuple(kernel_rules),
        rename=rename,
        min_geomean=options.get("min_geomean"),
        max_speedup_drop=_percent(options.get("max_speedup_drop"), "max-speedup-drop"),
        max_total=_percent(options.get("max_total"), "max-total"),
        suites=_many(options.get("suite")),
        filter=_regex(options["filter"]) if "filter" in options else None,
        group_by=options.get("group_by"),
        reading=ReadOptions(
            baseline=options.get("baseline"),
            level=str(options["level"]) if "level" in options else None,
            keys=_names(options.get("key")),
            values=_names(options.get("value")),
            unit=options.get("unit"),
            better=options.get("better"),
            machine=options.get("machine"),
            last=options.get("last", 1),
        ),
        shown={
            **{key: _show(value) for key, value in options.items() if key != "allow"},
            "threshold": f"{threshold * 100:g}%",
            "fail_on": ", ".join(active) or "nothing",
        },
    )


def checked(options: Mapping[str, Any], where: str = "options") -> Options:
    """`options` with `-` read as `_` in keys; an unknown key or a wrong type is an error."""
    known = _known_keys(options, Options.__annotations__, where)
    if isinstance(known.get("kernels"), list | tuple):
        known["kernels"] = [
            _known_keys(rule, KernelOptions.__annotations__, f"{where}: kernels[{index}]")
            if isinstance(rule, Mapping)
            else rule
            for index, rule in enumerate(known["kernels"])
        ]
    try:
        return msgspec.convert(known, Options)
    except msgspec.ValidationError as error:
        raise SettingsError(f"{where}: {error}") from None


def _known_keys(options: Mapping[str, Any], known: Iterable[str], where: str) -> dict[str, Any]:
    for key in options:
        if key.replace("-", "_") not in known:
            raise SettingsError(f"{where}: unknown key {key!r}; {_choices(key, known)}")
    return {key.replace("-", "_"): value for key, value in options.items() if value is not None}


def _choices(given: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    if close := get_close_matches(given, list(known), 1):
        return f"did you mean {close[0]!r}?"
    return f"choose from {', '.join(known)}"


def _apply_rules(rules: set[str], layer: Options) -> set[str]:
    def named(text: str | Sequence[str] | None, option: str) -> set[str]:
        names = {name.lower().replace("-", "_") for name in _names(text)}
        for name in sorted(names - {*RULES, "all"}):
            raise SettingsError(f"{option}: unknown rule {name!r}; {_choices(name, RULES)}")
        return names

    added, allowed = named(layer.get("fail_on"), "fail-on"), named(layer.get("allow"), "allow")
    if both := added & allowed:
        raise SettingsError(f"{', '.join(sorted(both))} is given to both fail-on and allow")
    if "all" in added:
        return set(RULES) - allowed
    return added if "all" in allowed else (rules | added) - allowed


def _kernel_rule(options: KernelOptions) -> KernelRule:
    if "match" not in options:
        raise SettingsError('kernels: each rule needs a pattern, such as match = "gemm_*"')
    where = f"kernels {options['match']!r}"
    return KernelRule(
        options["match"],
        _percent(options.get("threshold"), f"{where} threshold"),
        parse_duration(options["floor"], f"{where} floor") if "floor" in options else None,
        options.get("mute"),
        options.get("allow_missing"),
    )


def _renames(given: Sequence[str] | Mapping[str, str]) -> dict[str, str]:
    if isinstance(given, Mapping):
        return dict(given)
    renames = {}
    for pair in given:
        # Names may hold "=" themselves (`N=256=N=512`), so cut at the middle one.
        parts = pair.split("=")
        old, new = "=".join(parts[: len(parts) // 2]), "=".join(parts[len(parts) // 2 :])
        if len(parts) % 2 or not old or not new:
            raise SettingsError(
                f"rename: cannot read {pair!r} as OLD=NEW; "
                "a [rename] table in benchcompare.toml takes any two names"
            )
        renames[old] = new
    return renames


def _regex(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except (re.error, OverflowError, RecursionError) as error:
        raise SettingsError(f"filter: {text!r} is not a regular expression: {error}") from None


def _percent(value: str | float | None, option: str) -> float | None:
    return None if value is None else parse_percent(value, option)


def _many(value: str | Sequence[str] | None) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value or ())


def _names(value: str | Sequence[str] | None) -> tuple[str, ...]:
    return tuple(name.strip() for text in _many(value) for name in text.split(",") if name.strip())


def _show(value: object) -> str:
    if isinstance(value, Mapping):
        return " ".join(f"{key}={item}" for key, item in value.items())
    return ", ".join(map(_show, value)) if isinstance(value, list | tuple) else str(value)
