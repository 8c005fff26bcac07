"""Caveats on a whole comparison. The prominent ones belong at the top of every report."""

from __future__ import annotations

import math
from collections.abc import Iterator
from shlex import quote

import numpy as np

from benchcompare.analysis.verdicts.findings import Findings
from benchcompare.analysis.verdicts.reasons import baseline_change
from benchcompare.core import phrases
from benchcompare.core.notes import Note
from benchcompare.core.settings import Settings
from benchcompare.reports.comparison import Source
from benchcompare.stats.decision import CONFIRMING_RUNS
from benchcompare.stats.levels import middle

_RENAME_CANDIDATES = 200  # a side; the search is quadratic
_RENAME_SIMILARITY = 0.7
_COPIED_VALUES = 20


def notes_on(
    findings: Findings, settings: Settings, base: Source | None, head: Source, identical: bool
) -> Iterator[Note]:
    if identical:
        message = "Base and head are the same bytes, so nothing new was measured."
        yield Note("identical_sides", message, prominent=True)
    if base:
        yield from _environment(base, head)
    elif settings.max_speedup_drop is not None or settings.max_total is not None:
        message = "With one side, --max-speedup-drop and --max-total have nothing to check."
        yield Note("rule_needs_base", message, prominent=True)
    yield from findings.data.notes
    yield from findings.change.notes
    yield from _unconfirmed(findings)
    yield from _baselines_moved(findings)
    if not identical:
        yield from _copied_values(findings)
    yield from _renames(findings)
    yield from findings.presence.notes
    yield from findings.limits.notes
    for pattern, chosen in findings.limits.matches if base else ():
        if not (chosen & findings.presence.missing).any():
            yield Note("unused_exemption", f"--allow-missing {pattern} matches no missing kernel.")


def _environment(base: Source, head: Source) -> Iterator[Note]:
    differences = [
        f"{key} is {value} in base and {head.environment[key]} in head"
        for key, value in base.environment.items()
        if head.environment.get(key, value) != value
    ]
    if differences:
        message = f"The sides were measured differently: {'; '.join(differences)}."
        yield Note("environment_differs", message, prominent=True)


def _unconfirmed(findings: Findings) -> Iterator[Note]:
    evidence = [*findings.change.decision.evidence, *findings.payoffs.decision.evidence]
    single, samples = evidence.count("single"), evidence.count("samples")
    if not single and not samples:
        return
    rests_on = "one run, so the threshold alone decides"
    if samples > single:
        rests_on = "repeats inside one run, which understate noise"
    all_of_them = single + samples + evidence.count(None) == len(evidence)
    subject = "these results rest" if all_of_them else "some results rest"
    yield Note(
        "unconfirmed",
        f"Unconfirmed: {subject} on {rests_on}. To confirm, give {CONFIRMING_RUNS} runs a side "
        "or use benchcompare measure.",
        prominent=all_of_them,
    )


def _baselines_moved(findings: Findings) -> Iterator[Note]:
    moved = baseline_change(findings)
    moved = moved[np.isfinite(moved)]
    threshold = math.log1p(middle(findings.limits.threshold))
    if len(moved) >= 2 and abs(typical := middle(moved)) > threshold:
        yield Note(
            "baselines_moved",
            f"The untouched baselines moved too ({phrases.change(math.exp(typical))} at the "
            "median), which points to the machine or toolchain.",
            prominent=True,
        )


def _copied_values(findings: Findings) -> Iterator[Note]:
    """Some result files accumulate rows, and keep those that were not run again."""
    change = findings.change
    precise = change.base != np.round(change.base)
    if (count := int((precise & (change.base == change.head)).sum())) >= _COPIED_VALUES:
        message = f"{count:,} kernels agree to the last digit, so they may not have been rerun."
        yield Note("copied_values", message)


def _renames(findings: Findings) -> Iterator[Note]:
    data, presence = findings.data, findings.presence
    gone = data.kernels[presence.missing & ~findings.limits.may_be_missing][:_RENAME_CANDIDATES]
    new = data.kernels[presence.added & ~presence.worked_in_base][:_RENAME_CANDIDATES].tolist()
    if not new or not len(gone):
        return
    from difflib import get_close_matches

    pairs = []
    for name in gone[:10]:
        short = {candidate[:200]: candidate for candidate in new if candidate != name}
        if close := get_close_matches(name[:200], short, 1, _RENAME_SIMILARITY):
            pairs.append(f"{name}={short[close[0]]}")
            new.remove(short[close[0]])
    if pairs:
        options = " ".join(f"--rename {quote(pair)}" for pair in pairs)
        yield Note("likely_rename", f"If kernels were renamed, match them with: {options}")
