"""PNG pictures for a report: light, large and captioned, whatever the page looks like."""

import asyncio
from typing import Any

from qlab.page import dom
from qlab.page.canvas.chart import Chart, Plot, Style
from qlab.page.canvas.grid import Grid
from qlab.page.canvas.palette import LIGHT
from qlab.page.canvas.pen import Pen
from qlab.page.panels import compare, curve
from qlab.wire.messages import Frame
from qlab.wire.packing import decoded

CHART_SIZE, CHART_EM = (1600, 760), 28


async def png(kind: str, frame: Frame, grid: Grid, metric: str) -> bytes:
    controls = frame["controls"]
    agent = f"{controls['agent']} (edited)" if controls["edited"] else controls["agent"]
    title = f"{agent} on {controls['world_label']}"
    caption = f"{controls['caption']} · {frame['curve']['summary']}"
    if kind == "grid":
        return _captioned(grid.portrait(), title, caption, {})
    if kind == "curve":
        plot, key = curve.plot_of(frame["curve"], LIGHT), dict[str, Style]()
        labels = "episode", curve.Y_LABELS[frame["curve"]["kind"]]
    else:
        comparison = frame["comparison"]
        assert comparison
        plot, key = (
            compare.plot_of(comparison, metric, LIGHT),
            compare.styles_of(comparison, metric, LIGHT),
        )
        labels = compare.axis_labels(comparison, metric)
        title = (comparison["board"] and comparison["board"]["title"]) or "Comparison"
        caption = f"Mean of {comparison['title']}, with 95% bands"
    return await _chart_png(plot, labels, title, caption, key)


async def _chart_png(
    plot: Plot, labels: tuple[str, str], title: str, caption: str, key: dict[str, Style]
) -> bytes:
    chart = Chart(dom.element("div"))
    chart.show(plot, LIGHT, CHART_SIZE, CHART_EM, labels)
    await asyncio.sleep(0)  # uPlot draws once this turn is over
    data = _captioned(chart.uplot.ctx.canvas, title, caption, key)
    chart.close()
    return data


def _captioned(canvas: Any, title: str, caption: str, key: dict[str, Style]) -> bytes:
    em = max(canvas.width / 56, 22)
    top, key_rows = round(4.4 * em), (len(key) + 1) // 2
    pen = Pen(
        None, canvas.width + round(2 * em), canvas.height + top + round((1 + 1.4 * key_rows) * em)
    )
    pen.clear(LIGHT.card)
    pen.context.drawImage(canvas, round(em), top)
    pen.font(1.25 * em, LIGHT.ink, 650, "left")
    pen.write([(title, em, 1.6 * em)], canvas.width)
    pen.font(0.85 * em, LIGHT.soft, 400, "left")
    pen.write([(caption, em, 3.1 * em)], canvas.width)
    for i, (label, style) in enumerate(key.items()):
        x, y = 4 * em + i % 2 * canvas.width / 2, top + canvas.height + (0.8 + 1.4 * (i // 2)) * em
        compare.draw_swatch(pen, style, x, y, 2 * em)
        pen.font(0.9 * em, LIGHT.ink, 500, "left")
        pen.write([(label, x + 2.5 * em, y)])
    return decoded(pen.canvas.toDataURL("image/png").partition(",")[2])
