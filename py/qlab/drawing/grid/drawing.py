"""A map on the stage: its shading and legend, the agent, and the marks of its last step."""

import math
from functools import partial

from qlab.drawing import legend
from qlab.drawing.base import PORTRAIT_EM, Drawing, Pose, Shape, Surface, require
from qlab.drawing.grid.scenery import Layout
from qlab.drawing.grid.shading import Shading
from qlab.drawing.pen import Area, Pen
from qlab.drawing.shapes import Point, arrow
from qlab.text.cells import MAX_SIDE
from qlab.text.directions import OFFSETS
from qlab.wire.pictures import Picture, Scene, Step

WORTH = 1.08  # in a small box, the legend goes if that makes the cells this much larger


class GridDrawing(Drawing):
    needs_scale = True

    def __init__(self, scene: Scene, surface: Surface) -> None:
        super().__init__(scene, surface)
        board = scene["grid"]
        require(max(len(board["rows"]), *map(len, board["rows"])) <= MAX_SIDE)
        lay_out = partial(Layout, board, self.width, self.height, self.em)
        self.layout = lay_out(has_scale=self.has_scale)
        if self.is_small and (larger := lay_out(has_scale=False)).size > WORTH * self.layout.size:
            self.layout, self.has_scale = larger, False
        self._shading = Shading(self.pen, self.layout, board, self.theme)

    @staticmethod
    def shape(scene: Scene) -> Shape:
        em, rows, columns = PORTRAIT_EM, len(scene["grid"]["rows"]), len(scene["grid"]["rows"][0])
        cell = min(200, 1500 // max(rows, columns))
        size = max(columns * cell + 8 * em, 24 * em), max(rows * cell + 4 * em, 11 * em)
        return Shape(rows / columns, size)

    def _draw(self, picture: Picture, agent: int | None) -> None:
        layout = self.layout
        self._shading.draw(picture, agent)
        if not self.has_scale:
            return
        if layout.legend_beside:
            cells = Area(layout.x, layout.y, layout.across, layout.down)
            legend.draw_beside(self.pen, picture, cells, self.em, self.theme)
        else:
            above = Area(0, 0, self.width, layout.bottom)
            legend.draw_below(self.pen, picture, above, self.em, self.theme)

    def state_at(self, x: float, y: float) -> int | None:
        return self.layout.cell_at(x, y)

    def state_centred_at(self, x: float, y: float) -> int | None:
        s = self.state_at(x, y)
        is_near = (
            s is not None and math.dist((x, y), self.layout.centres[s]) < self.layout.size * 0.48
        )
        return s if is_near else None

    def beside(self, s: int, move: int) -> int:
        rows, columns, (down, right) = self.layout.rows, self.layout.columns, OFFSETS[move]
        row, column = divmod(s, columns)
        row, column = min(max(row + down, 0), rows - 1), min(max(column + right, 0), columns - 1)
        return row * columns + column

    def outline(self, s: int) -> str:
        return self.layout.tile(s) if s < len(self.layout.cells) else ""

    @property
    def line_width(self) -> float:
        return max(1.5, self.layout.size * 0.03)

    def pose(self, s: int) -> Pose:
        """The agent keeps clear of whatever its cell has to show."""
        layout, picture = self.layout, self.picture
        (x, y), size = layout.centres[s], layout.size
        if not layout.has_text:
            return (x, y), max(size * 0.42, 0.3 * layout.em)
        if picture["view"] in ("q", "chances"):
            return (x, y), size * 0.09
        if s in self._shading.exits and layout.is_roomy:
            return (x, y - size * 0.24), size * 0.16
        if picture["arrows"] or picture["sizes"]:
            return (x - size * 0.27, y - size * 0.27), size * 0.16
        if picture["labels"] and layout.is_roomy:
            return (x, y - size * 0.125), size * 0.235
        return (x, y), size * (0.27 if layout.is_roomy else 0.33)

    def _glide(self, step: Step, share: float) -> Pose | None:
        """A blocked move goes a little way and comes back."""
        if step["entered"] != step["s"] or step["s"] in self._shading.exits:
            return super()._glide(step, share)
        ((x, y), r), (down, right) = self.pose(step["s"]), OFFSETS[step["moved"]]
        reach = math.sin(math.pi * share) * self.layout.size * 0.2
        return (x + right * reach, y + down * reach), r

    def _mark_step(self, pen: Pen, step: Step) -> None:
        """The move meant is a blue arrow, hollow if it slipped; the move made then is orange."""
        theme, size, slipped = self.theme, self.layout.size, step["moved"] != step["a"]
        pen.stroke(self.outline(step["s"]), theme.accent, self.line_width)
        tail, tip, head = (0.0, 0.17, 0.11) if self.picture["view"] == "q" else (0.3, 0.66, 0.2)
        if step["s"] in self._shading.exits:
            return
        start = self.layout.starts[step["s"]]
        for move in dict.fromkeys((step["a"], step["moved"])):
            reach = size * math.hypot(*OFFSETS[move])
            shape = start + arrow(move, reach * tail, reach * tip, size * head)
            is_hollow = slipped and move == step["a"]
            pen.stroke(shape, theme.accent if is_hollow else theme.card, max(2, size * 0.045))
            pen.fill(shape, theme.card if is_hollow else theme.slip if slipped else theme.accent)

    def _tag_at(self, step: Step, width: float, height: float) -> Point:
        """On the side away from where the agent went."""
        (x, y), size = self.layout.centres[step["s"]], self.layout.size
        below = OFFSETS[step["moved"]][0] < 0 or OFFSETS[step["a"]][0] < 0
        reach = 0.55 if step["s"] in self._shading.exits else 0.3
        return x, y + (1 if below else -1) * max(size * 0.47, size * reach + height / 2)
