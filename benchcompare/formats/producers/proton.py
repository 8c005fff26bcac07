"""The `.hatchet` file of Proton, Triton's profiler: a tree of scopes with kernels as its leaves."""

from __future__ import annotations

from typing import Any

import numpy as np
from msgspec import Struct, field

from benchcompare.core.model import Run
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.columnar import chosen_metric, in_runs, measured, summary
from benchcompare.formats.document import Document
from benchcompare.formats.fields import has_keys


class _Frame(Struct, gc=False):
    name: str


class _Metrics(Struct, gc=False, frozen=True):
    total_ns: float | None = field(default=None, name="time (ns)")
    count: float | None = None
    device_type: str | int = ""
    device_id: str | int = ""


class _Node(Struct, gc=False):
    frame: _Frame
    metrics: _Metrics = _Metrics()
    children: tuple[_Node, ...] = ()


_Devices = dict[str, dict[str, dict[str, Any]]]  # By type, such as CUDA, and then by number.


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if not document.start.lstrip().startswith(b"[") or not has_keys(document, "children", "frame"):
        return None
    root, devices = document.decode(tuple[_Node, _Devices | None])
    metric = chosen_metric(options, "proton", ("mean",))
    kernels: list[_Node] = []
    scopes: list[str] = []
    _find_kernels(root, "", kernels, scopes)
    models = {
        (kind, number): _model(kind, properties)
        for kind, numbered in (devices or {}).items()
        for number, properties in numbered.items()
    }
    metrics = [kernel.metrics for kernel in kernels]
    calls = np.array([one.count for one in metrics], float)
    with np.errstate(all="ignore"):
        mean = np.array([one.total_ns for one in metrics], float) / calls
    blocks = measured(
        [kernel.frame.name for kernel in kernels],
        summary(mean),
        "ns",
        metric=metric,
        calls=calls,
        attributes={
            "scope": scopes,
            "device": [models.get((str(m.device_type), str(m.device_id)), "") for m in metrics],
        },
        parameters=("scope",),
    )
    return in_runs(blocks, by=("device",))


def _find_kernels(node: _Node, scope: str, kernels: list[_Node], scopes: list[str]) -> None:
    """Only a kernel has a time of its own. A scope has none, or a time and a count of 0."""
    for child in node.children:
        if child.metrics.total_ns is not None and (child.metrics.total_ns or child.metrics.count):
            kernels.append(child)
            scopes.append(scope)
        if child.children:
            inner = f"{scope}/{child.frame.name}" if scope else child.frame.name
            _find_kernels(child, inner, kernels, scopes)


def _model(kind: str, properties: dict[str, Any]) -> str:
    """Proton does not record a GPU's name."""
    return f"{kind} {properties.get('arch', '?')} with {properties.get('num_sms', '?')} SMs"
