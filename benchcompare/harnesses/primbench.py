"""primbench, the harness of current rocPRIM. Its filter is a C++ regular expression."""

from __future__ import annotations

from benchcompare.harnesses.filters import anchored_regex, batches
from benchcompare.harnesses.harness import Harness, Launch, Order, without_option


class Primbench(Harness):
    program = "./bench"
    marks = (b"primbench",)

    def launches(self, order: Order) -> list[Launch]:
        command = without_option(order.command, "--json-out")
        commands = [
            [*without_option(command, "--filter"), "--filter", anchored_regex(names)]
            for names in batches(case.name for case in order.cases or ())
        ]
        return [
            Launch([*words, "--json-out", str(order.results(index))], (order.results(index),))
            for index, words in enumerate(commands or [command])
        ]


HARNESS = Primbench()
