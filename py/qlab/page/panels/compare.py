"""A comparison on the stage: its charts, table and paths."""

from typing import Any

from pyscript import window

from qlab.drawing.charts import Style
from qlab.drawing.comparison import axis_labels, comparison_plot, key_of, line_of, styles_of
from qlab.drawing.grid.scenery import Layout
from qlab.drawing.grid.shading import Shading
from qlab.drawing.legend import draw_swatch
from qlab.drawing.palette import Theme
from qlab.drawing.pen import typeset
from qlab.page import dom
from qlab.page.canvas.chart import Chart
from qlab.page.canvas.pen import CanvasPen, theme
from qlab.wire.comparison import Comparison


class CompareResults:
    def __init__(self) -> None:
        self.comparison: Comparison | None = None
        self.metric = "return"
        self._buttons: dict[str, str] = {}
        self._styles: dict[str, Style] = {}
        self._holder = dom.by_id("compare-chart")
        self._chart = Chart(self._holder)
        dom.on_click("metrics", "metric", self._choose)
        dom.on_resize(self._holder, self.refresh)

    def show(self, comparison: Comparison | None) -> None:
        if not comparison:
            self.comparison = None
            return
        if not self.comparison or _first_chart(comparison) != _first_chart(self.comparison):
            self.metric = comparison["metric"]
        self.comparison = comparison
        self._offer({name: chart["button"] for name, chart in comparison["charts"].items()})
        self._choose(self.metric if self.metric in comparison["charts"] else comparison["metric"])

    def refresh(self) -> None:
        if not (comparison := self.comparison) or not self._holder.clientWidth:
            return
        colours = theme()
        styles = styles_of(comparison, self.metric, colours)
        size = self._holder.clientWidth, self._holder.clientHeight
        labels = axis_labels(comparison, self.metric)
        self._chart.show(
            comparison_plot(comparison, self.metric, colours), colours, size, dom.rem(), labels
        )
        if styles != self._styles:
            self._styles = styles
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
                button = dom.element("button", label, parent=holder)
                button.dataset.metric, button.ariaPressed = name, "false"

    def _choose(self, metric: str) -> None:
        self.metric = metric
        dom.press("metrics", "metric", metric)
        self.refresh()


def _first_chart(comparison: Comparison) -> tuple[str, str]:
    """The chart that the user has chosen stays on show for as long as this stays the same."""
    return comparison["metric"], comparison["measure"]


def _swatch(style: Style) -> Any:
    pen = CanvasPen(None, 72, 24)
    draw_swatch(pen, style, 3, 12, 66)
    return pen.canvas


def _fill_key(styles: dict[str, Style]) -> None:
    key = dom.by_id("compare-key")
    key.replaceChildren()
    for label, style in key_of(styles):
        item = dom.literal("li", label, parent=key)
        if style:
            item.prepend(_swatch(style))


def _fill_table(comparison: Comparison, metric: str, styles: dict[str, Style]) -> None:
    """Each row is marked with the line that shows it in the chart."""
    table = dom.by_id("compare-table")
    table.replaceChildren(dom.element("caption", f"{comparison['title']}; 95% intervals"))
    if not comparison["columns"]:  # a long table waits for the last run
        return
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
    has_paths = any(series["path"] for series in comparison["series"])
    holder.previousElementSibling.hidden = not (board and has_paths)
    if not (board and has_paths):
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
