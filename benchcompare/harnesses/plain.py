"""Any other command. It writes $BENCHCOMPARE_OUT, or else it is timed as a whole."""

from __future__ import annotations

from benchcompare.harnesses.filters import anchored_regex
from benchcompare.harnesses.harness import MAX_LINE_BYTES, Harness, Launch, Order


class Plain(Harness):
    def launches(self, order: Order) -> list[Launch]:
        listed = order.scratch / "kernels.txt"
        listed.write_text("".join(f"{name}\n" for name in _names(order)), encoding="utf-8")
        variables = {
            "BENCHCOMPARE_OUT": str(order.results()),
            "BENCHCOMPARE_KERNELS": str(listed),
            "BENCHCOMPARE_FILTER": python_regex(order),
        }
        return [Launch(order.command, (order.results(),), variables)]


def python_regex(order: Order) -> str:
    """It works for a search and for a whole match. Too long a list selects more, never less."""
    regex = anchored_regex(_names(order))
    if order.cases and len(regex.encode()) < MAX_LINE_BYTES and "\0" not in regex:
        return regex
    if order.filter is None:
        return ".*"
    pattern = order.filter.pattern
    return pattern if pattern.startswith("(?") else f".*({pattern}).*"  # Flags must come first.


def _names(order: Order) -> list[str]:
    return sorted({case.name for case in order.cases or ()})


HARNESS = Plain()
