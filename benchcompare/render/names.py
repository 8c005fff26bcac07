"""Shorten long kernel names by leaving out what they share, so that they can be told apart."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from benchcompare.core.phrases import clipped, without_signature
from benchcompare.render.escaping import printable

# A word, with the punctuation that follows it and a number that it labels.
_TOKEN = re.compile(r"[^\s_/,<>()\[\]]*[\s_/,<>()\[\]]*(?:\d+[\s_/,<>()\[\]]+)?")
_COMPARED = 2000  # Other names. More would say little new about what is shared.
_TOKENS = 400


def shortened(shown: Iterable[str], width: int, others: Sequence[str] = ()) -> dict[str, str]:
    """For each of `shown`, a distinct and printable text of at most `width` characters."""
    short = {name: printable(name) for name in shown}
    if not (long := [name for name, text in short.items() if len(text) > width]):
        return short
    every = {*others[:: max(1, len(others) // _COMPARED)], *short}
    bare = {name: without_signature(name, width) for name in every}
    cut = _among([bare[name] for name in long], bare.values(), width)
    short |= {name: cut[bare[name]] for name in long}
    for group in _alike(short):  # What tells these apart is common elsewhere.
        short |= _among(group, group, width)
    for group in _alike(short):
        for number, name in enumerate(group, 1):
            short[name] = f"{clipped(short[name], width - 2 - len(str(number)))} ~{number}"
    return short


def _among(names: list[str], every: Iterable[str], width: int) -> dict[str, str]:
    uses = Counter(token for name in every for token in set(_tokens(name)))
    return {name: _without_commonest(name, width, uses) for name in names}


def _alike(short: dict[str, str]) -> list[list[str]]:
    groups = defaultdict(list)
    for name, text in short.items():
        groups[text].append(name)
    return [group for group in groups.values() if len(group) > 1]


def _tokens(name: str) -> list[str]:
    tokens = _TOKEN.findall(printable(name))[:-1]
    return [*tokens[:_TOKENS], "".join(tokens[_TOKENS:])] if tokens[_TOKENS:] else tokens


def _without_commonest(name: str, width: int, uses: Counter[str]) -> str:
    """Of words that are equally common, those furthest from a rare one go first."""
    tokens = _tokens(name)
    rarest = min(range(len(tokens)), key=lambda at: uses[tokens[at]])
    first = 1 if tokens[0] == "void " and len(tokens) > 1 else 0  # It says what the kernel is.

    def importance(at: int) -> tuple[int, bool, int]:
        return -uses[tokens[at]], at == first, -abs(at - rarest)

    kept: list[str | None] = list(tokens)
    text = "".join(tokens)
    for at in sorted(range(len(tokens)), key=importance):
        if len(text) <= width or at == rarest:
            break
        kept[at] = None
        text = re.sub("…+", "…", "".join("…" if token is None else token for token in kept))
    return clipped(text, width)
