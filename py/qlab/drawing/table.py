"""Any other world: a table of states. The page has real rows, and draws only the top of this."""

from qlab.drawing import legend
from qlab.drawing.base import PORTRAIT_EM, Drawing, Pose, Shape, Surface, require
from qlab.drawing.pen import Area, Pen, fill_each, fitted, span_of
from qlab.drawing.shapes import box, tile
from qlab.text.directions import OFFSETS
from qlab.wire.packing import decoded, encoded, packed, unpacked
from qlab.wire.pictures import MAX_ROWS, Column, Picture, Scene, Step

TOP, ROW = 5.5, 1.6  # in ems
PORTRAIT_ROWS = 30


def arranged(picture: Picture, column: int, descending: bool) -> Picture:
    """The rows to show, in the order of one column."""
    sheet, shades = picture["sheet"], decoded(picture["shades"])
    states, ranks = unpacked(picture["states"], "H"), sheet["columns"][column]["ranks"]
    require(len(states) <= MAX_ROWS)
    rows = sorted(range(len(states)), key=ranks.__getitem__, reverse=descending)[: sheet["shown"]]
    result = picture.copy()
    result["states"] = packed((states[i] for i in rows), "H")
    result["shades"] = encoded(bytes(shades[i] for i in rows))
    result["sheet"] = sheet.copy()
    result["sheet"]["columns"] = [
        Column(
            title=c["title"],
            texts=[c["texts"][i] for i in rows],
            ranks=[c["ranks"][i] for i in rows],
        )
        for c in sheet["columns"]
    ]
    return result


def extent_of(shown: int, states: int) -> str:
    if shown < states:
        return f"These are the first {shown:,} of {states:,} states, in this order."
    return "Every state that has actions is listed."


class TableDrawing(Drawing):
    def __init__(self, scene: Scene, surface: Surface) -> None:
        super().__init__(scene, surface)
        self.em = surface.em  # in the page, its canvas is only the top of the table
        self._count = scene["table"]["states"]
        self._room = max(0, int((self.height / self.em - TOP) / ROW) - 1)
        self._states: list[int] = []

    @staticmethod
    def shape(scene: Scene) -> Shape:
        rows = min(scene["table"]["states"], PORTRAIT_ROWS)
        return Shape(1.25, (1300, round((TOP + (rows + 1.2) * ROW) * PORTRAIT_EM)))

    @property
    def _key_line(self) -> Area:
        return Area(0, 1.45 * self.em, self.width, 1.5 * self.em)

    def _draw(self, picture: Picture, agent: int | None) -> None:
        pen, theme, em, sheet = self.pen, self.theme, self.em, picture["sheet"]
        self._states = unpacked(picture["states"], "H").tolist()[: sheet["shown"]]
        pen.font(0.95 * em, theme.ink, 550)
        whereabouts = fitted(sheet["agent"], self.width / em)
        pen.write([(whereabouts, self.width / 2, 0.7 * em)], self.width - em)
        shown = min(self._room or len(self._states), len(self._states))
        pen.font(0.8 * em, theme.soft, 500)
        pen.write([(extent_of(shown, self._count), *self._key_line.centre)], self.width - em)
        legend.draw_below(pen, picture, self._key_line, em, theme)
        if self._room:
            self._draw_rows(sheet["columns"], decoded(picture["shades"]))

    def _draw_rows(self, columns: list[Column], shades: bytes) -> None:
        pen, theme, em, count = self.pen, self.theme, self.em, min(self._room, len(self._states))
        spans = [min(max(map(span_of, [c["title"], *c["texts"][:count]])), 24) + 2 for c in columns]
        x, unit = 1.6 * em, (self.width - 1.6 * em) / sum(spans)
        rules = (f"M0 {self._y(row) + ROW * em / 2:g}h{self.width:g}" for row in range(-1, count))
        pen.stroke("".join(rules), theme.line, 1)
        for number, (column, span) in enumerate(zip(columns, spans, strict=True)):
            width, is_shaded = span * unit, number == 1
            if is_shaded:
                ys = map(self._y, range(count))
                tiles = (tile(x + (width - em) / 2, y, width - em, 1.36 * em) for y in ys)
                fill_each(pen, zip(map(self.tinted.shade, shades), tiles, strict=False))
            align, at = ("center", x + (width - em) / 2) if is_shaded else ("left", x)
            pen.font(0.85 * em, theme.soft, 500, align)
            pen.write([(column["title"], at, self._y(-1))], width - em)
            pen.font(0.9 * em, theme.ink, 600 if is_shaded else 400, align)
            texts = (fitted(text, width / (0.9 * em) - 1) for text in column["texts"][:count])
            pen.write([(text, at, self._y(row)) for row, text in enumerate(texts)], width - em)
            x += width

    def _y(self, row: int) -> float:
        return (TOP + (row + 1.5) * ROW) * self.em

    def state_at(self, x: float, y: float) -> int | None:
        row = int((y / self.em - TOP) // ROW) - 1
        return self._states[row] if 0 <= row < min(self._room, len(self._states)) else None

    def beside(self, s: int, move: int) -> int:
        if s not in self._states:
            return self._states[0]
        row = self._states.index(s) + sum(OFFSETS[move])
        return self._states[min(max(row, 0), len(self._states) - 1)]

    def outline(self, s: int) -> str:
        pose = self.pose(s)
        return box(1, pose[0][1] - ROW * self.em / 2, self.width - 2, ROW * self.em) if pose else ""

    def pose(self, s: int) -> Pose | None:
        if s not in self._states[: self._room]:
            return None
        return (0.75 * self.em, self._y(self._states.index(s))), 0.42 * self.em

    def _mark_step(self, pen: Pen, step: Step) -> None:
        pen.stroke(self.outline(step["s"]), self.theme.accent, self.line_width)
