"""Units: parse them once, convert to a base unit, and know which way is better."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from benchcompare.core.errors import SettingsError

Better = Literal["higher", "lower"]


class Unit(NamedTuple):
    name: str
    higher_is_better: bool = False
    family: str = ""  # Units of one family convert into each other.
    size: float = 1.0  # In the family's smallest unit.


NS = Unit("ns")

_NS_PER = {
    spelling: scale
    for scale, spellings in {
        1e-3: "ps picosecond picoseconds",
        1.0: "ns nsec nanosecond nanoseconds",
        1e3: "us µs μs usec microsecond microseconds",
        1e6: "ms msec millisecond milliseconds",
        1e9: "s sec secs second seconds",
        6e10: "m min minute minutes",
        3.6e12: "h hour hours",
    }.items()
    for spelling in spellings.split()
}
_BYTES_PER = {
    **dict.fromkeys(("b", "byte", "bytes"), 1.0),
    **{f"{prefix}b": 1e3**power for power, prefix in enumerate("kmgt", 1)},
    **{f"{prefix}ib": 1024.0**power for power, prefix in enumerate("kmgt", 1)},
}
_FLOPS_PER = {"flop": 1.0, "mflop": 1e6, "gflop": 1e9, "tflop": 1e12, "pflop": 1e15}
_COSTS = frozenset(("allocs", "allocations", "cycles", "instructions"))
_PER_CALL = re.compile(r"\s*(/|per )\s*(op|iter|iteration|call)$")
_QUOTIENT = re.compile(r"(.+?)\s*(?:/|per )\s*(\S+)")
_SHORT_RATE = re.compile(r"([kmgt]i?b|f|q|r)ps")
_ONLY_IN_DURATIONS = ("m",)  # Elsewhere it may be metres or millions.


def parse_unit(text: str, better: Better | None = None) -> tuple[Unit, float]:
    """The unit in which to report values given in `text`, and the factor that converts them.

    Times become ns, and any other unit is kept. `better` counts only where the unit does not
    settle the direction.
    """
    name = text.strip()
    if known := _known(name, better):
        return known
    if better is None:
        raise undirected(name)
    return Unit(name, better == "higher"), 1.0


def is_unit(text: str) -> bool:
    """Is it a time, a rate, an amount of memory or a count of costs?"""
    return _known(text.strip(), None) is not None


def _known(name: str, better: Better | None) -> tuple[Unit, float] | None:
    plain, per_call = _PER_CALL.subn("", name.lower())
    if plain in _NS_PER and plain not in _ONLY_IN_DURATIONS:
        return NS, _NS_PER[plain]
    if plain in _BYTES_PER:
        return Unit(name, better == "higher" and not per_call, "bytes", _BYTES_PER[plain]), 1.0
    if (flop := re.sub(r"s?(/s|/sec)?$", "", plain)) in _FLOPS_PER:
        return Unit(f"{flop}s".upper(), True, "flops", _FLOPS_PER[flop]), 1.0
    if plain in _COSTS:
        return Unit(name), 1.0
    if short := _SHORT_RATE.fullmatch(plain):
        return _rate(name, short[1], "s"), 1.0
    if quotient := _QUOTIENT.fullmatch(plain):
        amount, per = quotient.groups()
        if amount in _NS_PER and amount not in _ONLY_IN_DURATIONS:
            return Unit(name), 1.0
        if per in _NS_PER:
            return _rate(name, amount, per), 1.0
    return None


def _rate(name: str, amount: str, time: str) -> Unit:
    if amount not in _BYTES_PER:
        return Unit(name, True)
    return Unit(name, True, "bytes a second", _BYTES_PER[amount] * (_NS_PER["s"] / _NS_PER[time]))


def undirected(unit: str) -> SettingsError:
    return SettingsError(
        f"the unit {unit!r} does not say which way is better: "
        "give --better higher or --better lower"
    )


def parse_duration(text: str, option: str) -> float:
    """Nanoseconds in a text such as `2us` or `10m`."""
    match = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*(\S+)\s*", text.lower())
    if not match or match[2] not in _NS_PER:
        raise SettingsError(f"{option}: {text!r} is not a time with a unit, such as 2us or 10m")
    return float(match[1]) * _NS_PER[match[2]]


def parse_quantity(text: str, option: str) -> float:
    """The number in `640 us` or `1.2 TFLOPS`: in ns if it is a time, else as it stands."""
    if not (match := re.fullmatch(r"\s*(\d+\.?\d*(?:e[+-]?\d\d?)?)\s*(\S.*?)\s*", text)):
        raise SettingsError(f"{option}: {text!r} is not a number with a unit, such as 640 us")
    return float(match[1]) * _NS_PER.get(match[2], 1.0)


def parse_factor(value: str | float, option: str) -> float:
    """The number in `10x` or `10`, which must be above 1."""
    match = re.fullmatch(r"\s*(\d{1,9}\.?\d*)\s*x?\s*", str(value))
    if not match or float(match[1]) <= 1:
        raise SettingsError(f"{option}: {value!r} is not a factor above 1, such as 10x")
    return float(match[1])


def parse_percent(value: str | float, option: str) -> float:
    """A fraction from `5%` or `5`. A bare `0.05` could be either 5% or 0.05%."""
    match = re.fullmatch(r"\s*(\d{1,9}\.?\d*|\.\d+)\s*(%?)\s*", str(value))
    if not match:
        raise SettingsError(f"{option}: {value!r} is not a percentage, such as 5%")
    number = float(match[1])
    if not match[2] and 0 < number < 1:
        raise SettingsError(f"{option}: {value} is ambiguous: write {number * 100:g}% or {value}%")
    return number / 100
