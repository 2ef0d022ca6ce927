"""The learning curve: a point an episode, a running mean, and the line to aim for."""

from qlab.drawing.palette import Theme
from qlab.page import dom
from qlab.page.canvas.chart import Chart, Plot, Style, span
from qlab.page.canvas.pen import theme
from qlab.wire.messages import Curve
from qlab.wire.packing import unpacked

Y_LABELS = {"steps": "steps", "return": "return", "value": "value of the start"}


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
        self._curve = curve
        dom.by_id("curve-summary").textContent = curve["summary"]
        self._holder.ariaLabel = (
            f"{Y_LABELS.get(curve['kind'])} by episode. {curve['summary']}. {curve['line_label']}"
        )
        if min(self._size) > 0:
            colours = theme()
            self._chart.show(plot_of(curve, colours), colours, self._size, self._em)

    def refresh(self) -> None:
        self._size, self._em = (self._holder.clientWidth, self._holder.clientHeight), dom.rem()
        if self._curve:
            self.show(self._curve)


def plot_of(curve: Curve, colours: Theme) -> Plot:
    points, mean, missed = (unpacked(curve[name]).tolist() for name in ("points", "mean", "missed"))
    x = [curve["first"] + i * curve["width"] for i in range(len(points))]
    must_show = [0.0] * (curve["kind"] == "steps") + (
        [] if curve["line"] is None else [curve["line"]]
    )
    if curve["kind"] == "steps" and curve["line"]:
        must_show.append(2 * curve["line"])
    marked = [] if curve["kind"] == "value" else list(zip(x, points, missed, strict=True))
    return Plot(
        x=x,
        styles=(Style(colours.accent),),
        columns=[mean],
        x_range=(curve["first"] - curve["width"], max([curve["first"] + 19, *x[-1:]])),
        y_range=span(points, must_show + mean[-1:]),
        dots=[(episode, y) for episode, y, share in marked if share < 0.5],
        crosses=[(episode, y) for episode, y, share in marked if share >= 0.5],
        target=curve["line"],
        target_label=curve["line_label"],
        key="missed the goal" if curve["width"] == 1 else "mostly missed",
    )
