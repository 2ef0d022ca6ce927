"""What a drawing needs of whatever it is drawn on. Lengths are in pixels, and y runs down."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol

from qlab.drawing.shapes import Point

Text = tuple[str, float, float]  # and its x and y
Stops = Sequence[tuple[float, str]]  # a share of the way, and the colour there
NARROW = frozenset("iljtfr.,:;'|!()[]1 ")


class Area(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2

    def inside(self, left: float, top: float, right: float, bottom: float) -> "Area":
        """What is left within those margins."""
        width, height = self.width - left - right, self.height - top - bottom
        return Area(self.x + left, self.y + top, max(width, 1), max(height, 1))

    def holds(self, x: float, y: float) -> bool:
        return self.x <= x < self.right and self.y <= y < self.bottom


class Ramp(NamedTuple):
    """Colours along a line."""

    start: Point
    end: Point
    stops: Stops


class Glow(NamedTuple):
    """Colours from a point of light out to a circle."""

    light: Point
    centre: Point
    r: float
    stops: Stops


Paint = str | Ramp | Glow


class Pen(Protocol):
    """A path is SVG's, and a colour is #rrggbb or #rrggbbaa."""

    def clear(self, colour: str = "") -> None: ...

    def shift(self, right: float, down: float) -> None:
        """Moves all that is drawn from now on."""

    def fill(self, path: str, paint: Paint) -> None: ...

    def stroke(
        self, path: str, colour: str, width: float, dashes: tuple[float, ...] = ()
    ) -> None: ...

    def font(self, size: float, colour: str, weight: int = 400, align: str = "center") -> None:
        """It lasts until the next fill."""

    def write(self, texts: Sequence[Text], room: float = 1e5) -> None:
        """A text that is wider than the room is squeezed."""

    def write_upward(self, text: str, x: float, y: float, room: float) -> None: ...

    def width_of(self, text: str) -> float: ...

    def pixels(
        self, codes: bytes | bytearray, channels: Sequence[bytes], columns: int, area: Area
    ) -> None:
        """Stretches an image over the area. `channels` has each code's red, green and blue."""

    def kept(self, draw: Callable[["Pen"], None]) -> Callable[[], None]:
        """Returns a quick way to draw the same thing again and again."""


def fill_each(pen: Pen, shapes: Iterable[tuple[str, str]]) -> None:
    """Fills each path with its colour, in one call for each colour."""
    by_colour: dict[str, list[str]] = {}
    for colour, path in shapes:
        by_colour.setdefault(colour, []).append(path)
    for colour, paths in by_colour.items():
        pen.fill("".join(paths), colour)


def typeset(text: str) -> str:
    """A true minus sign, but a hyphen within a name."""
    return re.sub(r"(?<![a-df-zA-Z])-(?=[\d∞.])", "−", text) if "-" in text else text


def span_of(text: str) -> float:
    """About how wide a text is, in font sizes. A layout that uses this suits every pen."""
    return sum(0.37 if c in NARROW else 1.0 if c >= "\u2e80" or c in "mwMW" else 0.63 for c in text)


def fitted(text: str, span: float) -> str:
    """Cuts a text that would have to be squeezed too much."""
    if span_of(text) <= span * 1.15:
        return text
    while len(text) > 1 and span_of(text) + 0.8 > span * 1.1:
        text = text[:-1]
    return text.rstrip() + "…"
