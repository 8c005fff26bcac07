"""The report of `bisect`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from benchcompare.core import phrases
from benchcompare.core.phrases import clipped, counted, listed
from benchcompare.render.view import Column, Fact, Headline, Page, Step, Table
from benchcompare.reports.bisection import Bisection, Culprit, Revision

_CHART_WIDTH = 21  # In characters.
_SUBJECT_LENGTH = 72


def page(result: Bisection) -> Page:
    tables: list[Table[Revision] | Table[int]] = []
    for number, culprit in enumerate(result.culprits, 1):
        tables += _chart(result, culprit, number), _kernels(culprit, number)
    good, bad = _short(result.commits[0].commit), _short(result.commits[-1].commit)
    measured = counted(sum(one.runs > 0 for one in result.commits), "commit")
    return Page(
        headline=_headline(result),
        findings=[_finding(result, culprit) for culprit in result.culprits],
        notes=result.notes,
        tables=tables,
        facts=[
            Fact("Searched", f"{good}..{bad}", counted(len(result.commits) - 1, "commit")),
            Fact("Cost", f"{counted(result.runs, 'run')} of {measured}"),
        ],
        steps=list(_steps(result)),
    )


def _headline(result: Bisection) -> Headline:
    named = [_short(culprit.commit) for culprit in result.culprits if culprit.commit]
    slower = counted(len({name for one in result.culprits for name in one.kernels}), "kernel")
    if not result.conclusive:
        ranges = len(result.culprits) - len(named)
        found = [counted(len(named), "commit")] * bool(named) + [counted(ranges, "range")] * bool(
            ranges
        )
        detail = (
            f"{slower} slowed, traced to {' and '.join(found)}" if found else "it stopped early"
        )
        return Headline("UNDECIDED", detail, "warn")
    if named:
        return Headline("FOUND", f"{slower} slowed at {listed(named)}", "bad")
    if result.too_noisy:
        noisy = counted(len(result.too_noisy), "kernel is", "kernels are")
        return Headline(
            "UNDECIDED", f"no slowdown was found, but {noisy} too noisy to tell", "warn"
        )
    scope, threshold = counted(result.kernels, "kernel"), phrases.percent(result.threshold)
    return Headline("CLEAN", f"no slowdown over {threshold} was found in {scope}", "good")


def _finding(result: Bisection, culprit: Culprit) -> str:
    what = f"{listed(culprit.kernels)} {phrases.change(culprit.ratio)}"
    if culprit.commit:
        return f"{_described(culprit.commit, culprit.subject)}: {what}."
    inside = _inside(result, culprit)
    skipped = sum(one.skipped for one in inside)
    why = f", of which {skipped:,} could not be measured" if skipped else ""
    return f"Somewhere in {_range(culprit)} ({counted(len(inside), 'commit')}{why}): {what}."


def _chart(result: Bisection, culprit: Culprit, number: int) -> Table[Revision]:
    """A row for each commit that was measured, with a dot for each run."""
    runs = defaultdict(list)
    for point in culprit.points:
        runs[point.commit].append(point.ratio)
    levels = [1.0, *map(median, runs.values())]
    margin = (max(levels) - min(levels)) / 6 or 0.01
    low, high = min(levels) - margin, max(levels) + margin
    suspects = {one.commit for one in _inside(result, culprit)}

    def dots(revision: Revision) -> str:
        cells = ["·"] * _CHART_WIDTH
        for ratio in runs[revision.commit]:
            place = round((ratio - low) / (high - low) * (_CHART_WIDTH - 1))
            cell = min(max(place, 0), _CHART_WIDTH - 1)
            cells[cell] = "●" if place == cell else "<" if place < 0 else ">"
        return "".join(cells)

    def typical(revision: Revision) -> str:
        return phrases.change(median(runs[revision.commit]))

    return Table(
        key=f"culprit-{number}",
        title=f"Every run of {listed(culprit.kernels, 1)}, oldest commit first",
        tone="bad" if culprit.commit else "warn",
        noun="commit",
        items=[one for one in result.commits if one.commit in runs],
        name=lambda one: _short(one.commit) + " ←" * (one.commit == culprit.commit),
        columns=[
            Column("runs", lambda one: str(len(runs[one.commit]))),
            Column("change", typical, lambda one: "bad" if one.commit in suspects else "plain"),
            Column("faster … slower", dots),
        ],
    )


def _kernels(culprit: Culprit, number: int) -> Table[int]:
    place = f"at {_short(culprit.commit)}" if culprit.commit else f"in {_range(culprit)}"
    return Table(
        key=f"kernels-{number}",
        title=f"Slower {place}",
        tone="plain",
        folded=True,
        items=range(len(culprit.kernels) if len(culprit.kernels) > 1 else 0),
        name=culprit.kernels.__getitem__,
        columns=[Column("step", lambda index: phrases.change(culprit.ratios[index]))],
    )


def _steps(result: Bisection) -> Iterator[Step]:
    if result.stopped != "settled":
        yield Step(
            "Next: to go on from here, run the same command with --resume and a higher limit"
        )
    for culprit in result.culprits if result.commits[0].subject is not None else ():
        if culprit.commit:
            yield Step("See the change", f"git show {_short(culprit.commit)}")
        else:
            yield Step("See the candidates", f"git log --first-parent --stat {_range(culprit)}")


def _inside(result: Bisection, culprit: Culprit) -> list[Revision]:
    good, bad = map([one.commit for one in result.commits].index, culprit.range)
    return result.commits[good + 1 : bad + 1]


def _range(culprit: Culprit) -> str:
    return "..".join(map(_short, culprit.range))


def _described(commit: str, subject: str | None) -> str:
    return _short(commit) + (f" ({clipped(subject, _SUBJECT_LENGTH)})" if subject else "")


def _short(commit: str) -> str:
    """From Python, a commit may have any name."""
    return commit[:9] if len(commit) >= 40 and commit.isalnum() else commit
