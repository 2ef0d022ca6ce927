"""One of the book's figures on the stage, with its caption and its commands."""

import re
from collections.abc import Callable

from pyscript import window

from qlab.drawing.base import Surface
from qlab.drawing.figure.sheet import draw_panels, places
from qlab.page import dom
from qlab.page.canvas.pen import CanvasPen, theme
from qlab.wire.figure import Figure

BROKEN = "This figure could not be drawn. Make it again."


class FigurePanel:
    def __init__(self, suggest: Callable[[str], None]) -> None:
        self._figure: Figure | None = None
        self._holder, self._pen = dom.by_id("compare-chart"), CanvasPen()
        self._pen.canvas.id, self._usual_label = "figure", self._holder.ariaLabel
        dom.on_click("figure-commands", "suggest", suggest)
        dom.on_resize(dom.by_id("results"), self.refresh)

    def show(self, figure: Figure | None) -> None:
        before, self._figure = self._figure, figure
        dom.by_id("results").classList.toggle("has-figure", bool(figure))
        if not figure:
            self._pen.canvas.remove()
            self._holder.ariaLabel = self._usual_label
            return
        self._holder.prepend(self._pen.canvas)
        has_results = any(panel.keys() & {"chart", "world"} for panel in figure["panels"])
        self._pen.canvas.toggleAttribute("data-drawn", has_results)
        if not before or _stage(before) != _stage(figure):
            self._describe(figure)
            dom.by_id("results").scrollTop = 0
        caption = dom.prose("p", " ".join([figure["caption"], *figure["notes"]]))
        dom.by_id("figure-caption").replaceChildren(*caption.childNodes)
        self.refresh()

    def refresh(self) -> None:
        """It takes all of the stage that can be seen without scrolling."""
        if not (figure := self._figure) or not self._holder.clientWidth:
            return
        ratio, pen, colours = window.devicePixelRatio, self._pen, theme()
        width, em = round(self._holder.clientWidth * ratio), dom.rem() * ratio
        try:
            areas = places(figure, width, _room() * ratio, em)
            pen.resize(width, height := round(areas[-1].bottom))
            pen.context.resetTransform()  # a picture that failed may have left it shifted
            pen.clear(colours.card)
            draw_panels(figure, areas, Surface(pen, width, height, em, colours))
        except Exception as error:  # a user's code can forge a figure whose parts do not fit
            window.console.error(f"{BROKEN} {error!r}")
            pen.resize(width, round(4 * em))
            pen.clear(colours.card)
            pen.font(em, colours.soft)
            pen.write([(BROKEN, width / 2, 2 * em)], width)

    def _describe(self, figure: Figure) -> None:
        dom.by_id("figure-title").textContent = figure["title"]
        self._holder.ariaLabel = f"{figure['title']}. The reply to /figure has its numbers."
        # A saved lab chooses the name, and must not be able to choose the command.
        name = "".join(re.findall(r"^(?:example )?[\d.]+$", figure["name"]))
        runs = f" runs={figure['runs']}" if figure["runs"] else ""
        dom.by_id(
            "figure-setup"
        ).dataset.command = f"/figure {name}{runs} seed={figure['seed']} setup"
        holder = dom.by_id("figure-commands")
        holder.replaceChildren()
        for line in figure["commands"][:100]:
            dom.literal("button", line, "run", holder).dataset.suggest = line


def _room() -> float:
    above = dom.by_id("results-bar").offsetHeight + 0.5 * dom.rem()
    return float(dom.by_id("results").clientHeight - above)


def _stage(figure: Figure) -> object:
    """It stays the same while runs arrive."""
    return figure["commands"], figure["is_running"]
