"""Units: parse them once, convert to a base unit, and know which way is better."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from benchcompare.errors import SettingsError

Better = Literal["higher", "lower"]


class Unit(NamedTuple):
    name: str
    higher_is_better: bool = False


NS = Unit("ns")
BYTES = Unit("B")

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
_TFLOPS_PER = {"flop": 1e-12, "mflop": 1e-6, "gflop": 1e-3, "tflop": 1.0, "pflop": 1e3}
_PER_CALL = re.compile(r"\s*(/|per )\s*(op|iter|iteration|call)$")
_PER_SECOND = re.compile(r"(.+?)\s*(?:/|per )\s*(?:s|sec|second)|([kmgt]i?b|fp|qp|rp)ps")


def parse_unit(text: str, better: Better | None = None) -> tuple[Unit, float]:
    """The base unit for `text`, and the factor that converts to it.

    Times become ns, sizes bytes, and arithmetic and byte rates TFLOPS and GB/s. Any other
    unit keeps its name. `better` is needed only where the unit does not settle the direction.
    """
    name = text.strip()
    plain = _PER_CALL.sub("", name.lower())
    if plain in _NS_PER and plain != "m":  # a bare "m" is a minute only in a duration
        return NS, _NS_PER[plain]
    if plain in _BYTES_PER:
        return Unit(BYTES.name, better == "higher"), _BYTES_PER[plain]
    if (flop := re.sub(r"s?(/s|/sec)?$", "", plain)) in _TFLOPS_PER:
        return Unit("TFLOPS", True), _TFLOPS_PER[flop]
    if rate := _PER_SECOND.fullmatch(plain):
        if (size := rate[1] or rate[2]) in _BYTES_PER:
            return Unit("GB/s", True), _BYTES_PER[size] / 1e9
        return Unit(name, True), 1.0
    if better is None:
        raise SettingsError(
            f"the unit {name!r} does not say which way is better: "
            "give --better higher or --better lower"
        )
    return Unit(name, better == "higher"), 1.0


def parse_duration(text: str, option: str) -> float:
    """Nanoseconds in a text such as `2us` or `10m`."""
    match = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*(\S+)\s*", text.lower())
    if not match or match[2] not in _NS_PER:
        raise SettingsError(f"{option}: {text!r} is not a time with a unit, such as 2us or 10m")
    return float(match[1]) * _NS_PER[match[2]]


def parse_percent(value: str | float, option: str) -> float:
    """A fraction from `5%` or `5`. A bare `0.05` could be either 5% or 0.05%."""
    match = re.fullmatch(r"\s*(\d{1,9}\.?\d*|\.\d+)\s*(%?)\s*", str(value))
    if not match:
        raise SettingsError(f"{option}: {value!r} is not a percentage, such as 5%")
    number = float(match[1])
    if not match[2] and 0 < number < 1:
        raise SettingsError(f"{option}: {value} is ambiguous: write {number * 100:g}% or {value}%")
    return number / 100
