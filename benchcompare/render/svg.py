"""matplotlib figures as inline SVG that follows the page's light or dark colours."""

from __future__ import annotations

import io
import math
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from markupsafe import Markup, escape
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

# Stand-ins, which become the CSS variables of the same names.
COLOURS = {
    "ink": "#000001",
    "soft": "#000002",
    "line": "#000003",
    "band": "#000004",
    "bad": "#000005",
    "good": "#000006",
    "warn": "#000007",
    "accent": "#000008",
}
WIDTH = 5.4  # inches; narrow enough to stay legible when a phone scales it down

_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "benchcompare",  # the same bytes every time
    "text.parse_math": False,
    "font.size": 9,
    "text.color": COLOURS["ink"],
    "axes.edgecolor": COLOURS["line"],
    "axes.labelcolor": COLOURS["soft"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.color": COLOURS["line"],
    "ytick.color": COLOURS["line"],
    "xtick.labelcolor": COLOURS["soft"],
    "ytick.labelcolor": COLOURS["ink"],
    "legend.frameon": False,
}


class Chart(NamedTuple):
    title: str
    caption: str
    svg: Markup


@contextmanager
def drawing() -> Iterator[None]:
    """Figures must be made and saved inside this."""
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # missing glyphs: the browser sets the text
        yield


def new_axes(height: float, left: float, top: float = 0.1) -> Axes:
    """Sizes in inches. Fixed margins, because automatic layout doubles the drawing time."""
    bottom = 0.5
    box = (left / WIDTH, bottom / height, 1 - (left + 0.25) / WIDTH, 1 - (bottom + top) / height)
    return Figure((WIDTH, height)).add_axes(box)


def ratio_ticks(axis: Axis, low: float, high: float, as_factor: bool) -> None:
    """Round ratios on an axis of log ratios."""
    if high - low < 1.3:
        ratios = list(
            MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(math.exp(low), math.exp(high))
        )
    else:
        base = 2.0 if high - low < 4.5 else 10.0
        step = math.ceil((high - low) / math.log(base) / 6)
        first, last = (round(end / math.log(base) / step) for end in (low, high))
        ratios = [base ** (step * power) for power in range(first, last + 1)]
    ratios = [ratio for ratio in ratios if ratio > 0 and low <= math.log(ratio) <= high]
    labels = [f"{r:.4g}x" if as_factor else f"{round((r - 1) * 100, 6) + 0:+g}%" for r in ratios]
    axis.set_ticks([math.log(r) for r in ratios], [t.replace("+0%", "0") for t in labels])


def legend(axes: Axes) -> None:
    if axes.get_legend_handles_labels()[0]:
        axes.legend(
            loc="lower right",
            bbox_to_anchor=(1.03, 1),
            ncols=5,
            handlelength=1.4,
            handletextpad=0.3,
            columnspacing=0.6,
            borderaxespad=0.1,
            fontsize=8,
        )


def inline(axes: Axes, key: str, title: str, caption: str) -> Chart:
    stream = io.StringIO()
    nothing: dict[str, Any] = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    figure = axes.get_figure(root=True)
    assert figure
    figure.savefig(stream, format="svg", transparent=True, metadata=nothing)
    svg = re.sub(r"<[^>]+>", lambda tag: _for_page(tag[0], key), stream.getvalue())
    box = re.search(r'viewBox="[^"]+"', svg)
    assert box
    body = re.sub(r">\s+<", "><", svg[svg.index("</defs>") + len("</defs>") :])
    return Chart(
        title, caption, Markup(f'<svg {box[0]} role="img" aria-label="{escape(title)}">{body}')
    )


def _for_page(tag: str, key: str) -> str:
    """Theme colours, the page's font, and ids that no other chart on the page uses."""
    for name, colour in COLOURS.items():
        tag = tag.replace(colour, f"var(--{name})")
    tag = re.sub(r'(?<=<g) id="[^"]*"|font-family:[^;"]*;?', "", tag.replace("xlink:", ""))
    tag = re.sub(r"font: ([\d.]+px)[^;\"]*", r"font-size: \1", tag)
    tag = re.sub(r'( id="|href="#|url\(#)', rf"\g<1>{key}", tag)
    return re.sub(r"(\.\d\d)\d+", r"\1", re.sub(r"\s+", " ", tag))
