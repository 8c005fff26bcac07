"""Results to reports. A view says what a report holds, and a format lays that out."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from benchcompare.core.errors import SettingsError

if TYPE_CHECKING:
    from benchcompare.render.view import Page
    from benchcompare.reports.report import Report

# For each kind of result, the module of `views` that has its `page(result)`.
_VIEWS = {
    "Result": "comparison",
    "Trends": "trends",
    "Calibration": "calibration",
    "Bisection": "bisection",
    "Ranking": "ranking",
}
_LAYOUTS = ("text", "markdown", "html")  # Each lays out a page.
_EXPORTS = {"json": "json_report", "csv": "csv_report", "junit": "junit"}  # Each takes the result.


def formats_of(kind: str) -> list[str]:
    return [*_LAYOUTS, *_EXPORTS] if kind == "Result" else [*_LAYOUTS, "json"]


def render(result: Report, format: str = "text", *, colour: bool = False) -> str:
    """The report in `format`. Only text has colour."""
    if format not in (formats := formats_of(type(result).__name__)):
        raise SettingsError(f"format {format!r}: choose from {', '.join(formats)}")
    if format in _EXPORTS:
        return import_module(f"{__name__}.{_EXPORTS[format]}").render(result)
    layout = import_module(f"{__name__}.{format}").lay_out
    return layout(page_of(result), colour) if format == "text" else layout(page_of(result))


def page_of(result: Report) -> Page:
    return import_module(f"{__name__}.views.{_VIEWS[type(result).__name__]}").page(result)


def headline(result: Report) -> str:
    return str(page_of(result).headline)


def in_notebook(result: Report) -> str:
    """The HTML report in a frame, so that its style and script keep to themselves."""
    from html import escape

    style = "width: 100%; height: 640px; border: 0; resize: vertical"
    # In a frame, a link to `#section` would otherwise load the notebook itself.
    report = render(result, "html").replace("<head>", '<head><base href="about:srcdoc">', 1)
    return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{escape(report)}"></iframe>'
