"""States that are numbers: a bar for each value, and under it the greedy action."""

from functools import partial

from qlab.drawing.axes import ValueAxis, round_stride, stride_for
from qlab.drawing.base import Drawing, Pose, Shape, Surface, require
from qlab.drawing.items import Entry, items_of, tight
from qlab.drawing.legend import Meaning, mark, note, uncertain
from qlab.drawing.pen import Area, Pen, fill_each, fitted
from qlab.drawing.shapes import Curve, arrow, box, circle, cross, tile
from qlab.text.directions import OFFSETS, direction_of
from qlab.wire.packing import unpacked
from qlab.wire.pictures import HIDDEN, MAX_BARS, MAX_LANES, Picture, Scene, Step

NAMED_LANES = 6
ROOMY = 1.25  # ems: a bar this wide has room for its number


class BarsDrawing(Drawing):
    def __init__(self, scene: Scene, surface: Surface) -> None:
        super().__init__(scene, surface)
        em, self._bars = self.em, scene["bars"]
        self._order, self._lanes = unpacked(self._bars["order"], "H"), self._bars["lanes"]
        require(len(self._lanes) <= MAX_LANES)
        self._positions = {s: position for position, s in enumerate(self._order)}
        self._is_named = len(self._lanes) <= NAMED_LANES
        both = self.area.inside(3.8 * em, 1.2 * em, 0.8 * em, 1.3 * em)
        below = min(both.height * 0.36, len(self._lanes) * 1.4 * em)
        self._plot = both.inside(0, 0, 0, below + 1.9 * em)
        self._below = Area(both.x, both.bottom - below, both.width, below)
        self._pitch, self._lane = both.width / len(self._order), below / len(self._lanes)
        self._ways = [*map(direction_of, self._lanes)]

    @staticmethod
    def shape(scene: Scene) -> Shape:
        return Shape(1.15, (1500, 900))

    def _x(self, s: int) -> float:
        return self._plot.x + (self._positions[s] + 0.5) * self._pitch

    def _column(self, s: int) -> int:
        return self._positions[s] * self.picture["columns"] // len(self._order)

    @property
    def _is_pooled(self) -> bool:
        return self.picture["columns"] < len(self._order)

    def _y(self, lane: int) -> float:
        return self._below.bottom - (lane + 0.5) * self._lane

    def _draw(self, picture: Picture, agent: int | None) -> None:
        pen, theme, em, plot = self.pen, self.theme, self.em, self._plot
        require(picture["columns"] <= MAX_BARS)
        items, self._width = items_of(picture), plot.width / picture["columns"]
        self._by_column = {self._column(item.s): item for item in items}
        self._placed = [(plot.x + (c + 0.5) * self._width, i) for c, i in self._by_column.items()]
        axis = ValueAxis((item.number for item in items), plot, em)
        axis.draw(pen, picture["axis"], theme)
        width = self._width * 0.8 if self._width > 4 else self._width + 0.8
        bars = [(self.tinted.shade(i.shade), axis.bar(x, width, i.number)) for x, i in self._placed]
        fill_each(pen, bars)
        if width > em / 2:
            pen.stroke("".join(bar for _, bar in bars), theme.faint, 1)
        if not self._is_pooled:
            side = min(max(self._pitch * 0.6, 0.3 * em), 0.9 * em)
            ends = (self._x(self._order[position]) for position in self._bars["endings"])
            pen.fill("".join(tile(x, axis.y(0), side, side) for x in ends), theme.wall)
        self._write_values(axis, agent)
        self._write_states()
        self._write_lanes()
        if picture["is_by_action"]:
            self._shade_lanes()
        self._draw_actions(picture["is_by_action"])
        self._draw_legend(self._meanings())

    def _write_values(self, axis: ValueAxis, agent: int | None) -> None:
        """Where bars are too thin for a number each, only the agent's has one."""
        pen, em, width = self.pen, self.em, self._width
        spots = [(i, x, min(axis.y(i.number), axis.y(0)) - 0.6 * em) for x, i in self._placed]
        if width >= ROOMY * em:
            texts = [(i.label if width > 2.4 * em else tight(i), x, y) for i, x, y in spots]
            pen.font(min(0.85 * em, width * 0.45), self.theme.ink, 600)
            pen.write(texts, width * 0.95)
            return
        pen.font(0.8 * em, self.theme.ink, 600)
        for item, x, _ in (spot for spot in spots if spot[0].s == agent):
            x = min(max(x, self._plot.x + em), self._plot.right - 0.6 * em)
            y = min(top for _, other, top in spots if abs(other - x) < 1.4 * em)
            pen.write([(item.label, x, y)], 2.6 * em)

    def _write_states(self) -> None:
        """The labels fall on round numbers if there are some, as in 5, 10, 15 for states from 1."""
        names, size, y = self._bars["names"], 0.78 * self.em, self._below.bottom + 0.7 * self.em
        stride = stride_for(names, self._pitch, size)
        zeros = "0" * len(str(stride - 1))
        first = next((i for i, name in enumerate(names[:stride]) if name.endswith(zeros)), 0)
        texts = [(names[i], self._x(self._order[i]), y) for i in range(first, len(names), stride)]
        self.pen.font(size, self.theme.soft, 500)
        self.pen.write(texts, max(stride * self._pitch, self.em))

    def _write_lanes(self) -> None:
        pen, theme, em, below = self.pen, self.theme, self.em, self._below
        stride = 1 if self._lane >= 0.8 * em else round_stride(1.3 * em / self._lane)
        lanes, room = range(stride - 1, len(self._lanes), stride), 3.3 if self._is_named else 2.2
        texts = [
            (fitted(self._lanes[i], room / 0.7), below.x - 0.4 * em, self._y(i)) for i in lanes
        ]
        pen.font(0.78 * em, theme.soft, 500, "right")
        pen.write(texts, room * em)
        rules = "".join(f"M{below.x:g} {self._y(i):g}h{below.width:g}" for i in lanes)
        pen.stroke(rules, theme.line, 1)
        if not self._is_named:
            pen.stroke(f"M{below.x:g} {below.bottom:g}h{below.width:g}", theme.soft, 1)
            pen.font(0.8 * em, theme.soft, 500)
            pen.write_upward("action", below.x - 3.1 * em, below.centre[1], below.height + em)

    def _shade_lanes(self) -> None:
        lanes, columns = len(self._lanes), self.picture["columns"]
        shades = bytearray([HIDDEN]) * (columns * lanes)
        for column, item in self._by_column.items():
            for entry in item.entries:
                shades[(lanes - 1 - entry.code) * columns + column] = entry.shade
        self.pen.pixels(shades, self.tinted.channels, columns, self._below)

    def _draw_actions(self, is_shaded: bool) -> None:
        """An amount is a bar, as high as the least of the best. Each best action has a mark."""
        pen, theme, width, columns = self.pen, self.theme, self._width, self._placed
        if self._bars["is_amount"] and not self._is_named and not is_shaded:
            tops = [(x, self._y(min(item.best).code)) for x, item in columns if item.best]
            bars = (box(x - width * 0.4, y, width * 0.8, self._below.bottom - y) for x, y in tops)
            pen.fill("".join(bars), theme.soft + "77")
        best = [(x, entry) for x, item in columns for entry in item.best]
        has_numbers = is_shaded and self._is_named and width >= ROOMY * self.em
        marks = ((e, self._mark(x, e, is_shaded, has_numbers)) for x, e in best)
        fill_each(pen, ((theme.ink if is_shaded else e.ink(theme), shape) for e, shape in marks))
        if (size := min(width, self._lane)) > 0.6 * self.em:
            aside = size * 0.35
            wrong = ((x + aside, self._y(e.code) + aside) for x, e in best if e.is_wrong)
            pen.stroke("".join(cross(*at, size * 0.13) for at in wrong), theme.bad, self.em / 12)
        if has_numbers:
            texts = [(tight(e), x, self._y(e.code)) for x, item in columns for e in item.entries]
            pen.font(min(0.8 * self.em, width * 0.45), theme.ink, 500)
            pen.write(texts, width * 0.92)

    def _mark(self, x: float, entry: Entry, is_shaded: bool, has_number: bool) -> str:
        em, width, y = self.em, self._width, self._y(entry.code)
        size = min(width, self._lane, 1.3 * em)
        if has_number:
            return tile(x, y + self._lane * 0.36, width * 0.72, em / 8)
        if size <= 0.6 * em:
            height = min(max(self._lane * (0.25 if is_shaded else 0.6), em / 7), 0.7 * em)
            return tile(x, y, max(width * 0.9, 1), height)
        if (way := self._ways[entry.code]) is None:
            return circle(x, y, size * 0.28)
        return f"M{x:g} {y:g}{arrow(way, -0.4 * size, 0.4 * size, 0.42 * size)}"

    def _meanings(self) -> list[Meaning]:
        pen, theme, em = self.pen, self.theme, self.em
        if self._is_pooled:
            count = -(-len(self._order) // self.picture["columns"])
            return [note(f"Of up to {count} states, a bar shows the one furthest from 0")]
        square = partial(tile, width=0.7 * em, height=0.7 * em)
        meanings = [mark(pen, theme.wall, square, "ending")] if self._bars["endings"] else []
        if not self.picture["is_by_action"] and any(
            e.is_unsure for _, i in self._placed for e in i.entries
        ):
            meanings.append(uncertain(pen, em, theme))
        elif not self._is_named:  # a named lane needs no key
            dash = partial(tile, width=0.8 * em, height=em / 5)
            meanings.append(mark(pen, theme.ink, dash, self.picture["best"]))
        return meanings

    def state_at(self, x: float, y: float) -> int | None:
        plot = self._plot
        if not plot.x <= x < plot.right or not 0 <= y <= self._below.bottom + self.em:
            return None
        s = int(self._order[int((x - plot.x) / self._pitch)])
        item = self._by_column.get(self._column(s))
        return item.s if item else s

    def beside(self, s: int, move: int) -> int:
        """Up and down go a tenth of the way along."""
        (down, right), count = OFFSETS[move], len(self._order)
        position = self._positions.get(s, 0) + right - down * max(1, count // 10)
        return int(self._order[min(max(position, 0), count - 1)])

    def outline(self, s: int) -> str:
        if s not in self._positions:
            return ""
        width, top = max(self._pitch, 0.4 * self.em), self._plot.y - 1.1 * self.em
        bottom = self._below.bottom + 2
        return tile(self._x(s), (top + bottom) / 2, width, bottom - top)

    @property
    def line_width(self) -> float:
        return max(1, self.em * 0.1)

    def pose(self, s: int) -> Pose | None:
        """It moves along between the two plots."""
        y = (self._plot.bottom + self._below.y) / 2 + 0.1 * self.em
        return ((self._x(s), y), 0.5 * self.em) if s in self._positions else None

    def _mark_step(self, pen: Pen, step: Step) -> None:
        em, theme = self.em, self.theme
        pen.stroke(self.outline(step["s"]), theme.accent, self.line_width)
        start, end = self.pose(step["s"]), self.pose(step["entered"])
        if start and end and abs(apart := end[0][0] - start[0][0]) > em:
            tip = complex(*end[0]) - 0.55 * em * apart / abs(apart)
            shaft, head = Curve.bent(complex(*start[0]), tip, 0).arrow(0.55 * em)
            pen.stroke(shaft, theme.accent, em / 7)
            pen.fill(head, theme.accent)
