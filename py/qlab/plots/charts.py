"""The learning curve and the comparison's charts, drawn on Matplotlib's axes."""

from collections.abc import Sequence
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter
from matplotlib.transforms import ScaledTranslation

from qlab.drawing import charts
from qlab.drawing.comparison import (
    axis_labels,
    comparison_heading,
    comparison_plot,
    key_of,
    styles_of,
)
from qlab.drawing.palette import LIGHT
from qlab.wire.comparison import Comparison
from qlab.wire.messages import Curve

LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}  # a $ in a user's text is a $
TITLE, SMALL = 12, 9  # sizes of text, in points
LETTER, LINE = 0.54, 1.3  # a letter's usual width and a line's height, as shares of that size
BOLD = 1.12  # how much wider bold letters are
KEY_BELOW = 0.45  # inches from the axes, which leaves room for the x axis's words
MAX_MARKS = 2000  # more than this are drawn as an image, which keeps an SVG or a PDF small
Key = list[tuple[Artist, str]]


def draw_curve(ax: Axes, curve: Curve, title: str, caption: str) -> Axes:
    labels, plot = charts.curve_labels(curve), charts.curve_plot(curve, LIGHT)
    name = labels[1] if curve["mean"] == curve["points"] else "running mean"
    _describe(ax, (title, caption), labels, _draw(ax, plot, plot.names or [name]))
    return ax


def draw_comparison(ax: Axes, comparison: Comparison, metric: str) -> Axes:
    styles = styles_of(comparison, metric, LIGHT)
    key = _draw(ax, comparison_plot(comparison, metric, LIGHT), [*styles])
    shown = key_of(styles)
    key = [entry for entry in key if entry[1] not in styles.keys() - dict(shown)]
    key += [(Line2D([], [], ls=""), label) for label, style in shown if not style]
    _describe(ax, comparison_heading(comparison, styles), axis_labels(comparison, metric), key)
    return ax


def _draw(ax: Axes, plot: charts.Plot, labels: Sequence[str]) -> Key:
    key: Key = []
    x, columns = np.array(plot.x), iter(plot.columns)
    for style, label in zip(plot.styles, labels, strict=True):
        column = next(columns)
        y, known = np.array(column, float), np.array([y is not None for y in column], bool)
        look: dict[str, Any] = {"dashes": [dash / 2 for dash in style.dashes], "label": label}
        look |= {"marker": "o", "ms": 3.5} if style.dotted else {}
        [line] = ax.plot(x[known], y[known], color=style.colour, lw=1.6, **look)
        if style.banded:
            top, bottom = (np.array(next(columns), float)[known] for _ in range(2))
            ax.fill_between(x[known], bottom, top, color=style.colour, alpha=0.19, lw=0)
        if known.any():
            key.append((line, label))
    marks: dict[str, Any] = {"ls": "", "zorder": 1.5, "rasterized": len(x) > MAX_MARKS}
    size = 4 if len(x) < 200 else 2.5
    if plot.dots:
        ax.plot(*np.transpose(plot.dots), "o", c=LIGHT.accent, alpha=0.4, ms=size, mew=0, **marks)
    if plot.crosses:
        [line] = ax.plot(*np.transpose(plot.crosses), "x", c=LIGHT.bad, ms=size, mew=0.8, **marks)
        key.append((line, plot.key))
    if plot.target is not None:
        line = ax.axhline(plot.target, color=LIGHT.good, lw=1.2, dashes=(4, 3))
        key.append((line, plot.target_label))
    width, height = (side * 72 / ax.figure.dpi / SMALL for side in ax.bbox.size)
    xs, ys = plot.x_ticks(0.8 * width), plot.y_ticks(height / 2)  # the words will take some room
    ax.xaxis.set_major_locator(across := EndTicks([*xs], plot.whole_x))
    ax.set_xlim(across.limits)
    if plot.y_scale == "log":
        ax.set_yscale("log")
        ax.set_yticks([*ys], [*ys.values()])
        ax.minorticks_off()
        ax.set_ylim(min(ys) / 2, max(ys) * 2)
    else:
        ax.yaxis.set_major_locator(up := EndTicks([*ys], whole=False))
        ax.set_ylim(up.limits)
    if plot.y_scale == "share":
        ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    if plot.runs_off(ys):
        key.append((Line2D([], [], ls=""), charts.RUNS_OFF))
    return key


class EndTicks(MaxNLocator):
    """The lab's ticks. If a script changes the axis's limits, Matplotlib chooses new ones."""

    def __init__(self, ticks: list[float], whole: bool) -> None:
        super().__init__("auto", integer=whole, steps=[1, 2, 5, 10])
        margin = (ticks[-1] - ticks[0]) / 80  # so that a dot at an end is whole
        self._ticks, self.limits = ticks, (ticks[0] - margin, ticks[-1] + margin)

    def tick_values(self, vmin: float, vmax: float) -> Sequence[float]:
        return self._ticks if (vmin, vmax) == self.limits else super().tick_values(vmin, vmax)


def _describe(ax: Axes, heading: tuple[str, str], labels: tuple[str, str], key: Key) -> None:
    """The title and the caption go above the axes and the key below, where no data crosses them."""
    width = ax.bbox.width * 72 / ax.figure.dpi  # in points

    def wrapped(text: str, size: float) -> str:
        return fill(text, max(20, int(width / (LETTER * size))))

    title, caption = wrapped(heading[0], TITLE * BOLD), wrapped(heading[1], SMALL)
    above = 12 + LINE * SMALL * len(caption.splitlines())
    ax.set_title(title, loc="left", pad=above, size=TITLE, weight="bold", c=LIGHT.ink, **LITERAL)
    words: dict[str, Any] = {"size": SMALL, "color": LIGHT.soft} | LITERAL
    ax.annotate(caption, (0, 1), (0, 7), "axes fraction", "offset points", va="bottom", **words)
    ax.set_xlabel(labels[0], **words)
    ax.set_ylabel(labels[1], **words)
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0, labelsize=SMALL, labelcolor=LIGHT.soft)
    ax.grid(axis="y", color=LIGHT.line)
    ax.set_axisbelow(True)
    if key:
        _add_key(ax, key, width, [wrapped(label, SMALL) for _, label in key])


def _add_key(ax: Axes, key: Key, width: float, labels: list[str]) -> None:
    widest = SMALL * (LETTER * max(map(len, labels)) + 5)
    legend = ax.legend(
        [line for line, _ in key],
        ["label"] * len(key),  # Matplotlib leaves out a label that starts with an underscore
        loc="upper left",
        bbox_to_anchor=(0, 0),
        bbox_transform=ax.transAxes + ScaledTranslation(0, -KEY_BELOW, ax.figure.dpi_scale_trans),
        borderaxespad=0,
        ncols=max(1, int(width / widest)),
        fontsize=SMALL,
        handlelength=2.6,
        frameon=False,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=label, color=LIGHT.ink, **LITERAL)
