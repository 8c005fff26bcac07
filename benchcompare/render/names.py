"""Shorten long kernel names so that they can still be told apart."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from os.path import commonprefix

from benchcompare.core.phrases import clipped
from benchcompare.render.escaping import printable

_CONTEXT = 10  # characters kept around the part that differs


class Names:
    """`names` are all the kernels of a result, including those that a report does not show."""

    def __init__(self, names: Iterable[str], width: int) -> None:
        self._width = width
        self._lookalikes: dict[str, set[str]] = defaultdict(set)
        self._resolved: dict[str, str] = {}
        for name in names:
            if len(name) > width:
                self._lookalikes[clipped(name, width)].add(name)

    def __call__(self, name: str) -> str:
        short = clipped(name, self._width)
        if len(group := self._lookalikes.get(short, ())) > 1:
            if name not in self._resolved:
                self._resolved |= _by_difference(sorted(group), self._width)
            short = self._resolved.get(name, short)
        return printable(short)


def _by_difference(names: list[str], width: int) -> dict[str, str]:
    """The start of each name, then the part in which they differ; a number if that is too long."""
    start = max(0, len(commonprefix(names)) - _CONTEXT)
    tail = max(0, len(commonprefix([name[::-1] for name in names])) - _CONTEXT)
    short = []
    for name in names:
        core = clipped(name[start : max(len(name) - tail, start)], width * 2 // 3)
        room = width - len(core) - 1
        before = name[:start] if start <= room else f"{name[: room - 1]}…"
        after = name[max(len(name) - tail, start) :]
        room -= len(before)
        short.append(before + core + (after if len(after) <= room + 1 else f"{after[:room]}…"))
    uses = Counter(short)
    return {
        name: label if uses[label] == 1 else clipped(label, width - 2 - len(str(n))) + f" ~{n}"
        for n, (name, label) in enumerate(zip(names, short, strict=True), 1)
    }
