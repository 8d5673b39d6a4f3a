"""Figures as SVG, in one style, without touching matplotlib's global state for longer than it takes."""

import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, ParamSpec

import matplotlib
from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay distinct under colour blindness.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#444444")
MARKERS = "osD^vPX*"
P = ParamSpec("P")


def as_svg(draw: Callable[P, Figure]) -> Callable[P, str]:
    """Make a function that draws a figure return its SVG, fit for a file or for a page."""

    @wraps(draw)
    def drawn(*args: P.args, **kwargs: P.kwargs) -> str:
        style: Any = {
            "svg.fonttype": "none",
            "svg.hashsalt": "peeksum",
            "text.parse_math": False,  # a name may hold dollar signs
            "text.usetex": False,
            "font.size": 10,
            "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.axisbelow": True,
            "grid.color": "#e6e6e6",
            "legend.frameon": False,
        }
        content = io.StringIO()
        with matplotlib.rc_context(style), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # the viewer's fonts draw the text, not ours
            metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
            draw(*args, **kwargs).savefig(content, format="svg", bbox_inches="tight", metadata=metadata)
        return "<svg" + content.getvalue().partition("<svg")[2]

    return drawn


@as_svg
def stacked_bars(
    labels: Sequence[str], parts: Mapping[str, Sequence[float]], notes: Sequence[str], unit: str
) -> Figure:
    """A bar for each label, made of `parts`, with a note at its end."""
    figure = Figure(figsize=(7, 0.6 + 0.34 * len(labels)))
    axes = figure.subplots()
    ends = [0.0] * len(labels)
    for index, (name, values) in enumerate(parts.items()):
        axes.barh(range(len(labels)), values, left=ends, height=0.65, label=name, color=COLOURS[index % len(COLOURS)])
        ends = [end + value for end, value in zip(ends, values, strict=True)]
    for position, (end, note) in enumerate(zip(ends, notes, strict=True)):
        axes.annotate(note, (end, position), xytext=(5, 0), textcoords="offset points", va="center")
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xlabel=unit, xlim=(0, 1.02 * max(ends) or 1), ylim=(len(labels) - 0.5, -0.5))
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=len(parts), columnspacing=1, handlelength=1)
    return figure
