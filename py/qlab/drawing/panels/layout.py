"""Where the panels and their cells lie, and the parts of them that learning never changes."""

import math

from qlab.drawing.axes import round_stride, stride_for
from qlab.drawing.palette import Theme
from qlab.drawing.pen import Area, Pen, fitted, span_of
from qlab.drawing.shapes import Point, box, tile
from qlab.wire.pictures import Panels


class Layout:
    """A slot is a panel's place on the stage. Large cells are whole pixels, to keep them sharp."""

    def __init__(self, panels: Panels, area: Area, em: float, is_square: bool) -> None:
        self.em, self._rows, self._columns = em, panels["rows"], panels["columns"]
        self.rows, self.columns = len(self._rows["labels"]), len(self._columns["labels"])
        count = panels["at_once"]
        self._side = (min(max(map(span_of, self._rows["labels"])), 6) * 0.75 + 0.5) * em
        left = self._side + (1.2 if self._rows["title"] else 0.3) * em
        top = (1.5 if any(panels["titles"]) else 0.3) * em
        bottom = (2.2 if self._columns["title"] else 1.2) * em

        def cell(across: int) -> tuple[float, float]:
            width = (area.width / across - left - 0.3 * em) / self.columns
            room = area.height / math.ceil(count / across) - top - bottom
            height = min(room / self.rows, width, 7 * em)
            return min(width, height * (1 if is_square else 1.6)), height

        across = max(range(1, count + 1), key=lambda n: sum(cell(n)))
        self.width, self.height = (int(x) if x > 8 else max(x, 0.1) for x in cell(across))
        self.size = min(self.width, self.height)
        self.gap = 0 if self.size < 0.7 * em else max(1, round(self.size * 0.04))
        wide, high = self.width * self.columns, self.height * self.rows
        step_x, step_y = left + wide + 0.3 * em, top + high + bottom
        x = area.centre[0] - across * step_x / 2 + left
        y = area.centre[1] - math.ceil(count / across) * step_y / 2 + top
        self.slots = [
            Area(int(x + i % across * step_x), int(y + i // across * step_y), wide, high)
            for i in range(count)
        ]
        title = max(map(span_of, panels["titles"][:100])) * em + left if count == 1 else 0
        taken = min(max(across * step_x, title), area.width)
        self.area = Area(area.centre[0] - taken / 2, area.y, taken, area.height)
        self._title_room = step_x if count > 1 else area.width
        self.has_text = self.width >= 1.25 * em and self.height >= 0.9 * em
        self.is_roomy = self.size >= 2.9 * em  # for a number, an action and the agent

    def centre(self, slot: int, cell: int) -> Point:
        (row, column), area = divmod(cell, self.columns), self.slots[slot]
        return area.x + (column + 0.5) * self.width, area.y + (row + 0.5) * self.height

    def tile(self, slot: int, cell: int) -> str:
        return tile(*self.centre(slot, cell), self.width - self.gap, self.height - self.gap)

    def between(self, slot: int, first: int, second: int) -> str:
        """The side that two neighbouring cells share."""
        (x, y), (x2, y2) = self.centre(slot, first), self.centre(slot, second)
        if y == y2:
            return f"M{(x + x2) / 2:g} {y - self.height / 2:g}v{self.height:g}"
        return f"M{x - self.width / 2:g} {(y + y2) / 2:g}h{self.width:g}"

    def cell_at(self, x: float, y: float) -> tuple[int, int] | None:
        for slot, area in enumerate(self.slots):
            if area.holds(x, y):
                row, column = (y - area.y) // self.height, (x - area.x) // self.width
                return slot, int(row * self.columns + column)
        return None

    def draw_frames(self, pen: Pen, theme: Theme) -> None:
        """Laid over the shades: the gaps between the cells, and the axes."""
        for slot, area in enumerate(self.slots):
            if self.gap:  # the frame runs the other way round, which makes the tiles its holes
                frame = box(area.right, area.y, -area.width, area.height)
                tiles = (self.tile(slot, cell) for cell in range(self.rows * self.columns))
                pen.fill(frame + "".join(tiles), theme.card)
            self._write_rows(pen, area, theme)
            self._write_columns(pen, area, theme)

    def _write_rows(self, pen: Pen, area: Area, theme: Theme) -> None:
        em, labels, x = self.em, self._rows["labels"], area.x - 0.35 * self.em
        shown = range(0, self.rows, round_stride(0.85 * em / self.height))
        texts = [(fitted(labels[r], 6), x, area.y + (r + 0.5) * self.height) for r in shown]
        pen.font(0.75 * em, theme.soft, 500, "right")
        pen.write(texts, self._side - 0.35 * em)
        x = area.x - self._side - 0.5 * em
        pen.font(0.8 * em, theme.soft, 500)
        pen.write_upward(self._rows["title"], x, area.centre[1], area.height + 2 * em)

    def _write_columns(self, pen: Pen, area: Area, theme: Theme) -> None:
        em, size, y = self.em, 0.75 * self.em, area.bottom + 0.65 * self.em
        labels = [fitted(label, max(3, self.width / size)) for label in self._columns["labels"]]
        stride = 1 if self.width >= 2 * em else stride_for(labels, self.width, size)
        shown = range(0, self.columns, stride)
        texts = [(labels[c], area.x + (c + 0.5) * self.width, y) for c in shown]
        pen.font(size, theme.soft, 500)
        pen.write(texts, stride * self.width * 0.95)
        pen.font(0.8 * em, theme.soft, 500)
        pen.write([(self._columns["title"], area.centre[0], y + em)], self._title_room)

    def write_title(self, pen: Pen, slot: int, title: str, theme: Theme) -> None:
        area, size, room = self.slots[slot], 0.9 * self.em, max(self._title_room - 3 * self.em, 1)
        pen.font(size, theme.ink, 650)
        pen.write([(fitted(title, room / size), area.centre[0], area.y - 0.8 * self.em)], room)
