"""Shorten long kernel names by leaving out what they share, so that they can be told apart."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from benchcompare.core.phrases import clipped
from benchcompare.render.escaping import printable

# A word, with the punctuation that follows it.
_TOKEN = re.compile(r"[^\s_/,<>()\[\]]*[\s_/,<>()\[\]]*")
_COMPARED = 2000  # Other names. More would say little new about what is shared.
_TOKENS = 400


def shortened(shown: Iterable[str], width: int, others: Sequence[str] = ()) -> dict[str, str]:
    """For each of `shown`, a distinct and printable text of at most `width` characters."""
    short = {name: printable(name) for name in shown}
    if long := [name for name, text in short.items() if len(text) > width]:
        sample = others[:: max(1, len(others) // _COMPARED)]
        short |= _apart(long, width, [*{*sample, *short}])
    return short


def _apart(names: list[str], width: int, among: list[str]) -> dict[str, str]:
    uses = Counter(token for name in among for token in set(_tokens(name)))
    short = {name: _without_commonest(name, width, uses) for name in names}
    alike = defaultdict(list)
    for name, text in short.items():
        alike[text].append(name)
    for text, group in alike.items():
        if 1 < len(group) < len(among):
            short |= _apart(group, width, group)
        elif len(group) > 1:
            for number, name in enumerate(group, 1):
                short[name] = f"{clipped(text, width - 2 - len(str(number)))} ~{number}"
    return short


def _tokens(name: str) -> list[str]:
    tokens = _TOKEN.findall(printable(name))[:-1]
    return [*tokens[:_TOKENS], "".join(tokens[_TOKENS:])] if tokens[_TOKENS:] else tokens


def _without_commonest(name: str, width: int, uses: Counter[str]) -> str:
    """Of words that are equally common, those furthest from a rare one go first."""
    tokens = _tokens(name)
    rarest = min(range(len(tokens)), key=lambda at: uses[tokens[at]])
    first = 1 if tokens[0] == "void " and len(tokens) > 1 else 0  # It says what the kernel is.

    def keeps(at: int) -> tuple[bool, int, int]:
        beside = abs(at - rarest) == 1 and len(tokens[rarest]) < 8  # A bare number needs its label.
        return at in (first, rarest), -uses[tokens[at]] * (not beside), -abs(at - rarest)

    kept: list[str | None] = list(tokens)
    text = "".join(tokens)
    for at in sorted(range(len(tokens)), key=keeps):
        if len(text) <= width or at in (first, rarest):
            break
        kept[at] = None
        text = re.sub("…+", "…", "".join("…" if token is None else token for token in kept))
    return clipped(text, width)
