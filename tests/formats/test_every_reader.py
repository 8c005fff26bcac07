"""What must hold for every format: no value and no error goes unseen, and reruns join up."""

import csv
import io
import json

import pytest
from perf import inputs, producer_inputs
from support import ROOT, write

from benchcompare import compare

KERNELS = 4
BUILDERS = inputs.FORMATS | producer_inputs.FORMATS
TRACES = inputs.DISPATCH_FORMATS | producer_inputs.DISPATCH_FORMATS


@pytest.fixture
def build(monkeypatch):
    """A format's file of the first `count` kernels, one of which may be slower."""
    usual = inputs.times

    def build(name, seed, count=KERNELS, slowed=0, factor=1):
        def times(size, its_seed, _=False):
            values = usual(max(size, KERNELS), its_seed)[:size]
            values[slowed] *= factor
            return [float(round(value)) for value in values]

        for module in (inputs, producer_inputs):
            monkeypatch.setattr(module, "times", times)
        return (BUILDERS | TRACES)[name](count, seed)

    return build


@pytest.mark.parametrize("name", BUILDERS | TRACES)
def test_any_one_value_ten_times_slower_fails_the_gate(name, build):
    base = write("base", build(name, 1))
    assert compare(base, write("head", build(name, 2))).gate.passed
    noticed = set()
    for kernel in range(KERNELS):
        result = compare(base, write("head", build(name, 2, slowed=kernel, factor=10)))
        (row,) = (row for row in result.kernels if row.verdict == "regressed")
        assert not result.gate.passed and len(result.kernels) == KERNELS
        noticed.add(row.kernel)
    assert len(noticed) == KERNELS


@pytest.mark.parametrize("name", [name for name in BUILDERS | TRACES if "history" not in name])
def test_a_rerun_of_one_kernel_adds_to_that_kernel_alone(name, build):
    for side, seed in (("base", 1), ("head", 20)):
        write(f"{side}/all", build(name, seed))
    before = {row.kernel: row.head_runs for row in compare("base", "head").kernels}
    for side, seed in (("base", 40), ("head", 60)):
        write(f"{side}/rerun", build(name, seed, count=1))
    result = compare("base", "head")
    after = {row.kernel: row.head_runs for row in result.kernels}
    assert after.keys() == before.keys() and result.gate.passed
    assert sum(after[kernel] != before[kernel] for kernel in before) == 1


def with_column(title, fine, wrong):
    def spoil(text, index):
        table = list(csv.reader(io.StringIO(text)))
        if title not in table[0]:
            table = [[*row, fine if number else title] for number, row in enumerate(table)]
        table[index + 1][table[0].index(title)] = wrong
        csv.writer(spoiled := io.StringIO()).writerows(table)
        return spoiled.getvalue()

    return spoil


def with_fields(path, **fields):
    def spoil(content, index):
        records = content
        for step in path:
            records = records[step]
        records[index if isinstance(records, list) else list(records)[index]] |= fields
        return content

    return spoil


def with_line(first, change):
    def spoil(text, index):
        lines = text.split("\n")
        lines[first + index] = change(lines[first + index])
        return "\n".join(lines)

    return spoil


def with_json_line(first, **fields):
    return with_line(first, lambda line: json.dumps(json.loads(line) | fields))


def tritonbench_error(content, index):
    return content | {list(content)[index]: "CUDA OOM"}


ERROR_COLUMN = with_column("error", "", "out of memory")
# How each format says that one row went wrong. The others cannot say so.
SPOILERS = {
    "perfxpert": with_fields(["results"], error="crashed"),
    "plain CSV": ERROR_COLUMN,
    "plain CSV with shapes": with_column("correct", "true", "false"),
    "JSON Lines": with_json_line(1, status="failed"),
    "Liger": ERROR_COLUMN,
    "Wave": with_column("ok", "True", "False"),
    "Wave JSON": with_fields([], ok=False),
    "Composable Kernel": with_column("verified", "True", "False"),
    "Composable Kernel JSON": with_fields([], error="crashed"),
    "perf_report": with_column("Triton (GB/s)", "", "nan"),
    "Go": with_line(4, lambda line: f"--- FAIL: {line.split()[0]}"),
    "TritonBench": with_line(1, lambda line: line.split(";")[0] + ";CUDA OOM"),
    "TritonBench JSON": tritonbench_error,
    "TritonBench console": with_line(2, lambda line: f"{line[:16]}{'CUDA OOM':>20}"),
    "KernelBench": with_fields([], correctness=False),
    "NVBench": with_fields(
        ["benchmarks", 0, "states"], is_skipped=True, skip_reason="Unexpected error: 700"
    ),
    "kernels benchmark": with_fields(["results"], verified=False),
    "Google Benchmark": with_fields(["benchmarks"], error_occurred=True),
    "hyperfine": with_fields(["results"], exit_codes=[1]),
}


@pytest.mark.parametrize("name", SPOILERS)
def test_an_error_in_any_one_row_fails_the_gate(name, build):
    base = write("base", build(name, 1))
    for kernel in range(KERNELS):
        result = compare(base, write("head", SPOILERS[name](build(name, 2), kernel)))
        verdicts = [row.verdict for row in result.kernels]
        assert not result.gate.passed
        assert (verdicts.count("failed"), len(verdicts)) == (1, KERNELS)


@pytest.mark.parametrize("name", ["wave", "liger"])
def test_release_1_stored_several_machines_as_one_run(name):
    folder = ROOT / "fixtures" / "tables" / "v1" / name
    found = compare(folder / "store", folder / "input.csv").kernels
    assert {row.ratio for row in found} == {1} and len({row.machine for row in found}) == 2
