"""Results to reports. A renderer reads a result and decides nothing."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from benchcompare.reports.report import Report

# Kind of result -> format -> the module of this package that has its `render(result)`.
RENDERERS = {
    "Result": {
        "text": "text",
        "markdown": "markdown",
        "html": "html",
        "json": "json_report",
        "csv": "csv_report",
        "junit": "junit",
    },
    "Trends": {
        "text": "trends_text",
        "markdown": "trends_markdown",
        "html": "trends_html",
        "json": "json_report",
    },
    "Calibration": {"text": "calibration_text", "json": "json_report"},
}


def render(result: Report, format: str = "text", *, colour: bool = False) -> str:
    """The report in `format`. Only text has colour."""
    module = import_module(f"{__name__}.{RENDERERS[type(result).__name__][format]}")
    report: str = module.render(result, colour) if format == "text" else module.render(result)
    return report


def headline(result: Report) -> str:
    return render(result).partition("\n")[0]


def in_notebook(result: Report) -> str:
    return render(result, "html")
