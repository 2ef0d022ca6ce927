"""The Compare tab: its form, and the charts, table and paths of a comparison."""

import re
from typing import Any

from pyscript import window

from qlab.drawing.charts import Style, axis_labels, comparison_plot, line_of, styles_of
from qlab.drawing.grid.scenery import Layout
from qlab.drawing.grid.shading import Shading
from qlab.drawing.legend import draw_swatch
from qlab.drawing.palette import Theme
from qlab.drawing.pen import typeset
from qlab.page import dom
from qlab.page.canvas.chart import Chart
from qlab.page.canvas.pen import CanvasPen, theme
from qlab.page.html import options_html
from qlab.page.workers.engine import Engine
from qlab.wire.comparison import Comparison
from qlab.wire.messages import Controls, Request


class CompareForm:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._offered: tuple[list[str], list[str], str] = [], [], ""
        dom.on("compare-form", "submit", self._submit)
        dom.on("compare-name", "change", lambda _: self._enable_values())

    def show(self, controls: Controls) -> None:
        agents = controls["agents"] + [f"{controls['agent']}:original"] * controls["edited"]
        names = controls["variables"]
        if (agents, names, controls["agent"]) == self._offered:
            return
        ticked, varied = self._ticked(), dom.by_id("compare-name").value
        if controls["agent"] != self._offered[2]:
            ticked = [
                controls["agent"],
                "sarsa" if controls["agent"] == "q-learning" else "q-learning",
            ]
        self._offered = agents, names, controls["agent"]
        for label in dom.select("#compare-agents label"):
            label.remove()
        for name in agents:
            label = dom.literal("label", "", parent=dom.by_id("compare-agents"))
            box = dom.element("input", parent=label)
            box.type, box.value, box.checked = "checkbox", name, name in ticked
            label.append(name)
        dom.by_id("compare-name").innerHTML = options_html({"": "nothing"} | {n: n for n in names})
        dom.by_id("compare-name").value = varied if varied in names else ""
        self._enable_values()

    def _ticked(self) -> list[str]:
        return [box.value for box in dom.select("#compare-agents :checked")]

    def _enable_values(self) -> None:
        values = dom.by_id("compare-values")
        values.required = bool(dom.by_id("compare-name").value)
        values.disabled = not values.required

    def _submit(self, event: Any) -> None:
        event.preventDefault()
        name, values = dom.by_id("compare-name").value, dom.by_id("compare-values").value
        words = self._ticked()
        if name:  # a space alone separates values too
            words.append(
                name + "=" + re.sub(r"\s*([,;])\s*|\s+", lambda m: m[1] or ",", values.strip())
            )
        words += [f"{size}={dom.by_id(f'compare-{size}').value}" for size in ("runs", "episodes")]
        self._engine.submit(Request(text=f"/compare {' '.join(words)}"))


class CompareResults:
    def __init__(self) -> None:
        self.comparison: Comparison | None = None
        self.metric = "return"
        self._buttons: dict[str, str] = {}
        self._holder = dom.by_id("compare-chart")
        self._chart = Chart(self._holder)
        dom.on_click("metrics", "metric", self._choose)
        dom.on_resize(self._holder, self.refresh)

    def show(self, comparison: Comparison | None) -> None:
        dom.by_id("compare-empty").hidden = bool(comparison)
        dom.by_id("compare-results").hidden = not comparison
        if not comparison:
            self.comparison, dom.by_id("compare-setup").open = None, True
            return
        if not self.comparison or comparison["metric"] != self.comparison["metric"]:
            self.metric = comparison["metric"]
        self.comparison = comparison
        self._offer({name: chart["button"] for name, chart in comparison["charts"].items()})
        self._choose(self.metric if self.metric in comparison["charts"] else comparison["metric"])

    def refresh(self) -> None:
        if not (comparison := self.comparison) or not self._holder.clientWidth:
            return
        colours, size = theme(), (self._holder.clientWidth, self._holder.clientHeight)
        labels = axis_labels(comparison, self.metric)
        self._chart.show(
            comparison_plot(comparison, self.metric, colours), colours, size, dom.rem(), labels
        )
        styles = styles_of(comparison, self.metric, colours)
        _fill_key(styles)
        _fill_table(comparison, self.metric, styles)
        verdict = dom.prose("p", comparison["charts"][self.metric]["verdict"])
        dom.by_id("compare-verdict").replaceChildren(*verdict.childNodes)
        _draw_paths(comparison, self.metric, colours)

    def _offer(self, buttons: dict[str, str]) -> None:
        """They are made again only when they change, so that a press or the focus is not lost."""
        if buttons != self._buttons:
            self._buttons, holder = buttons, dom.by_id("metrics")
            holder.replaceChildren()
            for name, label in buttons.items():
                dom.element("button", label, parent=holder).dataset.metric = name

    def _choose(self, metric: str) -> None:
        self.metric = metric
        dom.press("metrics", "metric", metric)
        self.refresh()


def _swatch(style: Style) -> Any:
    pen = CanvasPen(None, 72, 24)
    draw_swatch(pen, style, 3, 12, 66)
    return pen.canvas


def _fill_key(styles: dict[str, Style]) -> None:
    key = dom.by_id("compare-key")
    key.replaceChildren()
    for label, style in styles.items():
        dom.literal("li", label, parent=key).prepend(_swatch(style))


def _fill_table(comparison: Comparison, metric: str, styles: dict[str, Style]) -> None:
    """Each row is marked with the line that shows it in the chart."""
    table = dom.by_id("compare-table")
    table.replaceChildren(dom.element("caption", f"{comparison['title']}; 95% intervals"))
    head = dom.element("tr", parent=dom.element("thead", parent=table))
    for name in ("Variant", *comparison["columns"]):
        dom.element("th", name, parent=head)
    body = dom.element("tbody", parent=table)
    for series in comparison["series"]:
        row = dom.element("tr", parent=body)
        name = dom.literal("th", series["label"], parent=row)
        name.scope = "row"
        if style := styles.get(line_of(series, metric)):
            name.prepend(_swatch(style))
        if series["error"]:
            dom.prose("td", series["error"], "failed", row).colSpan = len(comparison["columns"])
        for text in [] if series["error"] else series["cells"]:
            dom.element("td", typeset(text), parent=row)


def _draw_paths(comparison: Comparison, metric: str, colours: Theme) -> None:
    holder, board = dom.by_id("compare-paths"), comparison["board"]
    holder.replaceChildren()
    holder.previousElementSibling.hidden = not board
    if not board:
        return
    styles, em = styles_of(comparison, metric, colours), dom.rem() * window.devicePixelRatio
    rows, columns = len(board["rows"]), len(board["rows"][0])
    cell = max(2, int(min(13 * em / columns, 4.6 * em / rows)))
    width, height = cell * columns, cell * rows
    pen, drawing = CanvasPen(None, width, height), None
    for series in (series for series in comparison["series"] if series["path"]):
        drawing = drawing or Shading(
            pen, Layout(board, width, height, em, bare=True), board, colours
        )
        drawing.draw_plain()
        drawing.draw_path(series["path"], "", styles[line_of(series, metric)].colour)
        figure = dom.element("figure", parent=holder)
        canvas = dom.element("canvas", parent=figure)
        canvas.style.width = f"{width / window.devicePixelRatio}px"
        CanvasPen(canvas, width, height).copy(pen)
        caption = dom.element("figcaption", f": {series['caption']}", parent=figure)
        caption.prepend(dom.literal("span", series["label"]))
