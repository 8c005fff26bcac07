"""Numbers and lists as every message and report words them."""

from __future__ import annotations

import re
from collections.abc import Sequence

_SCALES = {
    "ns": ((1e9, "s"), (1e6, "ms"), (1e3, "us"), (1.0, "ns")),
    "bytes": ((1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB"), (1.0, "B")),
}
_LISTED_NAME_LENGTH = 60
_SIGNATURE = re.compile(r"(?:void )?([\w:]+(?:<.*>)?)\((?:[^()]|\([^()]*\))*\)((?: \w+=\S+)*)")


def quantity(value: float, unit: str = "ns") -> str:
    """Three significant digits or more, in the most readable multiple: `1.25 ms`."""
    if value == 0:
        return f"0 {unit}"
    scales = _SCALES.get(unit, ((1.0, unit),))
    for scale, name in scales:  # noqa: B007 (the last one stands if none fits)
        if abs(value) >= scale * 0.9995:
            break
    scaled = value / scale
    return f"{scaled:,.0f} {name}" if 99.95 <= abs(scaled) < 1e9 else f"{scaled:#.3g} {name}"


def change(ratio: float) -> str:
    """`+12.5%`. A change is always a percentage, and a speedup always a factor."""
    percent = (ratio - 1) * 100
    if percent >= 999.95:
        return f"{percent:+,.0f}%" if percent < 1e9 else f"{percent:+.2g}%"
    return f"{percent:+.1f}%".replace("-0.0%", "+0.0%")


def change_range(low: float | None, high: float | None) -> str:
    return f"{change(low)} to {change(high)}" if low and high else ""


def factor_range(low: float | None, high: float | None) -> str:
    return f"{factor(low)} to {factor(high)}" if low and high else ""


def factor(ratio: float) -> str:
    """`1.43x`."""
    return f"{ratio:.2f}x" if 0.1 <= ratio < 100 else f"{ratio:.3g}x"


def percent(fraction: float) -> str:
    """A size with no sign: `5%`, `0.38%`."""
    return f"{fraction * 100:,.0f}%" if fraction >= 0.9995 else f"{fraction * 100:.3g}%"


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def listed(names: Sequence[str], most: int = 3) -> str:
    """`a, b, c and 4 more`."""
    shown = [
        clipped(without_signature(name, _LISTED_NAME_LENGTH), _LISTED_NAME_LENGTH)
        for name in names[:most]
    ]
    return ", ".join(shown) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def without_signature(name: str, length: int) -> str:
    """A C++ kernel that is longer than `length`, without its return type and its parameters."""
    if len(name) <= length or not (match := _SIGNATURE.fullmatch(name)):
        return name
    return match[1] + match[2]


def clipped(text: str, length: int) -> str:
    """`text` with its middle cut out if it is too long. Both ends tell C++ names apart."""
    if len(text) <= length:
        return text
    tail = (length - 1) // 2
    return f"{text[: length - 1 - tail]}…{text[len(text) - tail :]}"


def natural_order(name: str) -> list[tuple[int, str]]:
    """A sort key that puts `run2` before `run10`."""
    parts = re.split(r"([0-9]+)", name)
    return [(len(p.lstrip("0")), p.lstrip("0")) if i % 2 else (0, p) for i, p in enumerate(parts)]
