"""Shapes as SVG paths. Each call to a canvas costs, so many paths are drawn at a time."""

import math
from itertools import pairwise
from typing import NamedTuple

from qlab.text.directions import OFFSETS

Point = tuple[float, float]


def box(x: float, y: float, width: float, height: float, radius: float = 0) -> str:
    if radius < 1.5:
        return f"M{x:g} {y:g}h{width:g}v{height:g}h{-width:g}z"
    r, w, h, arc = radius, width - 2 * radius, height - 2 * radius, f"a{radius:g} {radius:g} 0 0 1"
    return (
        f"M{x + r:g} {y:g}h{w:g}{arc} {r:g} {r:g}v{h:g}{arc} {-r:g} {r:g}"
        f"h{-w:g}{arc} {-r:g} {-r:g}v{-h:g}{arc} {r:g} {-r:g}z"
    )


def tile(x: float, y: float, width: float, height: float) -> str:
    """Around its centre."""
    return box(x - width / 2, y - height / 2, width, height, min(width, height) / 10)


def pill(x: float, y: float, width: float, height: float) -> str:
    """Around its centre."""
    return box(x - width / 2, y - height / 2, width, height, min(width, height) / 2)


def circle(x: float, y: float, r: float) -> str:
    return f"M{x - r:g} {y:g}a{r:g} {r:g} 0 1 0 {2 * r:g} 0a{r:g} {r:g} 0 1 0 {-2 * r:g} 0z"


def cross(x: float, y: float, r: float) -> str:
    return f"M{x - r:g} {y - r:g}l{2 * r:g} {2 * r:g}m0 {-2 * r:g}l{-2 * r:g} {2 * r:g}"


def line(points: list[Point]) -> str:
    return "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in points)


def star(x: float, y: float, r: float) -> str:
    corners = [(r * (0.45 if i % 2 else 1), math.pi * i / 5) for i in range(10)]
    return line([(x + d * math.sin(angle), y - d * math.cos(angle)) for d, angle in corners]) + "z"


def turned(points: list[Point], move: int) -> str:
    """A polygon given as (ahead, aside), facing a move. It starts and ends at the pen's place."""
    down, right = (part / math.hypot(*OFFSETS[move]) for part in OFFSETS[move])
    corners = [
        (ahead * right - aside * down, ahead * down + aside * right) for ahead, aside in points
    ]
    (x0, y0), steps = corners[0], pairwise(corners)
    sides = "".join(f"l{x2 - x1:.1f} {y2 - y1:.1f}" for (x1, y1), (x2, y2) in steps)
    return f"m{x0:.1f} {y0:.1f}{sides}zm{-x0:.1f} {-y0:.1f}"


def arrow(move: int, tail: float, tip: float, head: float) -> str:
    neck, half = max(tail, tip - head), head * 0.17
    wing = head * 0.62
    if neck == tail:
        return turned([(neck, wing), (tip, 0), (neck, -wing)], move)
    side = [(tail, half), (neck, half), (neck, wing)]
    return turned([*side, (tip, 0), *((ahead, -aside) for ahead, aside in reversed(side))], move)


def arrowhead(tip: complex, way: complex, length: float) -> str:
    back = -way / (abs(way) or 1) * length
    corners = tip, tip + back * (1 + 0.42j), tip + back * 0.8, tip + back * (1 - 0.42j)
    return line([*map(point, corners)]) + "z"


def point(z: complex) -> Point:
    return z.real, z.imag


class Curve(NamedTuple):
    """A quadratic Bézier curve. A complex number is a point: x + yj."""

    start: complex
    control: complex
    end: complex

    @classmethod
    def bent(cls, start: complex, end: complex, bend: float) -> "Curve":
        """A positive bend bows it to the left of its way."""
        return cls(start, (start + end) / 2 - (end - start) * bend * 1j, end)

    def at(self, t: float) -> complex:
        start, control, end = self
        return (1 - t) * ((1 - t) * start + 2 * t * control) + t * t * end

    def way(self, t: float) -> complex:
        """Its direction there, of length 1."""
        way = (1 - t) * (self.control - self.start) + t * (self.end - self.control)
        return way / (abs(way) or 1)

    def part(self, first: float, last: float) -> "Curve":
        start, control, end = self
        way = (1 - first) * (control - start) + first * (end - control)
        return Curve(self.at(first), self.at(first) + (last - first) * way, self.at(last))

    @property
    def path(self) -> str:
        return "M{} Q{} {}".format(*(f"{z.real:.1f} {z.imag:.1f}" for z in self))

    def arrow(self, head: float) -> tuple[str, str]:
        """A shaft that stops inside its head, and that head."""
        neck = max(0.05, 1 - 0.7 * head / max(2 * abs(self.end - self.control), head))
        return self.part(0, neck).path, arrowhead(self.end, self.end - self.at(neck), head)
