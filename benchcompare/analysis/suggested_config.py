"""The configuration that `calibrate` suggests: limits that no pair of its runs would have crossed.

A limit that all kernels share must not blind a quiet one, so each kernel that it does not suit
gets a rule of its own.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import msgspec
import numpy as np

from benchcompare.core.model import Floats, Objects

_HEADROOM = 1.1  # Over the widest gap seen between two runs.
_SLACK = 2.0  # A shared limit suits a kernel if it is at most this many times what it needs.


class _Needs(NamedTuple):
    """What each kernel needs so as not to raise an alarm."""

    labels: Objects
    percent: Floats
    floor_ns: Floats  # The same need as a time; NaN for a kernel that is not timed.


def suggested_config(labels: Objects, gaps: Floats, fastest_ns: Floats, threshold: float) -> str:
    """`gaps` are the fractions by which each kernel's worst run exceeds its best."""
    needs = _Needs(
        labels=labels,
        percent=np.ceil(gaps * _HEADROOM * 100),
        floor_ns=gaps * _HEADROOM * fastest_ns,
    )
    asked = round(threshold * 100, 6)
    shared = max(asked, math.ceil(min(np.median(needs.percent), _SLACK * needs.percent.min())))
    by_threshold = _lines(needs, shared, floor_ns=0, harmless_ns=np.full(len(gaps), np.inf))

    # Where jitter is a fixed time, one floor does the work of many rules.
    harmless_ns = np.maximum(asked / 100 * fastest_ns, _SLACK * needs.floor_ns)
    floor_ns = _best_floor(needs.floor_ns[needs.percent > asked], harmless_ns)
    by_floor = _lines(needs, asked, floor_ns, harmless_ns)
    jitter_is_absolute = 2 * len(by_floor) <= len(by_threshold)
    return "\n".join(by_floor if jitter_is_absolute else by_threshold) + "\n"


def _best_floor(needed_ns: Floats, harmless_ns: Floats) -> float:
    """The floor that leaves the fewest kernels in need of a rule, to two digits."""
    candidates = np.sort(needed_ns[needed_ns > 0])
    if not len(candidates):
        return 0
    covered = np.arange(1, len(candidates) + 1)
    blinded = np.searchsorted(np.sort(harmless_ns), candidates)
    floor = float(candidates[np.argmax(covered - blinded)])
    step = 10.0 ** (math.floor(math.log10(floor)) - 1)
    return math.ceil(floor / step) * step


def _lines(needs: _Needs, percent: float, floor_ns: float, harmless_ns: Floats) -> list[str]:
    """A shared threshold and floor, and a rule for each kernel that they do not suit."""
    lines = [f'threshold = "{percent:.10g}%"']
    if floor_ns:
        lines.append(f'floor = "{_duration(floor_ns)}"')
    blinded = floor_ns > harmless_ns
    too_noisy = (needs.percent > percent) & (blinded | ~(needs.floor_ns <= floor_ns))
    rules = []
    for column in sorted(np.flatnonzero(too_noisy | blinded), key=lambda c: -needs.percent[c]):
        fields = [f'threshold = "{needs.percent[column]:.0f}%"'] if too_noisy[column] else []
        if blinded[column]:
            fields.append('floor = "0ns"')
        fields.append(f"match = {_toml_string(needs.labels[column])}")
        rules.append(f"  {{ {', '.join(fields)} }},")
    return [*lines, "kernels = [", *rules, "]"] if rules else lines


def _duration(ns: float) -> str:
    value, unit = (ns / 1000, "us") if ns >= 1000 else (ns, "ns")
    return np.format_float_positional(value, precision=2, fractional=False, trim="-") + unit


def _toml_string(name: str) -> str:
    """A JSON string is a TOML string too, once every unprintable character is escaped."""
    text = msgspec.json.encode(name).decode()
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in text)
