"""Give one name to a kernel that different files call by different names."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from benchcompare.core.errors import InputError
from benchcompare.core.model import Measurements, Run


def with_common_names(*sides: Sequence[Run]) -> list[list[Run]]:
    """Rows with the same identity take the first name that says more than the identity does."""
    blocks = (block for runs in sides for run in runs for block in run.measurements)
    names: dict[str, dict[str, str]] = defaultdict(dict)  # By identity, and then by suite.
    for block in {_lists(block): block for block in blocks}.values():
        for identity, name in zip(block.identities or (), block.kernels, strict=False):
            if name != identity:
                names[identity].setdefault(block.suite, name)
    if not names:
        return list(map(list, sides))
    uses = Counter(pair for by_suite in names.values() for pair in by_suite.items())
    known: dict[object, list[str]] = {}

    def name_of(identity: str, suite: str, source: str) -> str:
        by_suite = names.get(identity, {})
        if "" in by_suite or (not suite and len(set(by_suite.values())) == 1):
            suite = "" if "" in by_suite else next(iter(by_suite))
        elif not suite and by_suite:
            raise InputError(
                f"{source}: {identity} could be any of {', '.join(by_suite.values())}; "
                "for KernelBench results, say which with --level"
            )
        if (name := by_suite.get(suite)) is None:
            return identity
        return name if uses[suite, name] == 1 else f"{name} {identity}"

    def renamed(block: Measurements, source: str) -> Measurements:
        if block.identities is None:
            return block
        if (key := _lists(block)) not in known:
            known[key] = [name_of(identity, block.suite, source) for identity in block.identities]
        return replace(block, kernels=known[key])

    return [
        [
            replace(run, measurements=[renamed(b, run.source) for b in run.measurements])
            for run in runs
        ]
        for runs in sides
    ]


def _lists(block: Measurements) -> object:
    """Runs mostly share their lists, and each needs working through once."""
    return block.suite, id(block.identities), id(block.kernels)
