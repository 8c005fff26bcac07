"""A perfxpert analysis report, whose recommendations name no kernel."""

from __future__ import annotations

from benchcompare.core.model import Context
from benchcompare.formats.analysis_report import advice_in, hottest_kernel
from benchcompare.formats.document import Document


def read(document: Document) -> Context | None:
    """It is taken to be about its hottest kernel, and the one that its file or folder names."""
    if (advice := advice_in(document)) is None:
        return None
    names = [hottest_kernel(document)]
    if document.path:
        folders = [part for part in document.path.absolute().parent.parts if part != ".perfxpert"]
        names.append(folders[-1] if document.path.stem == "analysis" else document.path.stem)
    context = Context()
    for name in filter(None, names):
        if advice.category:
            context.attributes[name] = {"category": advice.category}
        if advice.prediction:
            context.predictions[name] = advice.prediction
    return context
