"""The grid's canvas: keeps it sharp and up to date, and animates the agent."""

from time import monotonic
from typing import Any

from pyscript import window

from qlab.page import dom
from qlab.page.canvas.palette import LIGHT, theme
from qlab.page.canvas.pen import Pen, Point
from qlab.page.canvas.scenery import Layout
from qlab.page.canvas.shading import GridDrawing
from qlab.page.canvas.sprites import draw_agent, draw_change, draw_step, glide
from qlab.wire.messages import Frame
from qlab.wire.pictures import Board, Picture, Walker

GLIDE_SECONDS = 0.2
REST = 1.6  # glides: the agent lingers on an ending before it returns to the start
prefers_still = window.matchMedia("(prefers-reduced-motion: reduce)")


class Grid:
    def __init__(self) -> None:
        self.canvas = dom.by_id("grid")
        self.cursor: int | None = None
        self.drawing: GridDrawing | None = None
        self._frame: tuple[Board, Picture, Walker] | None = None
        self._screen, self._still = Pen(self.canvas), Pen()
        self._size = (0, 0, 0.0)
        self._moved, self._glide = 0.0, 0.0
        self._animation = dom.NextFrame(self.compose)
        dom.on_resize(dom.by_id("grid-frame"), self.refresh)

    def show(self, frame: Frame) -> None:
        board, picture, walker = frame["board"], frame["picture"], frame["walker"]
        if self._frame and walker["steps"] != self._frame[2]["steps"]:
            now = monotonic()
            is_one_step = (
                walker["steps"] == self._frame[2]["steps"] + 1 and not prefers_still.matches
            )
            self._glide = min(GLIDE_SECONDS, (now - self._moved) * 0.6) if is_one_step else 0
            self._moved = now
        if not self._frame or board != self._frame[0]:
            self.drawing = None
            tallness = len(board["rows"]) / len(board["rows"][0])
            dom.by_id("grid-frame").style.setProperty("--tallness", f"{tallness:.3f}")
        self._frame = board, picture, walker
        dom.by_id("grid-summary").textContent = picture["summary"]
        self._draw()

    def refresh(self) -> None:
        """For a change of size, pixel ratio, theme or font."""
        ratio, box = window.devicePixelRatio, self.canvas.getBoundingClientRect()
        self._size = round(box.width * ratio), round(box.height * ratio), dom.rem() * ratio
        self.drawing = None
        self._draw()

    def cell_at(self, event: Any) -> int | None:
        if not self.drawing:
            return None
        box, layout = self.canvas.getBoundingClientRect(), self.drawing.layout
        scale = layout.width / box.width
        return layout.cell_at((event.clientX - box.left) * scale, (event.clientY - box.top) * scale)

    def compose(self) -> None:
        """The still picture, and over it whatever moves."""
        if not self.drawing or not self._frame:
            return
        pen, layout, colours = self._screen, self.drawing.layout, self.drawing.theme
        board, picture, walker = self._frame
        step, centre = walker["last"], layout.centres[walker["s"]]
        pen.context.drawImage(self._still.canvas, 0, 0)
        if self.cursor is not None and self.cursor < len(layout.cells):
            pen.stroke(layout.tile(self.cursor), colours.ink, max(1.5, layout.size * 0.03))
        if step and self._glide > 0.03:
            share = (monotonic() - self._moved) / self._glide
            if share < (1 if step["entered"] == walker["s"] else REST):
                centre = glide(layout, step, min(share, 1))
                self._animation.ask()
        is_explained = (
            step and step["label"] and picture["view"] not in ("path", "optimal", "sweeps")
        )
        if step and is_explained:
            draw_step(pen, layout, colours, step, small=picture["view"] == "q")
        draw_agent(pen, *_pose(layout, picture, centre), board["look"])
        if step and is_explained:
            draw_change(pen, layout, colours, step)

    def portrait(self) -> Any:
        """A canvas for a report: light, large and titled."""
        assert self._frame
        board, picture, walker = self._frame
        em, rows, columns = 28, len(board["rows"]), len(board["rows"][0])
        cell = min(200, 1500 // max(rows, columns))
        width, height = max(columns * cell + 8 * em, 24 * em), max(rows * cell + 4 * em, 11 * em)
        pen, layout = Pen(None, width, height), Layout(board, width, height, em)
        GridDrawing(pen, layout, board, LIGHT).draw(picture, walker["s"])
        draw_agent(pen, *_pose(layout, picture, layout.centres[walker["s"]]), board["look"])
        return pen.canvas

    def _draw(self) -> None:
        width, height, em = self._size
        if not self._frame or min(width, height) < 4:
            return
        board, picture, walker = self._frame
        if not self.drawing:
            self._screen.resize(width, height)
            self._still.resize(width, height)
            self.drawing = GridDrawing(
                self._still, Layout(board, width, height, em), board, theme()
            )
        self.drawing.draw(picture, walker["s"])
        self.compose()


def _pose(layout: Layout, picture: Picture, centre: Point) -> tuple[Point, float]:
    """The agent's centre and radius. It keeps clear of whatever its cell has to show."""
    (x, y), size = centre, layout.size
    if not layout.has_text:
        return centre, max(size * 0.42, 0.3 * layout.em)
    if picture["view"] == "q":
        return centre, size * 0.09
    if picture["arrows"]:
        return (x - size * 0.27, y - size * 0.27), size * 0.16
    if picture["labels"] and layout.is_roomy:
        return (x, y - size * 0.125), size * 0.235
    return centre, size * (0.27 if layout.is_roomy else 0.33)
