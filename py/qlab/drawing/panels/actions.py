"""How a cell of a panel shows its actions: by arrows, by letters, by colours or by its parts."""

import math
from typing import Literal

from qlab.drawing.legend import Meaning
from qlab.drawing.palette import Theme
from qlab.drawing.pen import Area, Pen
from qlab.drawing.shapes import Point, box, line
from qlab.text.directions import OFFSETS, direction_of, initials
from qlab.wire.pictures import NO_ACTION

MAX_KEYED = 6  # actions that a key can list
Style = Literal["", "letters", "letters alone", "corners", "borders", "colours", "parts"]


class Actions:
    def __init__(self, names: list[str], theme: Theme) -> None:
        self.names, self.theme = names, theme
        self.ways, self.letters = [*map(direction_of, names)], initials(names)
        self.has_ways = any(way is not None for way in self.ways)
        self.parts = self._parts()

    def colour(self, code: int) -> str:
        return self.theme.series[code % len(self.theme.series)]

    @property
    def channels(self) -> list[bytes]:
        """Red, green and blue for each code."""
        colours = [*map(self.colour, range(NO_ACTION - 1)), self.theme.card, self.theme.ramp[1]]
        return [bytes.fromhex("".join(colour[c : c + 2] for colour in colours)) for c in (1, 3, 5)]

    def _parts(self) -> list[Area]:
        """Each action's share of a cell of size 1. One that points somewhere lies on that side."""
        count = len(self.names)
        if self.has_ways and count <= 9:
            taken = {OFFSETS[way]: code for code, way in enumerate(self.ways) if way is not None}
            spots = {code: spot for spot, code in taken.items()}
            free = (
                spot
                for spot in (*OFFSETS[5:7], *OFFSETS[4::3], *OFFSETS[:4], (0, 0))
                if spot not in taken
            )
            found = [spots.get(code) or next(free) for code in range(count)]
            return [Area((right + 1) / 3, (down + 1) / 3, 1 / 3, 1 / 3) for down, right in found]
        across = 1 if count <= 3 else math.ceil(math.sqrt(count))
        down = -(-count // across)
        return [
            Area(i % across / across, i // across / down, 1 / across, 1 / down)
            for i in range(count)
        ]

    def part(self, code: int, centre: Point, width: float, height: float) -> Area:
        share, (x, y) = self.parts[code], centre
        left, top = x + (share.x - 0.5) * width, y + (share.y - 0.5) * height
        return Area(left, top, share.width * width, share.height * height)

    def meanings(self, pen: Pen, style: Style, em: float) -> list[Meaning]:
        """The key to one way of showing them. An arrow needs none."""
        theme = self.theme

        def meaning(code: int) -> Meaning:
            def draw(x: float, y: float) -> None:
                whole = box(x - em / 2, y - em / 2, em, em)
                if style in ("letters", "letters alone"):
                    pen.font(0.85 * em, theme.ink, 750)
                    pen.write([(self.letters[code], x, y)], 1.4 * em)
                    return
                pen.fill(whole, self.colour(code) if style == "colours" else theme.ramp[1])
                if style == "corners":
                    pen.fill(corner(x - em / 2, y - em / 2, 0.7 * em), self.colour(code))
                elif style == "parts":
                    pen.fill(box(*self.part(code, (x, y), em, em)), theme.ink)

            return draw, self.names[code]

        is_plain = style in ("colours", "corners")
        codes = [code for code, way in enumerate(self.ways) if is_plain or way is None]
        if style in ("letters", "letters alone"):
            codes = [code for code in codes if self.letters[code] != self.names[code]]
        return (
            [*map(meaning, codes)]
            if style not in ("", "borders") and len(codes) <= MAX_KEYED
            else []
        )


def corner(x: float, y: float, size: float) -> str:
    return line([(x, y), (x + size, y), (x, y + size)]) + "z"
