"""The end of a bisection: kernels that slowed together become one finding."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from benchcompare.core.model import Bools, Dataset
from benchcompare.core.notes import Note
from benchcompare.core.phrases import listed
from benchcompare.core.settings import Settings
from benchcompare.measuring.rounds import Stopped
from benchcompare.reports.bisection import Bisection, Culprit, Point, Revision
from benchcompare.stats.bisection import Search
from benchcompare.stats.step_search import Step

Finding = dict[int, Step]  # By kernel.


def conclude(
    data: Dataset,
    search: Search,
    subjects: Mapping[str, str | None],
    settings: Settings,
    stopped: Stopped,
    notes: Sequence[Note],
) -> Bisection:
    commits = list(subjects)
    proven: dict[tuple[int, int], Finding] = defaultdict(dict)
    unproven: Finding = {}
    for kernel, standing in search.standings.items():
        for step in standing.proven:
            proven[step.good, step.bad][kernel] = step
        if standing.unproven:
            unproven[kernel] = standing.unproven

    def culprit(finding: Finding, is_proven: bool) -> Culprit:
        kernels = sorted(finding, key=lambda kernel: -finding[kernel].size)
        sizes = [finding[kernel].size for kernel in kernels]
        good, bad = _span(finding)
        named = is_proven and bad - good == 1
        return Culprit(
            kernels=data.labels[kernels].tolist(),
            commit=commits[bad] if named else None,
            range=(commits[good], commits[bad]),
            ratio=float(np.exp(np.mean(sizes))),
            subject=subjects[commits[bad]] if named else None,
            ratios=np.exp(sizes).tolist(),
            points=[
                Point(commits[at], float(np.exp(cost))) for at, cost in search.points(kernels, good)
            ],
        )

    findings = [(one, True) for one in proven.values()] + [
        (one, False) for one in _overlapping(unproven)
    ]
    measured = np.bincount(search.at[np.isfinite(search.costs).any(axis=1)], minlength=len(commits))
    tried = set(search.at.tolist())
    return Bisection(
        schema_version=1,
        culprits=[culprit(*one) for one in sorted(findings, key=lambda one: _span(one[0]))],
        too_noisy=data.labels[_noisy(search)].tolist(),
        commits=[
            Revision(commit, subjects[commit], runs=runs, skipped=position in tried and not runs)
            for position, (commit, runs) in enumerate(zip(commits, measured.tolist(), strict=True))
        ],
        kernels=len(data.kernels),
        runs=len(search.at),
        threshold=settings.threshold,
        stopped=stopped,
        notes=list(dict.fromkeys([*_caveats(data, search, stopped), *notes])),
    )


def _noisy(search: Search) -> list[int]:
    return [kernel for kernel, standing in search.standings.items() if standing.noisy]


def _span(finding: Finding) -> tuple[int, int]:
    return min(step.good for step in finding.values()), max(step.bad for step in finding.values())


def _overlapping(steps: Finding) -> list[Finding]:
    """Kernels whose ranges overlap may have the same culprit."""
    findings: list[Finding] = []
    end = 0
    for kernel in sorted(steps, key=steps.__getitem__):
        if steps[kernel].good >= end:
            findings.append({})
        findings[-1][kernel] = steps[kernel]
        end = max(end, steps[kernel].bad)
    return findings


def _caveats(data: Dataset, search: Search, stopped: Stopped) -> Iterator[Note]:
    def names(chosen: Bools | list[int]) -> str:
        return listed(data.labels[chosen].tolist())

    if stopped != "settled":
        limit = "--budget" if stopped == "budget" else "--max-runs"
        yield Note("stopped_early", f"{limit} ran out before the search was over.", prominent=True)
    if noisy := _noisy(search):
        message = f"The runs do not show whether these kernels are slower: {names(noisy)}."
        yield Note("too_noisy", message, prominent=True)
    at_good, at_bad = (
        np.isfinite(search.costs[search.at == end]).any(axis=0) for end in (0, search.last)
    )
    if (gone := at_good & ~at_bad).any():
        message = (
            f"These kernels gave no result at the bad end, so were not searched: {names(gone)}."
        )
        yield Note("no_result_at_bad", message, prominent=True)
    if (new := at_bad & ~at_good).any():
        message = (
            f"These kernels gave no result at the good end, so were not searched: {names(new)}."
        )
        yield Note("no_result_at_good", message, prominent=True)
    if search.drifted is not None:
        message = (
            f"The machine had changed its speed by run {search.drifted}. After that, each commit "
            "was measured right after the good end, and only the differences were used."
        )
        yield Note("machine_drifted", message)
