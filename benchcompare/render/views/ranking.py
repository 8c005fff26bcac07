"""The report of `rank`."""

from __future__ import annotations

from collections.abc import Iterator

from benchcompare.core import phrases
from benchcompare.core.phrases import counted, listed
from benchcompare.render.names import shortened
from benchcompare.render.view import Column, Fact, Headline, Page, Table
from benchcompare.reports.ranking import Candidate, Choice, Ranking

_NAME_LENGTH = 30  # Of a candidate, in a cell.


def page(result: Ranking) -> Page:
    scope = (
        f"{counted(len(result.candidates), 'candidate')}, {counted(len(result.kernels), 'kernel')}"
    )
    return Page(
        headline=_headline(result),
        findings=list(_findings(result)),
        notes=result.notes,
        tables=[_candidates(result), _kernels(result)],
        facts=[
            Fact("Ranked", scope, f"threshold {phrases.percent(result.threshold)}"),
            Fact("Base", result.base),
        ],
    )


def _headline(result: Ranking) -> Headline:
    first = result.candidates[0]
    speedup = f"{phrases.factor(first.speedup_geomean or 1)} as fast as base"
    if any(note.code == "unconfirmed" for note in result.notes):
        speedup += " (unconfirmed)"
    if result.winner:
        return Headline(
            "BEST", f"{listed([result.winner])}, {speedup}", "warn" if first.failed else "good"
        )
    tied = [candidate.name for candidate in result.candidates if candidate.best]
    return Headline("TIED", f"{listed(tied)}, about {speedup}", "plain")


def _findings(result: Ranking) -> Iterator[str]:
    first = result.candidates[0]
    if beaten := sum(first.name not in choice.best for choice in result.kernels if choice.best):
        yield (
            f"Choosing the best for each kernel would be {result.choice_speedup:.3f}x as fast as "
            f"{first.name} alone, which is beaten on {counted(beaten, 'kernel')}."
        )
    else:
        yield f"Choosing for each kernel would gain nothing: {first.name} is never clearly beaten."
    slower = [
        choice.kernel
        for choice in result.kernels
        if (_speedup(choice) or 1) * (1 + result.threshold) < 1
    ]
    if slower:
        count = counted(len(slower), "kernel")
        yield f"Base is faster than every candidate on {count}: {listed(slower)}."
    if first.failed:
        yield "Every candidate fails or lacks some kernel, so those that lack fewest come first."


def _candidates(result: Ranking) -> Table[Candidate]:
    return Table(
        key="candidates",
        title="Candidates, best first",
        tone="plain",
        noun="candidate",
        items=result.candidates,
        name=lambda one: one.name,
        columns=[
            Column("speedup", lambda one: phrases.factor(one.speedup_geomean or 1)),
            Column(
                "95% range",
                lambda one: phrases.factor_range(one.speedup_geomean_low, one.speedup_geomean_high),
            ),
            Column("wins", lambda one: f"{one.wins:,}"),
            Column("ties", lambda one: f"{one.ties:,}"),
            Column(
                "overall",
                lambda one: ("best" if result.winner else "tied") * one.best,
                lambda one: "good",
            ),
        ],
        remark=lambda one: f"failed or missing: {listed(one.failed)}" if one.failed else "",
    )


def _kernels(result: Ranking) -> Table[Choice]:
    """Those that would gain most from another candidate than the overall best come first."""
    leader = result.candidates[0].name
    short = shortened((candidate.name for candidate in result.candidates), _NAME_LENGTH)
    several_suites = len({choice.suite for choice in result.kernels}) > 1

    def regret(choice: Choice) -> float:
        if leader in choice.best or not choice.best:
            return 0
        return (_speedup(choice) or 1) / (choice.speedups[leader] or 1e-9)

    def name(choice: Choice) -> str:
        text = f"{choice.suite}/{choice.kernel}" if several_suites else choice.kernel
        return f"{text} on {choice.machine}" if choice.machine else text

    def value(number: float | None, choice: Choice) -> str:
        return "" if number is None else phrases.quantity(number, choice.unit)

    return Table(
        key="kernels",
        title="The best for each kernel",
        tone="plain",
        items=sorted(result.kernels, key=regret, reverse=True),
        name=name,
        columns=[
            Column("base", lambda choice: value(choice.base, choice)),
            Column("fastest", lambda choice: value(choice.value, choice)),
            Column("speedup", lambda choice: phrases.factor(s) if (s := _speedup(choice)) else ""),
            Column(
                "best",
                lambda choice: short[choice.best[0]] if choice.best else "none",
            ),
        ],
        remark=lambda choice: (
            f"tied with {listed([short[name] for name in choice.best[1:]])}"
            if choice.best[1:]
            else ""
        ),
    )


def _speedup(choice: Choice) -> float | None:
    return choice.speedups[choice.best[0]] if choice.best else None
