"""Pass, undecided or fail: apply the rules that are in force to findings that are already made."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from benchcompare.analysis.rules import KERNEL_RULES, Breach
from benchcompare.analysis.verdicts.findings import Findings
from benchcompare.core import phrases
from benchcompare.core.errors import SettingsError
from benchcompare.core.model import Bools
from benchcompare.core.settings import Settings, choices
from benchcompare.reports.comparison import Row, labeller
from benchcompare.reports.report import Gate, Reason, Status

_NAMED = 3  # Kernels in one reason.


def rules_in_force(settings: Settings) -> list[str]:
    """The kernel rules that are on. A name that is no rule is an error."""
    optional = [name for name, rule in KERNEL_RULES.items() if rule.default is not None]
    active = {name for name in optional if KERNEL_RULES[name].default}
    for choice in settings.rule_choices:
        where = f"{choice.where}: " if choice.where else ""
        added = _named(choice.fail_on, optional, f"{where}fail-on")
        allowed = _named(choice.allow, optional, f"{where}allow")
        if both := ", ".join(sorted(added & allowed)):
            raise SettingsError(f"{where}{both} is given to both fail-on and allow")
        if "all" in added:
            active = set(optional) - allowed
        else:
            active = added if "all" in allowed else (active | added) - allowed
    if settings.max_speedup_drop is not None:
        active.add("max_speedup_drop")
    return [name for name in KERNEL_RULES if name in active]


def _named(given: Iterable[str], known: list[str], option: str) -> set[str]:
    names = {name.lower().replace("-", "_") for name in given}
    for name in sorted(names - {*known, "all"}):
        raise SettingsError(f"{option}: unknown rule {name!r}; {choices(name, known)}")
    return names


def broken_rules(findings: Findings) -> dict[str, Bools]:
    """The kernels that break each rule."""
    broken = {}
    for name in rules_in_force(findings.settings):
        rule = KERNEL_RULES[name]
        if rule.default and findings.identical:
            continue  # Nothing new was measured, and the headline says so.
        exempt = findings.limits.muted | (findings.accepted.kernels & rule.acceptable)
        if (kernels := rule.test(findings) & ~exempt).any():
            broken[name] = kernels
    return broken


def gate_of(rows: Sequence[Row], breaches: Mapping[str, Breach], is_open: bool) -> Gate:
    """`is_open` says whether any kernel is undecided, even if that breaks no rule."""
    by_rule: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        for name in row.fails:
            by_rule[name].append(row)
    names = [name for name in KERNEL_RULES if name in by_rule]
    reasons = [reason for name in names for reason in _reasons(name, by_rule[name], rows)]
    reasons += (Reason(name, one.message, one.summary) for name, one in breaches.items())
    statuses = [KERNEL_RULES[name].status for name in names]
    statuses += (breach.status for breach in breaches.values())
    return Gate(not reasons, reasons, worst_status([*statuses, "undecided" if is_open else "pass"]))


def worst_status(statuses: Iterable[Status]) -> Status:
    return max(statuses, key=("pass", "undecided", "fail").index)


def _reasons(name: str, rows: list[Row], every: Sequence[Row]) -> Iterator[Reason]:
    """Builds that failed are the cause of those that were cancelled, so they come first."""
    rule, label = KERNEL_RULES[name], labeller(every)
    unbuilt = [row for row in rows if any(r.code == "build_failed" for r in row.remarks)]
    if unbuilt:
        named = _listed([(label(row), row.reason) for row in unbuilt[:_NAMED]], len(unbuilt))
        subject = phrases.counted(len(unbuilt), "kernel")
        yield Reason(name, f"{subject} did not build: {named}.", f"{len(unbuilt):,} did not build")
    if cancelled := [label(row) for row in rows if row.cancelled]:
        subject = phrases.counted(len(cancelled), "build was", "builds were")
        message = f"{subject} cancelled: {phrases.listed(cancelled)}."
        yield Reason(name, message, f"{len(cancelled):,} cancelled")
    explained = set(map(id, unbuilt))
    if not (rows := [row for row in rows if id(row) not in explained and not row.cancelled]):
        return
    if size := rule.size:
        rows.sort(key=lambda row: -size(row)[0])
    named = _listed([(label(row), size and size(row)[1]) for row in rows[:_NAMED]], len(rows))
    subject = phrases.counted(len(rows), rule.one, rule.several)
    yield Reason(name, f"{subject}: {named}. {rule.advice}".strip(), f"{len(rows):,} {rule.word}")


def _listed(named: list[tuple[str, str | None]], count: int) -> str:
    shown = [phrases.listed([name]) + (f" ({detail})" if detail else "") for name, detail in named]
    return ", ".join(shown) + (f" and {count - len(shown):,} more" if count > len(shown) else "")
