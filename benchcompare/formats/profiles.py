"""What traces share: from a time for each dispatch to a row for each kernel and launch shape."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from benchcompare.core.model import Floats, Ints, Run, Summary
from benchcompare.core.phrases import counted, listed, natural_order, percent
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.columnar import chosen_metric, in_runs, measured, numbered
from benchcompare.formats.document import Document
from benchcompare.formats.repeats import CAPPED_MEAN, summarised

_METRICS = (CAPPED_MEAN, "mean", "median", "min")
_SHAPE = ("grid", "workgroup", "gpu")
_NOTABLE_SHARE = 0.1  # Of a trace's time. Reports say so where capping takes more than this.


class Launch(NamedTuple):
    """How a kernel was launched. A field is empty where the trace does not say."""

    agent: str = ""  # The trace's own number for the GPU.
    grid: str = ""
    workgroup: str = ""
    registers: str = ""
    lds: str = ""  # In bytes.
    scratch: str = ""  # In bytes.


class Dispatches(NamedTuple):
    """A kind of dispatch is a name with a launch. The arrays have an item for each dispatch."""

    names: Sequence[str]
    launches: Sequence[Launch]
    kinds: Ints
    ns: Floats  # 0 where the profiler recorded no time.


def extent(sizes: Sequence[object]) -> str:
    """A grid or a workgroup, as `1024x1x32`."""
    return "x".join(str(size) for size in sizes if size not in (None, ""))


def amd_registers(vector: object, accumulation: object) -> str:
    """`12`, or `12+4` where the kernel also has accumulation registers."""
    if vector in (None, ""):
        return ""
    return str(vector) if accumulation in (None, "", 0, "0") else f"{vector}+{accumulation}"


def kernel_name(symbol: str) -> str:
    return symbol.strip().removesuffix(".kd")


def trace_runs(
    document: Document,
    options: ReadOptions,
    format: str,
    dispatches: Dispatches,
    models: Mapping[str, str],
) -> list[Run]:
    """A run for each GPU model. `models` has each agent's, where it is known."""
    metric = chosen_metric(options, format, _METRICS)
    if not dispatches.names:
        return []
    places = _places({launch.agent for launch in dispatches.launches}, models)
    # Each is the launch's fields without its agent, then its device and its GPU's number.
    fields = {launch: (*launch[1:], *places[launch.agent]) for launch in set(dispatches.launches)}
    keys = zip(
        map(kernel_name, dispatches.names), map(fields.get, dispatches.launches), strict=True
    )
    distinct, row_of = numbered(list(keys))
    names = [name for name, _ in distinct]
    columns = zip(*(launch for _, launch in distinct), strict=True)
    rows, ns = row_of[dispatches.kinds], dispatches.ns
    calls = np.bincount(rows, minlength=len(names))
    if not (timed := ns > 0).all():
        untimed = counted(int((~timed).sum()), "dispatch", "dispatches")
        document.leave_out(untimed, "the profiler recorded no time for them")
        rows, ns = rows[timed], ns[timed]
    values = summarised(rows, ns, len(names), metric)
    if metric == CAPPED_MEAN:
        _mention_capped(document, names, values, np.bincount(rows, ns, len(names)))
    never_timed = np.flatnonzero(np.bincount(rows, minlength=len(names)) == 0).tolist()
    blocks = measured(
        names,
        values,
        "ns",
        metric=metric,
        failures=dict.fromkeys(never_timed, "no dispatch has a time"),
        calls=calls,
        attributes=dict(
            zip((*Launch._fields[1:], "device", "gpu"), map(list, columns), strict=True)
        ),
        parameters=_SHAPE,
    )
    return in_runs(blocks, by=("device",))


def _places(agents: set[str], models: Mapping[str, str]) -> dict[str, tuple[str, str]]:
    """Each agent's model, or else a number that keeps it apart from GPUs that may differ."""
    only = next(iter(models.values())) if len(set(models.values())) == 1 else ""
    places = {agent: (models.get(agent, only), "") for agent in agents}
    unknown = sorted((agent for agent in agents if not places[agent][0]), key=natural_order)
    if len(unknown) > 1:
        places |= {agent: ("", str(number)) for number, agent in enumerate(unknown)}
    return places


def _mention_capped(document: Document, names: list[str], values: Summary, totals: Floats) -> None:
    assert values.count is not None
    with np.errstate(all="ignore"):
        excess = np.nan_to_num(totals - values.typical * values.count)
        share = excess.sum() / totals.sum()
    if share > _NOTABLE_SHARE:
        document.leave_out(
            f"{percent(share)} of the GPU time, mostly of {listed([names[excess.argmax()]])}",
            "it is in a few dispatches that took far longer than the rest; --metric mean counts it",
        )
