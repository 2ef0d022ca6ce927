"""Matplotlib's figures and axes. This module can be imported where Matplotlib is missing."""

from importlib.util import find_spec
from io import BytesIO
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MISSING = "Pictures need Matplotlib. Install it with: pip install matplotlib"
CHART_SIZE, MARGIN = (8, 4.6), 0.15  # inches
DPI = 200


def has_matplotlib() -> bool:
    return find_spec("matplotlib") is not None


def axes_on_show() -> "Axes":
    """In a new figure, which a notebook shows by itself and a script with `pyplot.show()`."""
    if not has_matplotlib():
        raise ModuleNotFoundError(MISSING, name="matplotlib")
    from matplotlib import pyplot

    return _axes_in(pyplot.figure(figsize=CHART_SIZE))


def for_a_file() -> "tuple[Figure, Axes]":
    """These need no display."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=CHART_SIZE)
    return figure, _axes_in(figure)


def file_of(figure: "Figure", format: str) -> bytes:
    """`format` is png, svg or pdf."""
    file = BytesIO()
    figure.savefig(file, format=format, dpi=DPI, facecolor="white")
    return file.getvalue()


def _axes_in(figure: "Figure") -> "Axes":
    figure.set_layout_engine("constrained", w_pad=MARGIN, h_pad=MARGIN)
    return figure.add_subplot()
