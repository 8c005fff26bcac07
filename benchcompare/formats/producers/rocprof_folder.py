"""The files that rocprof writes beside its kernel trace. None of them is a run of its own."""

from __future__ import annotations

from pathlib import Path

from benchcompare.core.errors import NoTimingsError
from benchcompare.core.inputs import note_read
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.document import Document

_AGENTS = ("Logical_Node_Id", "Agent_Type", "Product_Name")
# What each kind of file holds, and the columns that mark it.
_KINDS = (
    ("list of CPUs and GPUs", _AGENTS),
    ("trace of API calls or markers", ("Domain", "Function", "Start_Timestamp")),
    ("trace of memory copies", ("Kind", "Direction", "Start_Timestamp")),
    ("trace of memory operations", ("Kind", "Operation", "Start_Timestamp")),
    ("counters without timestamps", ("Kernel_Name", "Counter_Name", "Counter_Value")),
)
_TRACE, _COUNTERS = "kernel_trace.csv", "counter_collection.csv"


def read(document: Document, options: ReadOptions) -> None:
    for what, columns in () if document.is_json else _KINDS:
        if document.table(*columns):
            raise not_kernels(document, f"rocprof's {what}")


def not_kernels(document: Document, what: str) -> NoTimingsError:
    return NoTimingsError(
        f"{document.name}: {what}, not kernel times; use the kernel trace or the kernel "
        "statistics of the same run"
    )


def refuse_second_form(document: Document) -> None:
    """A counter collection has the same dispatches as the kernel trace beside it."""
    if trace := _beside(document, _TRACE):
        raise NoTimingsError(
            f"{document.name}: it repeats the dispatches of {trace.name}; use that"
        )


def gpu_models(document: Document) -> dict[str, str]:
    """Each agent's GPU model, from the `agent_info.csv` of the same run."""
    path = _beside(document, "agent_info.csv")
    if not path or not (table := Document.open(path).table(*_AGENTS)):
        return {}
    note_read(path)
    agents = zip(*map(table.text, _AGENTS), strict=True)
    return {agent: model for agent, kind, model in agents if kind == "GPU" and model}


def _beside(document: Document, ending: str) -> Path | None:
    """The files of one run have names that start alike."""
    if not document.path:
        return None
    for own in (_TRACE, _COUNTERS, "kernel_stats.csv"):
        start, found, _ = document.path.name.rpartition(own)
        if found and (path := document.path.with_name(start + ending)).is_file():
            return path
    return None
