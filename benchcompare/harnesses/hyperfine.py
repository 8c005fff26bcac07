"""hyperfine, which always runs every command that it is given."""

from __future__ import annotations

from collections.abc import Sequence

from benchcompare.core.model import Case
from benchcompare.harnesses.harness import Harness, Launch, Order, runs_program, without_option


class Hyperfine(Harness):
    def recognises(self, command: Sequence[str]) -> bool:
        return runs_program(command, "hyperfine")

    def launches(self, order: Order) -> list[Launch]:
        command = without_option(order.command, "--export-json")
        return [Launch([*command, "--export-json", str(order.results())], (order.results(),))]

    def rerun_command(self, cases: Sequence[Case]) -> str | None:
        """A result's name may be any text, so it is never offered as a command to run."""
        return None


HARNESS = Hyperfine()
