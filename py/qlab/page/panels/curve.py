"""The learning curve: a point an episode, a running mean, and the line to aim for."""

from qlab.drawing.charts import curve_labels, curve_plot
from qlab.page import dom
from qlab.page.canvas.chart import Chart
from qlab.page.canvas.pen import theme
from qlab.wire.messages import Curve


class CurvePanel:
    def __init__(self) -> None:
        self._holder = dom.by_id("curve")
        self._chart = Chart(self._holder)
        self._curve: Curve | None = None
        self._size, self._em = (0, 0), 14.0
        dom.on_resize(self._holder, self.refresh)

    def show(self, curve: Curve) -> None:
        if not self._curve or curve["kind"] != self._curve["kind"]:
            dom.press("curves", "command", f"/curve {curve['kind']}")
            if curve["kind"] != "steps":
                dom.reveal("curves")
        self._curve = curve
        dom.by_id("curve-summary").textContent = curve["summary"]
        unit, measure = curve_labels(curve)
        dom.by_id("curve-title").textContent = f"{measure[:1].upper()}{measure[1:]} by {unit}"
        self._holder.ariaLabel = f"{measure} by {unit}. {curve['summary']}. {curve['line_label']}"
        if min(self._size) > 0:
            colours = theme()
            self._chart.show(curve_plot(curve, colours), colours, self._size, self._em)

    def refresh(self) -> None:
        self._size, self._em = (self._holder.clientWidth, self._holder.clientHeight), dom.rem()
        if self._curve:
            self.show(self._curve)
