"""A Composable Kernel registry: the dispatcher's export, or the demo with both of its lists."""

from __future__ import annotations

from collections import Counter
from typing import Any

from msgspec import Struct, field

from benchcompare.core.model import Context
from benchcompare.core.names import fields_of
from benchcompare.formats.columnar import described
from benchcompare.formats.document import Document


class _Algorithm(Struct):
    tile_shape: dict[str, Any] = field(default_factory=dict)
    pipeline: str | None = None


class _Kernel(Struct):
    name: str = ""
    identifier: str = ""
    tile: str | None = None
    dtypes: dict[str, str] = field(default_factory=dict)
    layout: str | None = None
    pipeline: str | None = None
    target: str | None = None
    gfx_arch: str | None = None
    signature: dict[str, Any] = field(default_factory=dict)
    algorithm: _Algorithm = field(default_factory=_Algorithm)


class _Registry(Struct):
    kernels: list[_Kernel] = field(default_factory=list)
    cpp_registry: _Registry | None = None


def read(document: Document) -> Context | None:
    fields = document.fields
    if "kernels" not in fields or not fields.keys() & {"registry", "metadata", "cpp_registry"}:
        return None
    registry = document.convert(fields, _Registry)
    kernels = registry.kernels + (registry.cpp_registry or _Registry()).kernels
    identifiers = Counter(kernel.identifier for kernel in kernels)  # Old ones are not unique.
    context = Context()
    for kernel in kernels:
        attributes = fields_of(kernel.name) | _attributes(kernel)
        keys = (kernel.name, kernel.identifier if identifiers[kernel.identifier] == 1 else "")
        context.attributes.update((key, attributes) for key in keys if key)
        if not kernel.name:
            context.unnamed.append(attributes)
    return context


def _attributes(kernel: _Kernel) -> dict[str, str]:
    signature, shape = kernel.signature, kernel.algorithm.tile_shape
    return described(
        tile=kernel.tile or "x".join(str(shape[size]) for size in "mnk" if size in shape),
        dtype=kernel.dtypes.get("A") or signature.get("dtype_a"),
        layout=kernel.layout
        or "".join(str(signature.get(f"layout_{tensor}", ""))[:1].lower() for tensor in "abc"),
        pipeline=kernel.pipeline or kernel.algorithm.pipeline,
        target=kernel.target or kernel.gfx_arch,
    )
