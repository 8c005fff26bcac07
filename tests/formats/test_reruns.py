"""A report may ask for a few kernels to be run again. Every format must take such files."""

import pytest
from perf import inputs, producer_inputs
from support import notes, write

from benchcompare import compare

FORMATS = inputs.FORMATS | producer_inputs.FORMATS
del FORMATS["github-action-benchmark history"]  # The action writes it, and no rerun does.


@pytest.mark.parametrize("format", FORMATS)
def test_a_rerun_adds_runs_to_its_kernels_and_leaves_the_rest(format):
    def add(run, kernels):
        for side, seed in (("base", 1), ("head", 51)):
            write(f"{side}/{run}.out", FORMATS[format](kernels, seed + run))

    add(0, 20)
    first = compare("base", "head")
    add(1, 3)
    second = compare("base", "head")
    assert [row.kernel for row in second.kernels] == [row.kernel for row in first.kernels]
    assert not {row.verdict for row in second.kernels} & {"failed", "missing", "added"}
    pairs = zip(first.kernels, second.kernels, strict=True)
    assert sum(after.head_runs > before.head_runs for before, after in pairs) == 3
    assert "partial_run" not in notes(second)
