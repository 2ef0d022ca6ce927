"""States that are numbers: a bar for each value, and under it the greedy action."""

from qlab.drawing.axes import STRIDES, ValueAxis, stride_for
from qlab.drawing.base import Drawing, Pose, Shape, Surface, require
from qlab.drawing.items import Item, items_of, tight
from qlab.drawing.legend import Meaning
from qlab.drawing.pen import Area, Pen, fitted
from qlab.drawing.shapes import Curve, arrow, box, circle, cross
from qlab.text.cells import OFFSETS
from qlab.text.directions import direction_of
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
        self._items: list[Item] = []

    @staticmethod
    def shape(scene: Scene) -> Shape:
        return Shape(1.15, (1500, 900))

    def _x(self, s: int) -> float:
        return self._plot.x + (self._positions[s] + 0.5) * self._pitch

    def _y(self, lane: int) -> float:
        return self._below.bottom - (lane + 0.5) * self._lane

    def _draw(self, picture: Picture, agent: int) -> None:
        pen, theme, em, plot = self.pen, self.theme, self.em, self._plot
        items = self._items = items_of(picture)
        require(len(items) <= MAX_BARS)
        # Where there are too many states, each bar is for the largest value among some neighbours.
        self._is_pooled = len(items) + len(self._bars["endings"]) < len(self._order)
        self._width = plot.width / len(items) if self._is_pooled else self._pitch
        self._xs = [
            plot.x + (i + 0.5) * self._width if self._is_pooled else self._x(item.s)
            for i, item in enumerate(items)
        ]
        axis = ValueAxis((item.number for item in items), plot, em)
        axis.draw(pen, "V(s)" if picture["view"] == "q" else picture["legend"], theme)
        width = self._width * 0.8 if self._width > 4 else self._width + 0.4
        bars = [(i.shade, axis.bar(x, width, i.number)) for x, i in zip(self._xs, items, strict=True)]
        self._fill_shades(bars)
        if width > em / 2:
            pen.stroke("".join(bar for _, bar in bars), theme.faint, 1)
        if not self._is_pooled:
            side = min(max(self._pitch * 0.6, 0.3 * em), 0.9 * em)
            ends = (self._x(self._order[position]) for position in self._bars["endings"])
            pen.fill("".join(self._square(x, axis.y(0), side) for x in ends), theme.wall)
        self._write_values(axis, agent)
        self._write_axes()
        if picture["view"] == "q":
            self._shade_lanes()
        self._draw_actions(picture["view"] == "q")
        self._draw_legend(self._meanings())

    def _square(self, x: float, y: float, side: float) -> str:
        return box(x - side / 2, y - side / 2, side, side, side / 5)

    def _write_values(self, axis: ValueAxis, agent: int) -> None:
        """Where bars are too thin for a number each, only the agent's has one."""
        pen, em, width = self.pen, self.em, self._width
        tops = [min(axis.y(item.number), axis.y(0)) - 0.6 * em for item in self._items]
        spots = [*zip(self._items, self._xs, tops, strict=True)]
        if width >= ROOMY * em:
            pen.font(min(0.85 * em, width * 0.45), self.theme.ink, 600)
            pen.write([(i.label if width > 2.4 * em else tight(i), x, y) for i, x, y in spots], width * 0.95)
            return
        pen.font(0.8 * em, self.theme.ink, 600)
        for item, x, _ in (spot for spot in spots if spot[0].s == agent):
            x = min(max(x, self._plot.x + em), self._plot.right - 0.6 * em)
            y = min(top for _, other, top in spots if abs(other - x) < 1.4 * em)
            pen.write([(item.label, x, y)], 2.6 * em)

    def _write_axes(self) -> None:
        pen, theme, em, below = self.pen, self.theme, self.em, self._below
        names = self._bars["names"]
        stride = stride_for(names, self._pitch, 0.78 * em)
        # The labels fall on round numbers if there are some, as in 5, 10, 15 for states from 1.
        first = next(
            (
                i
                for i, name in enumerate(names[:stride])
                if name.endswith("0" * len(str(stride - 1)))
            ),
            0,
        )
        xs = [(names[i], self._x(self._order[i])) for i in range(first, len(names), stride)]
        pen.font(0.78 * em, theme.soft, 500)
        pen.write(
            [(name, x, below.bottom + 0.7 * em) for name, x in xs], max(stride * self._pitch, em)
        )
        every = next(
            n
            for n in STRIDES
            if n * self._lane >= em * (0.8 if n == 1 else 1.3) or n == STRIDES[-1]
        )
        lanes = range(every - 1, len(self._lanes), every)
        room = 3.3 if self._is_named else 2.2
        pen.font(0.78 * em, theme.soft, 500, "right")
        pen.write(
            [(fitted(self._lanes[i], room / 0.7), below.x - 0.4 * em, self._y(i)) for i in lanes],
            room * em,
        )
        rules = "".join(f"M{below.x:g} {self._y(i):g}h{below.width:g}" for i in lanes)
        pen.stroke(rules, theme.line, 1)
        if not self._is_named:
            pen.stroke(f"M{below.x:g} {below.bottom:g}h{below.width:g}", theme.soft, 1)
            pen.font(0.8 * em, theme.soft, 500)
            pen.write_upward("action", below.x - 3.1 * em, below.centre[1], below.height + em)

    def _shade_lanes(self) -> None:
        below, lanes, theme = self._below, len(self._lanes), self.theme
        columns = len(self._items) if self._is_pooled else len(self._order)
        shades = bytearray([HIDDEN]) * (columns * lanes)
        for i, item in enumerate(self._items):
            column = i if self._is_pooled else self._positions[item.s]
            for entry in item.entries:
                shades[(lanes - 1 - entry.code) * columns + column] = entry.shade
        self.pen.pixels(shades, theme.channels, columns, below)

    def _draw_actions(self, is_shaded: bool) -> None:
        """An amount is a bar, as high as the least of the best. Any other action is a mark."""
        pen, theme, em, width = self.pen, self.theme, self.em, self._width
        size = min(width, self._lane, 1.3 * em)
        ways = [direction_of(name) if size > 0.6 * em else None for name in self._lanes]
        has_bars = self._bars["is_amount"] and not self._is_named and not is_shaded
        marks: dict[str, list[str]] = {theme.soft + "77": [], theme.ink: [], theme.bad: []}
        for x, item in zip(self._xs, self._items, strict=True):
            for rank, entry in enumerate(sorted(item.best)):
                y, way = self._y(entry.code), ways[entry.code]
                if has_bars and not rank:
                    marks[theme.soft + "77"].append(
                        box(x - width * 0.4, y, width * 0.8, self._below.bottom - y)
                    )
                if is_shaded and width >= ROOMY * em and self._is_named:
                    mark = box(x - width * 0.36, y + self._lane * 0.32, width * 0.72, em / 8)
                elif way is not None:
                    mark = f"M{x:g} {y:g}{arrow(way, -0.4 * size, 0.4 * size, 0.42 * size)}"
                elif size > 0.6 * em:
                    mark = circle(x, y, size * 0.28)
                else:
                    height = min(max(self._lane * (0.25 if is_shaded else 0.6), em / 7), 0.7 * em)
                    mark = box(x - width * 0.45, y - height / 2, max(width * 0.9, 1), height)
                marks[theme.bad if entry.is_wrong else theme.ink].append(mark)
                if entry.is_wrong and size > 0.6 * em:
                    pen.stroke(
                        cross(x + size * 0.4, y + size * 0.35, size * 0.13), theme.bad, em / 12
                    )
        for colour, paths in marks.items():
            pen.fill("".join(paths), colour)
        if is_shaded and width >= ROOMY * em and self._is_named:
            pen.font(min(0.8 * em, width * 0.45), theme.ink, 500)
            pairs = zip(self._xs, self._items, strict=True)
            pen.write(
                [(tight(e), x, self._y(e.code)) for x, i in pairs for e in i.entries], width * 0.92
            )

    def _meanings(self) -> list[Meaning]:
        pen, theme, em = self.pen, self.theme, self.em
        meanings: list[Meaning] = []
        if self._is_pooled:
            count = -(-len(self._order) // len(self._items))
            return [(lambda x, y: None, f"A bar is the largest of {count} states")]
        if self._bars["endings"]:
            meanings.append(
                (lambda x, y: pen.fill(self._square(x, y, 0.7 * em), theme.wall), "ending")
            )
        dash = f"m{-0.4 * em:g} 0h{0.8 * em:g}"
        is_exact = self.picture["view"] in ("optimal", "sweeps")
        meanings.append(
            (
                lambda x, y: pen.stroke(f"M{x:g} {y:g}{dash}", theme.ink, em / 5),
                "best action" if is_exact else "greedy action",
            )
        )
        return meanings

    def state_at(self, x: float, y: float) -> int | None:
        plot = self._plot
        if not plot.x <= x < plot.right or not 0 <= y <= self._below.bottom + self.em:
            return None
        if self._is_pooled:
            return self._items[int((x - plot.x) / self._width)].s
        return int(self._order[int((x - plot.x) / self._pitch)])

    def beside(self, s: int, move: int) -> int:
        """Up and down go a tenth of the way along."""
        (down, right), count = OFFSETS[move], len(self._order)
        position = self._positions.get(s, 0) + right - down * max(1, count // 10)
        return int(self._order[min(max(position, 0), count - 1)])

    def outline(self, s: int) -> str:
        if s not in self._positions:
            return ""
        width, top = max(self._pitch, 0.4 * self.em), self._plot.y - 1.1 * self.em
        return box(
            self._x(s) - width / 2,
            top,
            width,
            self._below.bottom + 2 - top,
            min(width, self.em) / 4,
        )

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
