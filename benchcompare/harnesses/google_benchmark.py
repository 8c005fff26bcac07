"""Google Benchmark. Of a flag that is given twice, it obeys the last."""

from __future__ import annotations

from collections.abc import Sequence

from benchcompare.harnesses.filters import anchored_regex, batches
from benchcompare.harnesses.harness import Harness, Launch, Order


class GoogleBenchmark(Harness):
    program = "./bench"
    banner = r"Time +CPU +Iterations"
    marks = (b"--benchmark_filter", b"libbenchmark.so", b"libbenchmark.1.dylib")

    def recognises(self, command: Sequence[str]) -> bool:
        return any(word.startswith("--benchmark_") for word in command)

    def launches(self, order: Order) -> list[Launch]:
        groups = batches(case.name for case in order.cases or ())
        filters = [[f"--benchmark_filter={anchored_regex(names)}"] for names in groups]
        launches = []
        for index, chosen in enumerate(filters or [[]]):
            results = order.results(index)
            output = [f"--benchmark_out={results}", "--benchmark_out_format=json"]
            launches.append(Launch([*order.command, *chosen, *output], (results,)))
        return launches

    def listing(self, command: list[str]) -> list[str]:
        return [*command, "--benchmark_list_tests=true"]


HARNESS = GoogleBenchmark()
