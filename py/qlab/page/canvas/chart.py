"""A uPlot chart of lines and bands, with marks and a target line drawn over them."""

import math
from collections.abc import Sequence
from typing import Any

from pyodide.ffi import create_proxy, jsnull
from pyscript import window

from qlab.drawing.charts import Plot, Style
from qlab.drawing.legend import draw_swatch
from qlab.drawing.palette import Theme
from qlab.drawing.pen import typeset
from qlab.drawing.shapes import Point, cross, line
from qlab.page import dom
from qlab.page.canvas.pen import FONT, CanvasPen
from qlab.text.numbers import short

WHOLE_STEPS = [m * 10**e for e in range(10) for m in (1, 2, 5)]


@create_proxy  # type: ignore[untyped-decorator]
def _tick_labels(uplot: Any, ticks: Any, *_: object) -> Any:
    return dom.js([*map(_tick_label, ticks)])


def _tick_label(tick: float) -> str:
    """uPlot's own would round 0.0001 to 0."""
    return typeset(f"{tick:,.0f}" if 1000 <= abs(tick) < 1e10 else short(tick, 6))


def _heights(plot: Plot, values: Sequence[float | None]) -> list[Any]:
    """uPlot breaks a line at null, and passes over None. A logarithmic axis holds exponents."""
    if plot.y_scale == "log":
        return [y and math.log10(y) for y in values]
    low, high = plot.y_range
    far = 1000 * (high - low)  # a canvas leaves out a line to a point that is too far away

    def near(y: float) -> Any:
        return jsnull if math.isnan(y) else min(max(y, low - far), high + far)

    return [y if y is None or low <= y <= high else near(y) for y in values]


class Chart:
    def __init__(self, holder: Any) -> None:
        self.holder = holder
        self.uplot: Any = None
        self._hook, self._range = create_proxy(self._draw_marks), create_proxy(self._range_of)
        self._ticks, self._labels = create_proxy(self._log_ticks), create_proxy(self._y_labels)
        self._shown: tuple[Plot, Theme, float] | None = None
        self._built_for: object = None

    def show(
        self,
        plot: Plot,
        theme: Theme,
        size: tuple[int, int],
        em: float,
        labels: tuple[str, str] = ("", ""),
    ) -> None:
        self._shown = plot, theme, em
        digits = max(len(f"{y:,.0f}") for y in plot.y_range)
        digits = max(digits, 7) if plot.y_range[1] - plot.y_range[0] < 0.05 else digits
        digits = digits if plot.y_scale == "plain" else 5
        form = (plot.styles, plot.whole_x, theme, size, em, labels, min(max(digits, 4), 12))
        if (form, plot.y_scale) != self._built_for:
            self._built_for = form, plot.y_scale
            if self.uplot:
                self.uplot.destroy()
            scales = {name: {"time": False, "range": self._range} for name in "xy"}
            options = _options(*form)
            options |= {"hooks": {"draw": [self._hook]}, "scales": scales}
            options["axes"][1]["values"] = self._labels
            if plot.y_scale == "log":
                options["axes"][1]["splits"] = self._ticks
            self.uplot = dom.glue.uPlot.new(dom.js(options), None, self.holder)
        self.uplot.setData(dom.js([plot.x, *(_heights(plot, column) for column in plot.columns)]))

    def close(self) -> None:
        self.uplot.destroy()
        for proxy in self._hook, self._range, self._ticks, self._labels:
            proxy.destroy()

    def _log_ticks(self, *_: object) -> Any:
        assert self._shown
        return dom.js(_heights(self._shown[0], sorted(self._shown[0].y_ticks)))

    def _y_labels(self, uplot: Any, ticks: Any, *_: object) -> Any:
        assert self._shown
        plot = self._shown[0]
        if plot.y_scale == "log":
            return dom.js([plot.y_ticks[tick] for tick in sorted(plot.y_ticks)])
        return dom.js([f"{t:.0%}" if plot.y_scale == "share" else _tick_label(t) for t in ticks])

    def _range_of(self, uplot: Any, low: object, high: object, scale: str) -> Any:
        """Left to itself uPlot would round a range, and the marks would no longer fit the axes."""
        assert self._shown
        plot = self._shown[0]
        return dom.js(plot.x_range if scale == "x" else _heights(plot, plot.y_range))

    def _draw_marks(self, uplot: Any, *_: object) -> None:
        assert self._shown
        plot, theme, em = self._shown
        pen, area, em = CanvasPen(uplot.ctx.canvas), uplot.bbox, em * window.devicePixelRatio
        left, top, width, height = area.left, area.top, area.width, area.height
        (x0, x1), (y0, y1) = plot.x_range, plot.y_range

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
        # The key runs from right to left above the plot, where no data can cross it.
        x, y = left + width, top - 0.75 * em
        if plot.target is not None and (ends := placed([(x0, plot.target), (x1, plot.target)])):
            pen.font(0.82 * em, theme.good, 600, "right")
            pen.write([(plot.target_label, x, y)])
            x -= pen.width_of(plot.target_label) + 0.4 * em
            dashed = line(ends) + line([(x - 1.35 * em, y), (x, y)])
            pen.stroke(dashed, theme.good, em * 0.12, (em * 0.5, em * 0.35))
            x -= 2.6 * em
        if plot.crosses:
            pen.font(0.82 * em, theme.soft, 400, "right")
            pen.write([(plot.key, x, y)])
            x -= pen.width_of(plot.key) + 0.6 * em
            pen.stroke(cross(x, y, 0.2 * em), theme.bad, em * 0.09)
        for name, style in reversed([*zip(plot.names, plot.styles, strict=False)]):
            pen.font(0.82 * em, theme.soft, 400, "right")
            pen.write([(name, x, y)])
            x -= pen.width_of(name) + 1.9 * em
            draw_swatch(pen, style, x, y, 1.5 * em)
            x -= 0.8 * em
        pen.context.restore()


def _options(
    styles: tuple[Style, ...],
    whole_x: bool,
    theme: Theme,
    size: tuple[int, int],
    em: float,
    labels: tuple[str, str],
    digits: int,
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
    font = f"{round(0.82 * em)}px {FONT}"
    axis = {
        "stroke": theme.soft,
        "font": font,
        "values": _tick_labels,
        "labelFont": font,
        "labelSize": 1.4 * em,
        "ticks": {"show": False},
    }
    x_axis = axis | {"size": 1.9 * em, "space": 5 * em, "grid": {"show": False}}
    y_axis = axis | {
        "size": (1.1 + 0.5 * digits) * em,
        "space": 2 * em,
        "grid": {"stroke": theme.line, "width": 1},
    }
    for described, label in zip((x_axis, y_axis), labels, strict=True):
        described |= {"label": label} if label else {}
    return {
        "width": size[0],
        "height": size[1],
        "padding": [1.3 * em, 1.4 * em, 0, 0],
        "legend": {"show": False},
        "cursor": {"show": False},
        "axes": [x_axis | ({"incrs": WHOLE_STEPS} if whole_x else {}), y_axis],
        "series": series,
        "bands": bands,
    }
