"""A world of one state: a bar for each action, against its true mean."""

from qlab.drawing.axes import ValueAxis, stride_for
from qlab.drawing.base import Drawing, Pose, Shape, Surface, require
from qlab.drawing.items import Entry, items_of
from qlab.drawing.legend import Meaning
from qlab.drawing.pen import Pen, fitted
from qlab.drawing.shapes import Point, box, circle, cross, pill, star
from qlab.wire.packing import unpacked
from qlab.wire.pictures import MAX_ARMS, Picture, Scene, Step


class ArmsDrawing(Drawing):
    def __init__(self, scene: Scene, surface: Surface) -> None:
        super().__init__(scene, surface)
        em, self._arms = self.em, scene["arms"]
        require(len(self._arms["names"]) <= MAX_ARMS)
        self._plot = self.area.inside(3.8 * em, 2.2 * em, 0.3 * em, 3.7 * em)
        self._pitch = self._plot.width / len(self._arms["names"])

    @staticmethod
    def shape(scene: Scene) -> Shape:
        return Shape(1.05, (1400, 800))

    def _x(self, a: int) -> float:
        return self._plot.x + (a + 0.5) * self._pitch

    def _draw(self, picture: Picture, agent: int) -> None:
        pen, theme, em = self.pen, self.theme, self.em
        [item], truths = items_of(picture), unpacked(picture["truths"])
        spans = [(x - sd, x + sd) for x, sd in zip(truths, self._arms["spreads"], strict=False)]
        numbers = [entry.number for entry in item.entries] + [x for span in spans for x in span]
        axis, width = ValueAxis(numbers, self._plot, em), min(self._pitch * 0.62, 4 * em)
        axis.draw(pen, picture["legend"], theme)
        bars = [(e.shade, axis.bar(self._x(e.code), width, e.number)) for e in item.entries]
        self._fill_shades(bars)
        pen.stroke("".join(bar for _, bar in bars), theme.faint, min(1, width / 6))
        whiskers = (
            f"M{self._x(a):g} {axis.y(low):g}V{axis.y(high):g}"
            for a, (low, high) in enumerate(spans)
            if low < high
        )
        pen.stroke("".join(whiskers), theme.soft + "99", min(em / 11, width / 3))
        reach = width * 0.6
        levels = (
            f"M{self._x(a) - reach:g} {axis.y(x):g}h{2 * reach:g}" for a, x in enumerate(truths)
        )
        pen.stroke("".join(levels), theme.ink, min(em / 6, width))
        self._write_rows(item.entries)
        meanings: list[Meaning] = [(lambda x, y: self._draw_stars([(x, y)], 0.45 * em), "greedy")]
        if picture["view"] in ("optimal", "sweeps"):
            meanings = [(meanings[0][0], "best")]
        if truths:
            level = f"m{-0.5 * em:g} 0h{em:g}"
            meanings.append(
                (
                    lambda x, y: pen.stroke(f"M{x:g} {y:g}{level}", theme.ink, em / 6),
                    self._arms["truth"],
                )
            )
        if truths and any(self._arms["spreads"]):
            whisker = f"m0 {-0.5 * em:g}v{em:g}"
            meanings.append(
                (
                    lambda x, y: pen.stroke(f"M{x:g} {y:g}{whisker}", theme.soft, em / 11),
                    "reward ± 1 sd",
                )
            )
        self._draw_legend(meanings)

    def _write_rows(self, entries: list[Entry]) -> None:
        """Under each bar are its number, its name, and a star if it is the best."""
        pen, theme, em, pitch, top = self.pen, self.theme, self.em, self._pitch, self._plot.bottom
        best = [entry for entry in entries if entry.is_best]
        if pitch >= 1.7 * em:
            pen.font(min(0.85 * em, pitch * 0.36), theme.ink, 600)
            pen.write([(e.label, self._x(e.code), top + 0.8 * em) for e in entries], pitch * 0.92)
        else:
            pen.font(0.8 * em, theme.ink, 600)
            pen.write(
                [
                    (e.label, min(self._x(e.code), self._plot.right - em), top + 0.8 * em)
                    for e in best[:1]
                ],
                2.4 * em,
            )
        names = [fitted(name, max(pitch / (0.85 * em), 3)) for name in self._arms["names"]]
        stride = 1 if pitch >= 2 * em else stride_for(names, pitch, 0.85 * em)
        pen.font(0.85 * em, theme.soft, 500)
        shown = range(stride - 1, len(names), stride)
        pen.write([(names[a], self._x(a), top + 1.9 * em) for a in shown], pitch * stride * 0.95)
        r, y = min(0.45 * em, max(pitch * 0.6, 0.25 * em)), top + 3 * em
        self._draw_stars([(self._x(e.code), y) for e in best if not e.is_wrong], r)
        pen.stroke(
            "".join(cross(self._x(e.code), y, r * 0.7) for e in best if e.is_wrong),
            theme.bad,
            em / 7,
        )

    def _draw_stars(self, centres: list[Point], r: float) -> None:
        self.pen.fill("".join(star(x, y, r * 1.15) for x, y in centres), self.theme.ink)

    def state_at(self, x: float, y: float) -> int | None:
        return self._arms["s"] if self.area.holds(x, y) else None

    def beside(self, s: int, move: int) -> int:
        return self._arms["s"]

    def outline(self, s: int) -> str:
        pose = self.pose(s)
        return circle(*pose[0], pose[1] * 1.35) if pose else ""

    def pose(self, s: int) -> Pose | None:
        """The agent waits at the corner, and goes over to the arm that it pulls."""
        return (
            ((self._plot.x - 1.3 * self.em, 0.9 * self.em), 0.55 * self.em)
            if s == self._arms["s"]
            else None
        )

    def _glide(self, step: Step, share: float) -> Pose:
        return (self._x(step["a"]), 0.9 * self.em), 0.55 * self.em

    def _mark_step(self, pen: Pen, step: Step) -> None:
        em, x, width = self.em, self._x(step["a"]), max(self._pitch, 0.4 * self.em)
        column = box(
            x - width / 2,
            self._plot.y - 0.3 * em,
            width,
            self._plot.height + 3.9 * em,
            min(em, width) / 3,
        )
        pen.stroke(column, self.theme.accent, self.line_width)
        text = f"paid {step['reward']}"
        pen.font(0.85 * em, self.theme.card, 600)
        width = pen.width_of(text) + em
        x = min(max(x, self._plot.x + width / 2), self.width - width / 2)
        pen.fill(pill(x, 0.9 * em, width, 1.4 * em), self.theme.accent)
        pen.font(0.85 * em, self.theme.card, 600)
        pen.write([(text, x, 0.9 * em)])
