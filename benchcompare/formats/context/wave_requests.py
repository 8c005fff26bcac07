"""A Wave tuning request: the kernels that were asked for."""

from __future__ import annotations

from msgspec import Struct, field

from benchcompare.core.model import Context
from benchcompare.formats.document import Document


class _Request(Struct, rename="camel"):
    name: str
    kernel_type: str = ""
    tag: str = ""
    machines: list[str] = field(default_factory=list)


def read(document: Document) -> Context | None:
    keys = document.records[0].keys() if document.records else ()
    if "kernelType" not in keys or "meanMicroseconds" in keys:
        return None
    context = Context()
    for request in document.convert(document.records, list[_Request]):
        machine = ", ".join(request.machines)
        fields = {"kernel_type": request.kernel_type, "tag": request.tag, "machine": machine}
        context.requested.append(request.name)
        context.attributes[request.name] = {key: value for key, value in fields.items() if value}
    return context
