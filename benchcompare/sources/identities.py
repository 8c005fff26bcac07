"""Give one name to a kernel that different files call by different names."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from benchcompare.core.errors import InputError
from benchcompare.core.model import Measurements, Run


def aligned(*sides: Sequence[Run]) -> list[list[Run]]:
    """Rows with the same identity take the first name that says more than the identity does."""
    names: dict[str, dict[str, str]] = defaultdict(dict)  # identity -> suite -> name
    for block in (block for runs in sides for run in runs for block in run.measurements):
        for identity, name in zip(block.identities or (), block.kernels, strict=False):
            if name != identity:
                names[identity].setdefault(block.suite, name)
    if not names:
        return list(map(list, sides))
    uses = Counter(pair for by_suite in names.values() for pair in by_suite.items())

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
        return replace(block, kernels=[name_of(i, block.suite, source) for i in block.identities])

    return [
        [
            replace(run, measurements=[renamed(block, run.source) for block in run.measurements])
            for run in runs
        ]
        for runs in sides
    ]
