"""A uPlot chart of lines and bands, with marks and a target line drawn over them."""

import math
from collections.abc import Iterable
from typing import Any

from pyodide.ffi import create_proxy, jsnull
from pyscript import window

from qlab.drawing.charts import RUNS_OFF, Plot, Style
from qlab.drawing.legend import draw_curve_key
from qlab.drawing.palette import Theme
from qlab.drawing.pen import Area, span_of, typeset
from qlab.drawing.shapes import Point, cross, line
from qlab.drawing.ticks import Ticks
from qlab.page import dom
from qlab.page.canvas.pen import FONT, CanvasPen

TEXT = 0.82  # the size of the axes' words, in ems
LOW, SHRUNK = 12, 0.86  # a chart that is lower than this many ems has smaller words
TOP, BOTTOM, TITLE, GAP = 1.3, 1.4, 1.3, 0.35  # the room around the plot, in ems


def _heights(plot: Plot, values: Iterable[float | None]) -> list[Any]:
    """uPlot breaks a line at null, and passes over None. A logarithmic axis holds exponents."""
    if plot.y_scale == "log":
        return [y and math.log10(y) for y in values]
    low, high = plot.y_range
    far = 1000 * (high - low or abs(high) or 1)  # a canvas leaves out a line to a farther point

    def near(y: float) -> Any:
        return jsnull if math.isnan(y) else min(max(y, low - far), high + far)

    return [y if y is None or low <= y <= high else near(y) for y in values]


class Chart:
    def __init__(self, holder: Any) -> None:
        self.holder = holder
        self.uplot: Any = None
        self._hook, self._range = create_proxy(self._draw_marks), create_proxy(self._range_of)
        self._splits, self._labels = create_proxy(self._places_of), create_proxy(self._labels_of)
        self._shown: tuple[Plot, Theme, float] | None = None
        self._ticks: list[Ticks] = []  # of x and of y
        self._places: list[list[float]] = []  # the same, as uPlot counts
        self._built_for: object = None

    def show(
        self,
        plot: Plot,
        theme: Theme,
        size: tuple[int, int],
        em: float,
        labels: tuple[str, str] = ("", ""),
    ) -> None:
        em *= SHRUNK if size[1] < LOW * em else 1
        self._shown, width, height = (plot, theme, em), size[0] / em, size[1] / em
        ys = plot.y_ticks((height - TOP - BOTTOM - TITLE * bool(labels[0])) / TEXT)
        left = _room_for(ys.values()) + GAP
        xs = plot.x_ticks((width - left - 1 - TITLE * bool(labels[1])) / TEXT)
        self._ticks, self._places = [xs, ys], [[*xs], _heights(plot, ys)]
        form = plot.styles, theme, size, em, labels, (left, _room_for(xs.values()) / 2)
        if form != self._built_for:
            self._built_for = form
            if self.uplot:
                self.uplot.destroy()
            scales = {name: {"time": False, "range": self._range} for name in "xy"}
            options = _options(*form)
            options |= {"hooks": {"draw": [self._hook]}, "scales": scales}
            for axis in options["axes"]:
                axis |= {"splits": self._splits, "values": self._labels}
            self.uplot = dom.glue.uPlot.new(dom.js(options), None, self.holder)
        self.uplot.setData(dom.js([plot.x, *(_heights(plot, column) for column in plot.columns)]))

    def close(self) -> None:
        self.uplot.destroy()
        for proxy in self._hook, self._range, self._splits, self._labels:
            proxy.destroy()

    def _places_of(self, uplot: Any, axis: int, *_: object) -> Any:
        return dom.js(self._places[axis])

    def _labels_of(self, uplot: Any, places: Any, axis: int, *_: object) -> Any:
        return dom.js([*map(typeset, self._ticks[axis].values())])

    def _range_of(self, uplot: Any, low: object, high: object, scale: str) -> Any:
        """An axis ends at its first and its last tick."""
        places = self._places["xy".index(scale)]
        return dom.js([places[0], places[-1]])

    def _draw_marks(self, uplot: Any, *_: object) -> None:
        assert self._shown
        plot, theme, em = self._shown
        pen, area, em = CanvasPen(uplot.ctx.canvas), uplot.bbox, em * window.devicePixelRatio
        left, top, width, height = area.left, area.top, area.width, area.height
        (x0, x1), (y0, y1) = ((min(ticks), max(ticks)) for ticks in self._ticks)

        def placed(points: list[Point]) -> list[Point]:
            return [
                (left + (x - x0) / (x1 - x0) * width, top + (y1 - y) / (y1 - y0) * height)
                for x, y in points
                if y0 <= y <= y1
            ]

        pen.context.save()
        r = em * (0.16 if len(plot.x) < 200 else 0.11)
        dots = "".join(f"M{x:.1f} {y:.1f}h.1" for x, y in placed(plot.dots))  # lighter than circles
        pen.stroke(dots, theme.accent + "66", 2 * r)
        pen.stroke(
            "".join(cross(x, y, r * 1.3) for x, y in placed(plot.crosses)), theme.bad, em * 0.09
        )
        if plot.target is not None:
            ends = placed([(x0, plot.target), (x1, plot.target)])
            pen.stroke(line(ends) if ends else "", theme.good, em * 0.12, (em * 0.5, em * 0.35))
        row = Area(left, top - TOP * em, width, (TOP - 0.1) * em)
        draw_curve_key(pen, plot, RUNS_OFF if plot.runs_off(self._ticks[1]) else "", row, em, theme)
        pen.context.restore()


def _room_for(labels: Iterable[str]) -> float:
    """In ems. It grows in steps, because each change makes a new chart."""
    return math.ceil(2 * TEXT * (max(map(span_of, labels)) + 0.5)) / 2


def _options(
    styles: tuple[Style, ...],
    theme: Theme,
    size: tuple[int, int],
    em: float,
    labels: tuple[str, str],
    margins: tuple[float, float],
) -> dict[str, Any]:
    series: list[dict[str, Any]] = [{}]
    bands = []
    for style in styles:
        plain = {"points": {"show": False}}
        dots = {"show": style.dotted, "size": em / 2.8, "fill": style.colour}
        dashes = [d * em / 14 * window.devicePixelRatio for d in style.dashes]
        series.append({"points": dots, "stroke": style.colour, "width": em / 7, "dash": dashes})
        if style.banded:
            bands.append({"series": [len(series), len(series) + 1], "fill": style.colour + "30"})
            series += [plain | {"stroke": "transparent", "width": 1}] * 2
    font, (left, right) = f"{round(TEXT * em)}px {FONT}", margins
    axis = {
        "stroke": theme.soft,
        "font": font,
        "labelFont": font,
        "labelSize": TITLE * em,
        "ticks": {"show": False},
        "gap": GAP * em,
        "space": 1,
    }
    x_axis = axis | {"size": BOTTOM * em, "gap": 1.4 * GAP * em, "grid": {"show": False}}
    y_axis = axis | {"size": left * em, "grid": {"stroke": theme.line, "width": 1}}
    for described, label in zip((x_axis, y_axis), labels, strict=True):
        described |= {"label": label} if label else {}
    return {
        "width": size[0],
        "height": size[1],
        "padding": [TOP * em, right * em, 0, 0],
        "legend": {"show": False},
        "cursor": {"show": False},
        "axes": [x_axis, y_axis],
        "series": series,
        "bands": bands,
    }
