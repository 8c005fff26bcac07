"""A comparison's first lines: the answer, what explains it, and the overall figures."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from benchcompare.core import phrases
from benchcompare.core.phrases import counted
from benchcompare.render.view import Fact, Headline, Tone
from benchcompare.reports.comparison import Pattern, Payoff, Result, Totals

_LENGTH = 80
_KINDS = 3  # Of recommendation, named at the top.
_NOT_NOISE = ("failed", "missing")  # These rules do not rest on a time.
_UNPAID: tuple[Payoff, ...] = ("backfired", "no_gain")


def headline(result: Result) -> Headline:
    gate, notes = result.gate, {note.code: note for note in result.notes}
    if gate.passed and "identical_sides" in notes:
        return Headline("PASS", "nothing new was measured; base and head are identical", "warn")
    concerns = _concerns(result)
    if not gate.passed:
        parts = [reason.summary or reason.rule for reason in gate.reasons]
        parts += ["so the gate failed"] * (gate.status == "undecided")
    elif gate.status == "undecided":
        count = sum(
            bool(r.more_runs) or "inconclusive" in (r.verdict, r.payoff) for r in result.kernels
        )
        parts = [f"{counted(count, 'kernel')} not settled", "gate passed"]
    else:
        parts = [] if concerns else _all_well(result)
    if copied := notes.get("copied_values"):
        parts.insert(len(parts) * (not gate.passed), f"{copied.subject} agree to the last digit")
    parts += concerns
    is_certain = gate.reasons and all(reason.rule in _NOT_NOISE for reason in gate.reasons)
    is_unconfirmed = "unconfirmed" in notes and notes["unconfirmed"].prominent
    suffix = " (unconfirmed)" if is_unconfirmed and not is_certain else ""
    status = gate.status.upper()
    while len(parts) > 1 and len(f"{status}: {', '.join(parts)}{suffix}") > _LENGTH:
        parts, suffix = parts[:-1], suffix if suffix.startswith(",") else f", and more{suffix}"
    is_clean = gate.status == "pass" and not concerns and not copied
    tone: Tone = "good" if is_clean and (result.base or recommended(result.summary)) else "warn"
    return Headline(status, ", ".join(parts) + suffix, tone if gate.passed else "bad")


def _concerns(result: Result) -> list[str]:
    """What is wrong and yet breaks no rule, with why it does not."""
    let_through: Counter[str] = Counter()
    for row in result.kernels:
        if row.fails or row.verdict not in ("regressed", "failed", "missing"):
            continue
        if row.accepted:
            let_through["accepted as slower"] += 1
        elif any(remark.code == "failed_before" for remark in row.remarks):
            let_through["broken in base too"] += 1
        else:
            let_through[f"{row.verdict} but {'muted' if row.muted else 'allowed'}"] += 1
    parts = [f"{count:,} {words}" for words, count in let_through.items()]
    if result.gate.passed and set(let_through) == {"broken in base too"}:
        parts.insert(0, "nothing newly broken")
    payoffs, gated = result.summary.payoffs, {reason.rule for reason in result.gate.reasons}
    if unpaid := sum(payoffs.get(name, 0) for name in _UNPAID if name not in gated):
        parts.append(f"{counted(unpaid, 'recommendation')} did not pay off")
    if "implausible" in payoffs and "implausible" not in gated:
        parts.append(f"{payoffs['implausible']:,} implausible but allowed")
    return parts


def _all_well(result: Result) -> list[str]:
    summary, verdicts = result.summary, result.summary.verdicts
    gain = result.settings.get("require_gain")
    parts = [f"the required gain of {gain.removesuffix('%')}% is met"] if gain else []
    if result.base:
        compared = counted(summary.kernels - verdicts.get("added", 0), "kernel")
        others = [f"{n:,} {v}" for v, n in reversed(verdicts.items()) if v in ("improved", "added")]
        return [*parts, f"no regression in {compared}", *others]
    if count := recommended(summary):
        paid = summary.payoffs.get("paid_off", 0)
        return [*parts, f"{paid:,} of {counted(count, 'recommendation')} paid off"]
    return [f"{counted(summary.kernels, 'kernel')} read", "no recommendation to audit"]


def findings(result: Result) -> Iterator[str]:
    """Where the changes are, why the gate failed, and which kinds of advice mostly did."""
    for pattern in result.patterns:
        yield _pattern(pattern, result.summary)
    for reason in result.gate.reasons:
        yield reason.message
    failed = (row.attributes or {} for row in result.kernels if row.verdict == "failed")
    if causes := Counter(fields["failure"] for fields in failed if "failure" in fields):
        yield f"Failures: {', '.join(f'{n:,} {cause}' for cause, n in causes.most_common(6))}."
    for kind in result.categories[:_KINDS]:
        paid, tried = kind.payoffs.get("paid_off", 0), recommended(kind)
        if 2 * sum(kind.payoffs.get(name, 0) for name in _UNPAID) > tried > 1:
            lost = f", {phrases.quantity(kind.time_lost)} lost" if kind.time_lost else ""
            yield f"Recommendations of the kind {kind.name}: {paid:,} of {tried:,} paid off{lost}."


def _pattern(pattern: Pattern, summary: Totals) -> str:
    where = " and ".join(map(_condition, pattern.where, pattern.where.values()))
    total, noun = summary.verdicts.get("regressed", 0), "regressions"
    if pattern.subject == "payoff":
        total = sum(summary.payoffs.get(name, 0) for name in _UNPAID)
        noun = "recommendations that did not pay off"
    sizes = f"{phrases.change(pattern.ratio)}, against {phrases.change(pattern.rest_ratio)}"
    if pattern.regressed == total:
        return f"All {total:,} {noun} have {where}: {sizes} for the rest."
    share = f"{pattern.regressed:,} of the {total:,} {noun}"
    return (
        f"The {pattern.kernels:,} kernels with {where} did worse: {sizes} for the rest ({share})."
    )


def _condition(field: str, value: str) -> str:
    if value.startswith(("<=", ">=")):
        return f"{field}{value}"
    low, is_range, high = value.partition("..")
    return f"{field} from {low} to {high}" if is_range else f"{field}={value}"


def recommended(totals: Totals) -> int:
    return sum(count for payoff, count in totals.payoffs.items() if payoff != "not_recommended")


def geomean_change(totals: Totals) -> str:
    if totals.ratio_geomean is None:
        return ""
    interval = phrases.change_range(totals.ratio_geomean_low, totals.ratio_geomean_high)
    return phrases.change(totals.ratio_geomean) + (f" ({interval})" if interval else "")


def geomean_speedup(value: float | None, low: float | None, high: float | None) -> str:
    if value is None:
        return ""
    return f"{value:.3f}x" + (f" ({low:.3f} to {high:.3f})" if low and high else "")


def facts(result: Result) -> Iterator[Fact]:
    summary = result.summary
    yield _kernels(result)
    if change := geomean_change(summary):
        total = f"total {phrases.change(summary.total_ratio)}" if summary.total_ratio else ""
        label = "Rate" if summary.higher_is_better else "Time" if total else "Cost"
        yield Fact(label, f"geomean {change}", total)
    if recommended(summary):
        yield from _payoffs(summary)
    yield from _kernelbench(result)
    if cost := result.cost:
        yield Fact(
            "Measured",
            f"{cost.runs_per_side:.2f} runs a side, in {counted(cost.rounds, 'round')}",
            f"{cost.measurements:,} kernel runs, against {cost.measurements_at_ten_runs:,} "
            "for ten runs of everything",
        )
    for label, source in (("Base", result.base), ("Head", result.head)):
        if source and source.title:
            yield Fact(label, source.title)
    if config := result.settings.get("config"):
        yield Fact("Config", config, f"fails on {result.settings.get('fail_on')}")


def _kernels(result: Result) -> Fact:
    summary = result.summary
    counts = ", ".join(f"{count:,} {verdict}" for verdict, count in summary.verdicts.items())
    runs = counted(result.head.runs, "run")
    if result.base:
        same = result.base.runs == result.head.runs
        runs = f"{runs} a side" if same else f"{runs} of head, {result.base.runs:,} of base"
    details = [runs, f"threshold {phrases.percent(result.threshold)}"]
    if result.metrics:
        details.append(f"metric {phrases.listed(result.metrics)}")
    if not result.machines and result.kernels and result.kernels[0].machine:
        details.append(f"on {result.kernels[0].machine}")
    return Fact("Kernels", counts if result.base else f"{summary.kernels:,}", "; ".join(details))


def _payoffs(summary: Totals) -> Iterator[Fact]:
    saved, lost = map(phrases.quantity, (summary.time_saved, summary.time_lost))
    paid, tried = (
        summary.payoffs.get("paid_off", 0),
        counted(recommended(summary), "recommendation"),
    )
    times = f"saved {saved}, lost {lost}" if summary.time_saved or summary.time_lost else ""
    yield Fact("Payoff", f"{paid:,} of {tried} paid off", times)
    if summary.speedup_weighted:
        weighted = geomean_speedup(
            summary.speedup_weighted, summary.speedup_weighted_low, summary.speedup_weighted_high
        )
        plain = geomean_speedup(
            summary.speedup_geomean, summary.speedup_geomean_low, summary.speedup_geomean_high
        )
        yield Fact("Speedup", f"geomean {weighted} weighted", f"{plain} unweighted")


def _kernelbench(result: Result) -> Iterator[Fact]:
    if fast_p := result.summary.fast_p:
        yield Fact(
            "fast_p",
            ", ".join(f"{share:.2f} at {p}" for p, share in list(fast_p.items())[:10]),
            "the share of all problems that are correct and over p times as fast as the baseline",
        )
    if baseline := result.head.environment.get("baseline"):
        yield Fact("Baseline", baseline)
