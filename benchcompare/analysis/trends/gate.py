"""The gate of `trends`, which reads the same lists that the reports show."""

from __future__ import annotations

from collections.abc import Sequence

from benchcompare.core import phrases
from benchcompare.core.notes import Note
from benchcompare.reports.report import Gate, Reason, Status
from benchcompare.reports.trends import Absent, Finding, Standing, TrackRecord


def gate_of(
    standing: Sequence[Standing],
    absent: Sequence[Absent],
    record: TrackRecord,
    doubts: Sequence[Note],
    recent: int | None,
) -> Gate:
    """Only what began in the last `recent` runs fails. An older slowdown is then let be."""
    slower = [row for row in standing if not row.muted]
    lacking = [row for row in absent if not row.muted]
    backfiring = any(row.backfiring and not row.muted for row in record.repeat_offenders)
    is_open = bool(lacking or backfiring or doubts)
    if recent is None:
        return Gate(passed=True, reasons=[], status="undecided" if is_open or slower else "pass")

    slower = [row for row in slower if row.runs_ago <= recent]
    lacking = [row for row in lacking if row.runs_ago <= recent]
    broken: dict[tuple[str, str], Sequence[Finding]] = {
        ("regressed", "slower"): [row for row in slower if row.confirmed],
        ("failed", "failing"): [row for row in lacking if row.state == "failing"],
        ("missing", "gone"): [row for row in lacking if row.state == "gone"],
        ("suspect", "slower but unconfirmed"): [row for row in slower if not row.confirmed],
    }
    reasons = [_reason(rule, state, rows, recent) for (rule, state), rows in broken.items() if rows]
    status: Status = "undecided" if reasons or is_open else "pass"
    if any(reason.rule != "suspect" for reason in reasons):
        status = "fail"
    return Gate(passed=not reasons, reasons=reasons, status=status)


def _reason(rule: str, state: str, rows: Sequence[Finding], recent: int) -> Reason:
    names = phrases.listed(list(dict.fromkeys(row.kernel for row in rows)))
    count, window = phrases.counted(len(rows), "kernel"), phrases.counted(recent, "run")
    return Reason(
        rule=rule,
        message=f"{count} newly {state} in the last {window}: {names}.",
        summary=f"{len(rows):,} newly {state}",
    )
