"""A world of one state: a bar for each action, against its true mean."""

from functools import partial

from qlab.drawing.axes import ValueAxis, stride_for
from qlab.drawing.base import Drawing, Pose, Shape, Surface, require
from qlab.drawing.items import Entry, Item, items_of
from qlab.drawing.legend import mark
from qlab.drawing.pen import Pen, fill_each, fitted
from qlab.drawing.shapes import box, circle, cross, pill, star, tile
from qlab.wire.packing import unpacked
from qlab.wire.pictures import MAX_ARMS, Picture, Scene, Step


class ArmsDrawing(Drawing):
    def __init__(self, scene: Scene, surface: Surface) -> None:
        super().__init__(scene, surface)
        em, self._arms = self.em, scene["arms"]
        require(len(self._arms["names"]) <= MAX_ARMS)
        self._plot = self.area.inside(3.8 * em, 2.2 * em, 0.3 * em, 3.9 * em)
        self._pitch = self._plot.width / len(self._arms["names"])
        self._xs = [self._plot.x + (a + 0.5) * self._pitch for a in range(len(self._arms["names"]))]

    @staticmethod
    def shape(scene: Scene) -> Shape:
        return Shape(1.05, (1400, 800))

    def _draw(self, picture: Picture, agent: int | None) -> None:
        pen, theme, em, xs = self.pen, self.theme, self.em, self._xs
        [item], truths = items_of(picture), unpacked(picture["truths"])
        spans = [(y - sd, y + sd) for y, sd in zip(truths, self._arms["spreads"], strict=False)]
        has_bars = bool(picture["entries"]["numbers"])
        numbers = [entry.number for entry in item.entries] if has_bars else [item.number]
        axis = ValueAxis([*numbers, *(y for span in spans for y in span)], self._plot, em)
        axis.draw(pen, picture["legend"], theme)
        width = min(self._pitch * 0.62, 4 * em)
        if has_bars:
            shade = self.tinted.shade
            bars = [(shade(e.shade), axis.bar(xs[e.code], width, e.number)) for e in item.entries]
            fill_each(pen, bars)
            pen.stroke("".join(bar for _, bar in bars), theme.faint, min(1, width / 6))
        else:
            self._draw_level(item, axis.y(item.number))
        whiskers, levels = [], []
        for x, truth, (low, high) in zip(xs, truths, spans, strict=False):
            whiskers.append(f"M{x:g} {axis.y(low):g}V{axis.y(high):g}")
            levels.append(f"M{x - 0.6 * width:g} {axis.y(truth):g}h{1.2 * width:g}")
        pen.stroke("".join(whiskers), theme.soft + "99", min(em / 11, width / 3))
        pen.stroke("".join(levels), theme.ink, min(em / 6, width))
        self._write_rows(item.entries)
        self._draw_key(bool(truths))

    def _draw_level(self, item: Item, y: float) -> None:
        """The state's one number, where the actions have none."""
        pen, em, plot = self.pen, self.em, self._plot
        band = box(plot.x, y - em / 5, plot.width, em / 2.5, em / 5)
        pen.fill(band, self.tinted.shade(item.shade))
        pen.stroke(band, self.theme.faint, 1)
        pen.font(0.9 * em, self.theme.ink, 600)
        pen.write(
            [(f"{self.picture['legend']} = {item.label}", plot.centre[0], 0.9 * em)], plot.width
        )

    def _draw_key(self, has_truths: bool) -> None:
        pen, theme, em = self.pen, self.theme, self.em
        meanings = [mark(pen, theme.ink, partial(star, r=0.5 * em), self.picture["best"])]
        if has_truths:
            level = partial(tile, width=em, height=em / 6)
            meanings.append(mark(pen, theme.ink, level, self._arms["truth"]))
        if has_truths and any(self._arms["spreads"]):
            whisker = partial(tile, width=em / 11, height=em)
            meanings.append(mark(pen, theme.soft, whisker, "reward ± 1 sd"))
        self._draw_legend(meanings)

    def _write_rows(self, entries: list[Entry]) -> None:
        """Under each bar are its number, its name, and a star if it is the best."""
        pen, theme, em, pitch, top = self.pen, self.theme, self.em, self._pitch, self._plot.bottom
        best, xs = [entry for entry in entries if entry.is_best], self._xs
        if pitch >= 1.7 * em:
            pen.font(min(0.85 * em, pitch * 0.36), theme.ink, 600)
            pen.write([(e.label, xs[e.code], top + 0.8 * em) for e in entries], pitch * 0.92)
        elif best:
            x = min(xs[best[0].code], self._plot.right - em)
            pen.font(0.8 * em, theme.ink, 600)
            pen.write([(best[0].label, x, top + 0.8 * em)], 2.4 * em)
        names = [fitted(name, max(pitch / (0.85 * em), 3)) for name in self._arms["names"]]
        stride = 1 if pitch >= 2 * em else stride_for(names, pitch, 0.85 * em)
        shown = range(stride - 1, len(names), stride)
        pen.font(0.85 * em, theme.soft, 500)
        pen.write([(names[a], xs[a], top + 1.9 * em) for a in shown], pitch * stride * 0.95)
        r, y = min(0.5 * em, max(pitch * 0.7, 0.3 * em)), top + 3 * em
        pen.fill("".join(star(xs[e.code], y, r) for e in best if not e.is_wrong), theme.ink)
        crosses = "".join(cross(xs[e.code], y, r * 0.6) for e in best if e.is_wrong)
        pen.stroke(crosses, theme.bad, em / 7)

    def state_at(self, x: float, y: float) -> int | None:
        return self._arms["s"] if self.area.holds(x, y) else None

    def beside(self, s: int, move: int) -> int:
        return self._arms["s"]

    def outline(self, s: int) -> str:
        pose = self.pose(s)
        return circle(*pose[0], pose[1] * 1.35) if pose else ""

    def pose(self, s: int) -> Pose | None:
        """The agent waits at the corner, and goes over to the arm that it pulls."""
        spot = self._plot.x - 1.3 * self.em, 0.9 * self.em
        return (spot, 0.55 * self.em) if s == self._arms["s"] else None

    def _glide(self, step: Step, share: float) -> Pose:
        return (self._xs[step["a"]], 0.9 * self.em), 0.55 * self.em

    def _mark_step(self, pen: Pen, step: Step) -> None:
        em, x, width = self.em, self._xs[step["a"]], max(self._pitch, 0.4 * self.em)
        column = tile(x, self._plot.centre[1] + 1.6 * em, width, self._plot.height + 3.8 * em)
        pen.stroke(column, self.theme.accent, self.line_width)
        text = f"paid {step['reward']}"
        pen.font(0.85 * em, self.theme.card, 600)
        width = pen.width_of(text) + em
        x = min(max(x, self._plot.x + width / 2), self.width - width / 2)
        pen.fill(pill(x, 0.9 * em, width, 1.4 * em), self.theme.accent)
        pen.font(0.85 * em, self.theme.card, 600)
        pen.write([(text, x, 0.9 * em)])
