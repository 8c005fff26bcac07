"""Pass or fail: apply the rules that are switched on to findings that are already made."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

import numpy as np

from benchcompare.analysis.verdicts.findings import Findings
from benchcompare.core import phrases
from benchcompare.core.model import Bools, Build
from benchcompare.core.settings import DEFAULT_RULES, Settings
from benchcompare.reports.comparison import Gate, Reason, Rule, Totals

# Rule -> what is said of one kernel, what of several, and the remedy.
_WORDING = {
    "regressed": ("kernel regressed", "kernels regressed", ""),
    "failed": ("kernel that worked in base failed", "kernels that worked in base failed", ""),
    "missing": (
        "kernel is missing from head",
        "kernels are missing from head",
        " A crashed kernel is often just left out. If it was removed on purpose, pass "
        "--allow-missing PATTERN.",
    ),
    "suspect": (
        "kernel is too noisy to confirm, but far slower",
        "kernels are too noisy to confirm, but far slower",
        " Rerun to settle it.",
    ),
    "implausible": (
        "time is implausible, over 50x faster",
        "times are implausible, over 50x faster",
        " Usually the kernel did not run. If the gain is real, pass --allow implausible.",
    ),
    "inconclusive": ("kernel is undecided", "kernels are undecided", " Rerun to settle it."),
    "backfired": ("recommendation backfired", "recommendations backfired", ""),
    "no_gain": ("recommendation gained nothing", "recommendations gained nothing", ""),
    "max_speedup_drop": ("speedup fell too far", "speedups fell too far", ""),
}


def broken_rules(
    findings: Findings, settings: Settings, identical: bool, unsettled: Bools | None = None
) -> dict[Rule, Bools]:
    """The kernels that break each rule. `unsettled` are those `measure` had to leave open."""
    change, payoff = findings.change, findings.payoffs.payoff
    undecided = change.verdict == "inconclusive"
    blatant = change.decision.blatant if unsettled is None else change.decision.blatant | unsettled
    kernels: dict[Rule, Bools] = {
        "regressed": change.verdict == "regressed",
        "failed": findings.presence.failed & findings.presence.worked_in_base,
        "missing": findings.presence.missing & ~findings.limits.may_be_missing,
        "suspect": undecided & blatant,
        "implausible": change.implausible | (payoff == "implausible"),
        "inconclusive": undecided if findings.data.base else payoff == "inconclusive",
        "backfired": findings.payoffs.decision.alarming & findings.payoffs.counted,
        "no_gain": payoff == "no_gain",
    }
    active = [r for r in kernels if r in settings.rules and not (identical and r in DEFAULT_RULES)]
    if findings.speedup_drop:
        kernels["max_speedup_drop"] = findings.speedup_drop.alarming & ~findings.presence.failed
        active.append("max_speedup_drop")
    found = {rule: kernels[rule] & ~findings.limits.muted for rule in active}
    return {rule: chosen for rule, chosen in found.items() if chosen.any()}


def decide(
    findings: Findings,
    broken: dict[Rule, Bools],
    summary: Totals,
    settings: Settings,
    builds: dict[int, Build],
) -> Gate:
    reasons = [
        reason
        for rule, kernels in broken.items()
        for reason in _reasons(findings, rule, np.flatnonzero(kernels).tolist(), builds)
    ]
    reasons += _limits_exceeded(findings, summary, settings)
    return Gate(not reasons, reasons)


def _reasons(
    findings: Findings, rule: Rule, columns: list[int], builds: dict[int, Build]
) -> Iterator[Reason]:
    labels = findings.data.labels
    if rule == "missing" and builds:
        cancelled = [labels[c] for c in columns if c in builds and builds[c].cancelled]
        causes = [c for c in columns if c in builds and not builds[c].cancelled]
        if causes:
            named = _named(findings, causes, lambda column: builds[column].reason)
            yield Reason(rule, f"{phrases.counted(len(causes), 'kernel')} did not build: {named}.")
        if cancelled:
            subject = phrases.counted(len(cancelled), "build was", "builds were")
            yield Reason(rule, f"{subject} cancelled: {phrases.listed(cancelled)}.")
        if not (columns := [column for column in columns if column not in builds]):
            return
    ratio = findings.change.head / findings.change.base
    order, detail = (
        findings.change.decision.contrast.change,
        lambda c: phrases.change(ratio.item(c)),
    )
    speedup, old = findings.payoffs.speedup, findings.base_payoffs
    if rule in ("backfired", "no_gain") or not findings.data.base:
        order, detail = -speedup, lambda c: phrases.factor(speedup[c])
    if rule == "max_speedup_drop" and old and findings.speedup_drop:
        was, now = np.nan_to_num(old.speedup, nan=1.0), np.nan_to_num(speedup, nan=1.0)
        order = findings.speedup_drop.contrast.change
        detail = lambda c: f"{phrases.factor(was[c])} to {phrases.factor(now[c])}"  # noqa: E731
    one, several, remedy = _WORDING[rule]
    if rule in ("missing", "failed", "implausible"):
        named = phrases.listed(labels[columns].tolist())
    else:
        named = _named(findings, sorted(columns, key=lambda column: -order[column]), detail)
    yield Reason(rule, f"{phrases.counted(len(columns), one, several)}: {named}.{remedy}")


def _named(findings: Findings, columns: list[int], detail: Callable[[int], str]) -> str:
    shown = [f"{phrases.listed([findings.data.labels[c]])} ({detail(c)})" for c in columns[:3]]
    return ", ".join(shown) + (f" and {len(columns) - 3:,} more" if len(columns) > 3 else "")


def _limits_exceeded(findings: Findings, summary: Totals, settings: Settings) -> Iterator[Reason]:
    if (least := settings.min_geomean) is not None:
        if (geomean := summary.speedup_weighted) is None:
            message = f"There is no recommended kernel to reach a geomean speedup of {least:g}x."
            yield Reason("min_geomean", message)
        elif geomean < least and not math.isclose(geomean, least):
            message = f"The weighted geomean speedup is {geomean:.3f}x, below {least:g}x."
            yield Reason("min_geomean", message)
    if (most := settings.max_total) is not None and findings.data.base:
        if (total := summary.total_ratio) is None:
            yield Reason("max_total", "There are no matched times to sum for --max-total.")
        elif total > 1 + most and not math.isclose(total, 1 + most):
            limit = phrases.percent(most)
            yield Reason(
                "max_total", f"Total time changed by {phrases.change(total)}, over {limit}."
            )
    if (drop := findings.speedup_drop) and findings.base_payoffs:
        unchecked = findings.base_payoffs.counted & findings.change.matched & (drop.runs == 0)
        if (unchecked := unchecked & ~findings.limits.muted).any():
            names = phrases.listed(findings.data.labels[unchecked].tolist())
            yield Reason("max_speedup_drop", f"Head has no speedup to check for {names}.")
