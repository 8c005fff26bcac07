"""Units: parse them once, convert to a base unit, and know which way is better."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from benchcompare.core.errors import SettingsError

Better = Literal["higher", "lower"]


class Unit(NamedTuple):
    name: str
    higher_is_better: bool = False
    family: str = ""  # units of one family convert into each other
    size: float = 1.0  # in the family's smallest unit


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
_PER_CALL = re.compile(r"\s*(/|per )\s*(op|iter|iteration|call)$")
_PER_SECOND = re.compile(r"(.+?)\s*(?:/|per )\s*(?:s|sec|second)|([kmgt]i?b|fp|qp|rp)ps")


def parse_unit(text: str, better: Better | None = None) -> tuple[Unit, float]:
    """The unit in which to report values given in `text`, and the factor that converts them.

    Times become ns, and any other unit is kept. `better` is needed only where the unit does not
    settle the direction.
    """
    name = text.strip()
    plain = _PER_CALL.sub("", name.lower())
    if plain in _NS_PER and plain != "m":  # a bare "m" is a minute only in a duration
        return NS, _NS_PER[plain]
    if plain in _BYTES_PER:
        return Unit(name, better == "higher", "bytes", _BYTES_PER[plain]), 1.0
    if (flop := re.sub(r"s?(/s|/sec)?$", "", plain)) in _FLOPS_PER:
        return Unit(f"{flop}s".upper(), True, "flops", _FLOPS_PER[flop]), 1.0
    if rate := _PER_SECOND.fullmatch(plain):
        if (size := rate[1] or rate[2]) in _BYTES_PER:
            return Unit(name, True, "bytes a second", _BYTES_PER[size]), 1.0
        return Unit(name, True), 1.0
    if better is None:
        raise undirected(name)
    return Unit(name, better == "higher"), 1.0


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
