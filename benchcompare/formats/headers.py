"""What a column's title says, whatever its case and spacing."""

from __future__ import annotations

import re

from benchcompare.core.units import is_unit

_BRACKETED = re.compile(r"(.*)[(\[\uff08]([^()\[\]\uff08]{1,40})[)\]\uff09]")
_WORD_BREAK = re.compile(r"[\s_.,-]+|(?<=[a-z]{2})(?=[A-Z][a-z])")
_GLUED = re.compile(r"(baseline|optimized|time|duration|latency)(ns|us|µs|ms|s)")
# As a title's last word these are names of tensors and sizes, or `min` for minimum.
_NOT_UNITS = frozenset(("b", "h", "min", "ps", "s"))
_TIMES = frozenset(("baseline", "optimized", "time", "duration", "latency", "runtime", "elapsed"))
_BEFORE_SECONDS = _TIMES | {"mean", "median", "avg", "min", "max", "std", "wall"}


def column_key(title: str) -> str:
    """`Baseline NS` as `baseline_ns`."""
    return re.sub(r"[\s_-]+", "_", title.strip().lower())


def letters(title: str) -> str:
    """What two spellings of one title have in common."""
    return column_key(title).replace("_", "")


def words_of(title: str) -> list[str]:
    return [word.lower() for word in _WORD_BREAK.split(title) if word]


def split_unit(title: str) -> tuple[str, str]:
    """`Triton (GB/s)` as `Triton` and `GB/s`, or `mean_us` as `mean` and `us`.

    The unit is empty where the title has none.
    """
    if (match := _BRACKETED.fullmatch(title)) and is_unit(match[2]):
        return match[1].rstrip(" _"), match[2].strip()
    if match := _GLUED.fullmatch(letters(title)):
        return match[1], match[2]
    *stem, last = [word for word in _WORD_BREAK.split(title) if word] or [""]
    before = stem[-1].lower() if stem else ""
    if before == "per" and len(stem) > 1 and is_unit(unit := f"{stem[-2]}/{last}"):
        return "_".join(stem[:-2]), unit
    if last.lower() == "s" and re.fullmatch("[kmgt]i?b", before):
        return "_".join(stem[:-1]), f"{stem[-1]}/s"
    in_seconds = last.lower() == "s" and before in _BEFORE_SECONDS
    if in_seconds or (last.lower() not in _NOT_UNITS and is_unit(last)):
        return "_".join(stem), last
    return title, ""
