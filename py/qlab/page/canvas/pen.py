"""Drawing on a canvas. Each call from Python costs, so shapes go as SVG paths, many at a time."""

import math
import re
from itertools import pairwise
from typing import Any

from pyscript import document, window

from qlab.drawing.palette import FONT
from qlab.page.dom import js
from qlab.text.cells import OFFSETS

Point = tuple[float, float]
_path = window.Path2D.new


class Pen:
    def __init__(self, canvas: Any = None, width: int = 0, height: int = 0) -> None:
        self.canvas = canvas or document.createElement("canvas")
        self.context = self.canvas.getContext("2d")
        if width:
            self.resize(width, height)

    def resize(self, width: int, height: int) -> None:
        if (self.canvas.width, self.canvas.height) != (width, height):
            self.canvas.width, self.canvas.height = width, height

    def clear(self, colour: str = "") -> None:
        self.context.clearRect(0, 0, 1e5, 1e5)
        if colour:
            self.context.fillStyle = colour
            self.context.fillRect(0, 0, 1e5, 1e5)

    def fill(self, path: str, colour: Any, rule: str = "nonzero") -> None:
        if path:
            self.context.fillStyle = colour
            self.context.fill(_path(path), rule)

    def stroke(self, path: str, colour: str, width: float, dashes: tuple[float, ...] = ()) -> None:
        if not path:
            return
        context = self.context
        context.save()
        context.strokeStyle, context.lineWidth = colour, width
        context.lineCap, context.lineJoin = "butt" if dashes else "round", "round"
        if dashes:
            context.setLineDash(js(dashes))
        context.stroke(_path(path))
        context.restore()

    def font(self, size: float, colour: str, weight: int = 400, align: str = "center") -> None:
        context = self.context
        context.font, context.fillStyle = f"{weight} {size:.1f}px {FONT}", colour
        context.textAlign, context.textBaseline = align, "middle"

    def write(self, texts: list[tuple[str, float, float]], room: float = 1e5) -> None:
        fill_text = self.context.fillText
        for text, x, y in texts:
            fill_text(typeset(text), x, y, room)

    def width_of(self, text: str) -> float:
        return float(self.context.measureText(typeset(text)).width)


def typeset(text: str) -> str:
    """A true minus sign, but a hyphen within a name."""
    return re.sub(r"(?<![a-df-zA-Z])-(?=[\d∞])", "−", text) if "-" in text else text


def box(x: float, y: float, width: float, height: float, radius: float = 0) -> str:
    if radius < 1.5:
        return f"M{x:g} {y:g}h{width:g}v{height:g}h{-width:g}z"
    r, w, h, arc = radius, width - 2 * radius, height - 2 * radius, f"a{radius:g} {radius:g} 0 0 1"
    return (
        f"M{x + r:g} {y:g}h{w:g}{arc} {r:g} {r:g}v{h:g}{arc} {-r:g} {r:g}"
        f"h{-w:g}{arc} {-r:g} {-r:g}v{-h:g}{arc} {r:g} {-r:g}z"
    )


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
    down, right = OFFSETS[move]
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
