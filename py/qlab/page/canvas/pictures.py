"""PNG pictures for a report: light, large and captioned, whatever the page looks like."""

import asyncio
from functools import partial

from qlab.drawing import charts
from qlab.drawing.charts import Plot, Style
from qlab.drawing.comparison import (
    axis_labels,
    comparison_heading,
    comparison_plot,
    key_of,
    styles_of,
)
from qlab.drawing.kinds import caption_em, captioned, heading_of
from qlab.drawing.legend import draw_swatch
from qlab.drawing.palette import LIGHT
from qlab.page import dom
from qlab.page.canvas.chart import Chart
from qlab.page.canvas.pen import CanvasPen
from qlab.page.canvas.stage import Stage
from qlab.wire.messages import Frame
from qlab.wire.packing import decoded

CHART_SIZE, CHART_EM = (1600, 760), 28


async def png(kind: str, frame: Frame, stage: Stage, metric: str) -> bytes:
    if kind == "grid":
        return _encoded(stage.portrait(frame))
    if kind == "curve":
        curve = frame["curve"]
        plot, labels = charts.curve_plot(curve, LIGHT), charts.curve_labels(curve)
        return await _chart_png(plot, labels, heading_of(frame), [])
    if figure := frame["figure"]:
        from qlab.drawing.figure.sheet import report

        return _encoded(report(partial(CanvasPen, None), figure))
    comparison = frame["comparison"]
    assert comparison
    styles = styles_of(comparison, metric, LIGHT)
    return await _chart_png(
        comparison_plot(comparison, metric, LIGHT),
        axis_labels(comparison, metric),
        comparison_heading(comparison, styles),
        key_of(styles),
    )


async def _chart_png(
    plot: Plot,
    labels: tuple[str, str],
    heading: tuple[str, str],
    key: list[tuple[str, Style | None]],
) -> bytes:
    chart = Chart(dom.element("div"))
    chart.show(plot, LIGHT, CHART_SIZE, CHART_EM, labels)
    await asyncio.sleep(0)  # uPlot draws once this turn is over
    canvas = chart.uplot.ctx.canvas
    em = caption_em(canvas.width)

    def draw(pen: CanvasPen) -> None:
        pen.context.drawImage(canvas, 0, 0)
        for i, (label, style) in enumerate(key):
            x, y = 3 * em + i % 2 * canvas.width / 2, canvas.height + (0.8 + 1.4 * (i // 2)) * em
            if style:
                draw_swatch(pen, style, x, y, 2 * em)
            pen.font(0.9 * em, LIGHT.ink, 500, "left")
            pen.write([(label, x + 2.5 * em, y)], canvas.width / 2 - 5.5 * em)

    size = canvas.width, canvas.height + round(1.4 * em * ((len(key) + 1) // 2))
    pen = captioned(partial(CanvasPen, None), size, heading, draw)
    chart.close()
    return _encoded(pen)


def _encoded(pen: CanvasPen) -> bytes:
    return decoded(pen.canvas.toDataURL("image/png").partition(",")[2])
