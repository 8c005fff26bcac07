"""Give one name to a kernel that different files call by different names."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from benchcompare.errors import InputError
from benchcompare.model import Run, Sheet


def aligned(*sides: Sequence[Run]) -> list[list[Run]]:
    """Rows with the same identity take the first name that says more than the identity does."""
    names: dict[str, dict[str, str]] = defaultdict(dict)  # identity -> suite -> name
    for sheet in (sheet for runs in sides for run in runs for sheet in run.sheets):
        for identity, name in zip(sheet.identities or (), sheet.kernels, strict=False):
            if name != identity:
                names[identity].setdefault(sheet.suite, name)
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

    def renamed(sheet: Sheet, source: str) -> Sheet:
        if sheet.identities is None:
            return sheet
        return replace(sheet, kernels=[name_of(i, sheet.suite, source) for i in sheet.identities])

    return [
        [replace(run, sheets=[renamed(sheet, run.source) for sheet in run.sheets]) for run in runs]
        for runs in sides
    ]
