"""Where the panels and their cells lie, and the parts of them that learning never changes."""

from qlab.drawing.axes import STRIDES, stride_for
from qlab.drawing.palette import Theme
from qlab.drawing.pen import Area, Pen, fitted, span_of
from qlab.drawing.shapes import Point, box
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
            height = min(
                (area.height / -(-count // across) - top - bottom) / self.rows, width, 7 * em
            )
            return min(width, height * (1 if is_square else 1.6)), height

        across = max(range(1, count + 1), key=lambda n: sum(cell(n)))
        self.width, self.height = (int(x) if x > 8 else max(x, 0.1) for x in cell(across))
        self.size = min(self.width, self.height)
        self.gap = 0 if self.size < 0.7 * em else max(1, round(self.size * 0.04))
        wide, high = self.width * self.columns, self.height * self.rows
        step_x, step_y = left + wide + 0.3 * em, top + high + bottom
        x = area.centre[0] - across * step_x / 2 + left
        y = area.centre[1] - -(-count // across) * step_y / 2 + top
        self.slots = [
            Area(int(x + i % across * step_x), int(y + i // across * step_y), wide, high)
            for i in range(count)
        ]
        self.area = Area(x - left, area.y, across * step_x, area.height)
        self._title_room = step_x if count > 1 else area.width
        self.has_text = self.width >= 1.25 * em and self.height >= 0.9 * em
        self.is_roomy = self.size >= 2.9 * em  # for a number, an action and the agent

    def centre(self, slot: int, cell: int) -> Point:
        (row, column), area = divmod(cell, self.columns), self.slots[slot]
        return area.x + (column + 0.5) * self.width, area.y + (row + 0.5) * self.height

    def tile(self, slot: int, cell: int) -> str:
        (x, y), width, height = (
            self.centre(slot, cell),
            self.width - self.gap,
            self.height - self.gap,
        )
        return box(x - width / 2, y - height / 2, width, height, self.size * 0.1)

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
        em, rows = self.em, [fitted(label, 6) for label in self._rows["labels"]]
        columns = [
            fitted(label, max(3, self.width / (0.75 * em))) for label in self._columns["labels"]
        ]
        across = 1 if self.width >= 2 * em else stride_for(columns, self.width, 0.75 * em)
        down = next((n for n in STRIDES if n * self.height >= 0.85 * em), STRIDES[-1])
        for slot, area in enumerate(self.slots):
            if self.gap:  # the frame runs the other way round, which makes the tiles its holes
                tiles = (self.tile(slot, cell) for cell in range(self.rows * self.columns))
                pen.fill(
                    box(area.right, area.y, -area.width, area.height) + "".join(tiles), theme.card
                )
            pen.font(0.75 * em, theme.soft, 500)
            spots = ((columns[c], self.centre(slot, c)[0]) for c in range(0, self.columns, across))
            pen.write(
                [(text, x, area.bottom + 0.65 * em) for text, x in spots],
                across * self.width * 0.95,
            )
            pen.font(0.8 * em, theme.soft, 500)
            pen.write(
                [(self._columns["title"], area.centre[0], area.bottom + 1.65 * em)],
                self._title_room,
            )
            pen.write_upward(
                self._rows["title"],
                area.x - self._side - 0.5 * em,
                area.centre[1],
                area.height + 2 * em,
            )
            pen.font(0.75 * em, theme.soft, 500, "right")
            spots = (
                (rows[r], self.centre(slot, r * self.columns)[1]) for r in range(0, self.rows, down)
            )
            pen.write([(text, area.x - 0.35 * em, y) for text, y in spots], self._side - 0.35 * em)

    def write_title(self, pen: Pen, slot: int, title: str, theme: Theme) -> None:
        area, size, room = self.slots[slot], 0.9 * self.em, self._title_room - 3 * self.em
        pen.font(size, theme.ink, 650)
        pen.write(
            [(fitted(title, room / size), area.centre[0], area.y - 0.8 * self.em)], max(room, 1)
        )
