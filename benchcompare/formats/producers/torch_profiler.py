"""The Chrome trace that PyTorch's profiler exports. Only its GPU kernels are read."""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy as np
from msgspec import Struct, field

from benchcompare.core.errors import NoTimingsError
from benchcompare.core.model import Run
from benchcompare.core.notes import Note
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.columnar import described, numbered
from benchcompare.formats.document import Document
from benchcompare.formats.fields import has_keys
from benchcompare.formats.profiles import Dispatches, Launch, extent, trace_runs

_KERNELS = ("kernel", "Kernel")  # The category had a capital before PyTorch 1.12 or so.
_TRANSFERS = frozenset(("gpu_memcpy", "gpu_memset", "Memcpy", "Memset"))


class _Arguments(Struct, gc=False, frozen=True):
    device: int | str | None = None
    # Other events use these names for text, and traces from ROCm may lack them.
    grid: tuple[int, ...] | str | int = ()
    block: tuple[int, ...] | str | int = ()
    registers: int | str | None = field(default=None, name="registers per thread")
    shared_memory: int | str | None = field(default=None, name="shared memory")


class _Event(Struct, gc=False):
    cat: str | None = None
    name: str = ""
    dur: float | None = None  # In microseconds.
    args: _Arguments | None = None


class _Device(Struct):
    name: str = ""
    id: int = 0


class _Trace(Struct):
    events: list[_Event] = field(name="traceEvents")
    devices: list[_Device] = field(default_factory=list, name="deviceProperties")
    schema: Any = field(default=None, name="schemaVersion")
    cuda_runtime_version: Any = None
    cuda_driver_version: Any = None


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if not has_keys(document, "(?:traceEvents|deviceProperties)"):
        return None
    trace = document.decode(_Trace)
    kernels = [event for event in trace.events if event.cat in _KERNELS]
    if not kernels and trace.schema is None:
        raise NoTimingsError(f"{document.name}: a Chrome trace, but not of PyTorch's GPU kernels")
    if not kernels:
        raise document.error(
            "a PyTorch trace with no GPU kernel in it; profile with ProfilerActivity.CUDA, and "
            "check that the program ran"
        )
    if not _TRANSFERS.isdisjoint(event.cat for event in trace.events):
        message = "Only the kernels of a PyTorch trace are compared, and not its memory copies."
        document.notes.append(Note("only_kernels", message))
    distinct, kinds = numbered([(event.name, event.args) for event in kernels])
    launch = cache(_launch)
    with np.errstate(over="ignore"):
        ns = np.array([event.dur or 0 for event in kernels], float) * 1e3
    dispatches = Dispatches(
        names=[name for name, _ in distinct],
        launches=[launch(arguments or _Arguments()) for _, arguments in distinct],
        kinds=kinds,
        ns=ns,
    )
    models = {str(device.id): device.name for device in trace.devices if device.name}
    runs = trace_runs(document, options, "torch-profiler", dispatches, models)
    for run in runs:
        run.environment.update(
            described(cuda=trace.cuda_runtime_version, driver=trace.cuda_driver_version)
        )
    return runs


def _launch(arguments: _Arguments) -> Launch:
    grid, block = (
        sizes if isinstance(sizes, tuple) else [sizes]
        for sizes in (arguments.grid, arguments.block)
    )
    return Launch(
        agent=extent([arguments.device]),
        grid=extent(grid),
        workgroup=extent(block),
        registers=extent([arguments.registers]),
        lds=extent([arguments.shared_memory]),
    )
