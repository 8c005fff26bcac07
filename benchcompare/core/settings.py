"""Options, from the command line, Python or a file, checked once and turned into `Settings`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Required, TypedDict

import msgspec

from benchcompare.core.errors import SettingsError
from benchcompare.core.units import (
    Better,
    parse_duration,
    parse_factor,
    parse_percent,
    parse_quantity,
)

IMPLAUSIBLE = 50.0  # A larger speedup usually means that the kernel did not run.


_NOT_SHOWN = ("allow", "accepted")  # Reports show their effect instead.


class KernelOptions(TypedDict, total=False):
    match: str
    machine: str
    threshold: str | float
    floor: str
    mute: bool
    allow_missing: bool


class AcceptedOptions(TypedDict, total=False):
    kernel: Required[str]
    suite: str
    machine: str
    base: Required[str]
    head: Required[str]
    reason: Required[str]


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
    require_gain: str | float
    implausible: str | float
    accepted: Sequence[AcceptedOptions]
    metric: str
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
    machine: str | None = None  # the machine that measured head, or the one to look at
    last: int = 1  # commits, when a store is a side
    metric: str | None = None  # what to compare, where a format has several
    # By format, the metric of the stored runs that new files must be comparable with.
    stored_metrics: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class KernelRule:
    match: str
    machine: str | None = None
    threshold: float | None = None
    floor_ns: float | None = None
    mute: bool | None = None
    allow_missing: bool | None = None


@dataclass(frozen=True)
class Acceptance:
    """A regression that is let through. Times are in ns, and anything else in its own unit."""

    kernel: str
    suite: str | None
    machine: str | None
    base: float
    head: float
    reason: str


class RuleChoice(NamedTuple):
    """The gate's rules that one layer of options switches on and off."""

    where: str
    fail_on: tuple[str, ...]
    allow: tuple[str, ...]


@dataclass(frozen=True)
class Settings:
    """Percentages are fractions here."""

    threshold: float = 0.05
    floor_ns: float = 0.0
    rule_choices: tuple[RuleChoice, ...] = ()
    kernel_rules: tuple[KernelRule, ...] = ()  # a later rule overrides an earlier one
    rename: Mapping[str, str] = field(default_factory=dict)
    min_geomean: float | None = None
    max_speedup_drop: float | None = None
    max_total: float | None = None
    require_gain: float | None = None
    implausible: float = IMPLAUSIBLE
    accepted: tuple[Acceptance, ...] = ()
    suites: tuple[str, ...] = ()
    filter: re.Pattern[str] | None = None
    group_by: str | None = None
    reading: ReadOptions = ReadOptions()
    shown: Mapping[str, str] = field(default_factory=dict)  # for reports


def resolve(layers: Mapping[str, Options]) -> Settings:
    """Settings from checked options, by where they came from.

    Later layers win, except that rules, renames and accepted regressions add up.
    """
    options: Options = {}
    rule_choices: list[RuleChoice] = []
    accepted: list[Acceptance] = []
    kernel_rules: list[KernelRule] = []
    rename: dict[str, str] = {}
    for where, layer in layers.items():
        options |= layer
        rule_choices.append(
            RuleChoice(where, _names(layer.get("fail_on")), _names(layer.get("allow")))
        )
        accepted += map(_acceptance, layer.get("accepted", ()))
        kernel_rules += map(_kernel_rule, layer.get("kernels", ()))
        kernel_rules += (
            KernelRule(pattern, allow_missing=True) for pattern in _many(layer.get("allow_missing"))
        )
        rename |= _renames(layer.get("rename", ()))
        if "all" in _names(layer.get("allow")):
            # Only report: drop the limits that earlier layers set, and keep this layer's own.
            for limit in ("min_geomean", "max_speedup_drop", "max_total", "require_gain"):
                if limit not in layer:
                    options.pop(limit, None)  # type: ignore[misc]
    threshold = parse_percent(options.get("threshold", 5), "threshold")
    if not 0 < options.get("min_geomean", 1) < float("inf"):
        raise SettingsError("min-geomean: give a positive speedup, such as 1.20")
    if options.get("last", 1) < 1:
        raise SettingsError("last: give a number of commits, 1 or more")
    return Settings(
        threshold=threshold,
        floor_ns=parse_duration(options.get("floor", "0ns"), "floor"),
        rule_choices=tuple(rule_choices),
        kernel_rules=tuple(kernel_rules),
        rename=rename,
        min_geomean=options.get("min_geomean"),
        max_speedup_drop=_percent(options.get("max_speedup_drop"), "max-speedup-drop"),
        max_total=_percent(options.get("max_total"), "max-total"),
        require_gain=_percent(options.get("require_gain"), "require-gain"),
        implausible=parse_factor(options.get("implausible", IMPLAUSIBLE), "implausible"),
        accepted=tuple(accepted),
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
            metric=options.get("metric"),
        ),
        shown={
            **{key: _show(value) for key, value in options.items() if key not in _NOT_SHOWN},
            "threshold": f"{threshold * 100:g}%",
        },
    )


def checked(options: Mapping[str, Any], where: str = "options") -> Options:
    """`options` with `-` read as `_` in keys; an unknown key or a wrong type is an error."""
    known = _known_keys(options, Options.__annotations__, where)
    for key, kind in (("kernels", KernelOptions), ("accepted", AcceptedOptions)):
        if isinstance(known.get(key), list | tuple):
            known[key] = [
                _known_keys(entry, kind.__annotations__, f"{where}: {key}[{index}]")
                if isinstance(entry, Mapping)
                else entry
                for index, entry in enumerate(known[key])
            ]
    try:
        return msgspec.convert(known, Options)
    except msgspec.ValidationError as error:
        raise SettingsError(f"{where}: {error}") from None


def _known_keys(options: Mapping[str, Any], known: Iterable[str], where: str) -> dict[str, Any]:
    for key in options:
        if key.replace("-", "_") not in known:
            raise SettingsError(f"{where}: unknown key {key!r}; {choices(key, known)}")
    return {key.replace("-", "_"): value for key, value in options.items() if value is not None}


def choices(given: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    if close := get_close_matches(given, list(known), 1):
        return f"did you mean {close[0]!r}?"
    return f"choose from {', '.join(known)}"


def _kernel_rule(options: KernelOptions) -> KernelRule:
    if "match" not in options:
        raise SettingsError('kernels: each rule needs a pattern, such as match = "gemm_*"')
    where = f"kernels {options['match']!r}"
    return KernelRule(
        options["match"],
        options.get("machine"),
        _percent(options.get("threshold"), f"{where} threshold"),
        parse_duration(options["floor"], f"{where} floor") if "floor" in options else None,
        options.get("mute"),
        options.get("allow_missing"),
    )


def _acceptance(options: AcceptedOptions) -> Acceptance:
    where = f"accepted {options['kernel']!r}"
    return Acceptance(
        kernel=options["kernel"],
        suite=options.get("suite"),
        machine=options.get("machine"),
        base=parse_quantity(options["base"], f"{where} base"),
        head=parse_quantity(options["head"], f"{where} head"),
        reason=options["reason"],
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
