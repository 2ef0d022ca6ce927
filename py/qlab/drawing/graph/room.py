"""Keeps count of how crowded each part of a picture is, so that the next thing can go elsewhere."""

from collections.abc import Iterable
from typing import NamedTuple

from qlab.drawing.pen import Area

SOLID, LINE = 40, 3  # the cost of crossing a name or a number, and of crossing a line


class Box(NamedTuple):
    """A complex number is a point, x + yj, or a size."""

    centre: complex
    size: complex

    def holds(self, z: complex, margin: float = 0) -> bool:
        """Its ends are round."""
        r, away = self.size.imag / 2, z - self.centre
        along = max(abs(away.real) - max(self.size.real / 2 - r, 0), 0)
        return abs(complex(along, away.imag)) <= r + margin

    def grown(self, margin: float) -> "Box":
        return Box(self.centre, self.size + 2 * margin * (1 + 1j))

    def overlaps(self, other: "Box") -> bool:
        away, reach = self.centre - other.centre, (self.size + other.size) / 2
        return abs(away.real) < reach.real and abs(away.imag) < reach.imag


class Room:
    """An area cut into small squares, each with the cost of drawing there."""

    def __init__(self, area: Area, square: float) -> None:
        self.area, self.square = area, square
        self._columns, self._rows = int(area.width / square) + 1, int(area.height / square) + 1
        self._costs = [0] * (self._columns * self._rows + 1)
        self._costs[-1] = 2 * SOLID  # it stands for all that is outside

    def under(self, box: Box) -> list[int]:
        area, square, columns = self.area, self.square, self._columns
        low = box.centre - box.size / 2 - complex(area.x, area.y)
        high = low + box.size
        if low.real < 0 or low.imag < 0 or high.real > area.width or high.imag > area.height:
            return [-1] * 50
        left, right = int(low.real / square), int(high.real / square) + 1
        rows = range(int(low.imag / square), int(high.imag / square) + 1)
        return [i for row in rows for i in range(row * columns + left, row * columns + right)]

    def along(self, points: Iterable[complex]) -> list[int]:
        (x, y, width, height), square, columns = self.area, self.square, self._columns
        return [
            int((z.imag - y) / square) * columns + int((z.real - x) / square)
            if 0 <= z.real - x < width and 0 <= z.imag - y < height
            else -1
            for z in points
        ]

    def around(self, squares: list[int]) -> list[int]:
        """Those squares and their neighbours, so that two lines keep apart."""
        near = {i + step for i in squares for step in (0, 1, -1, self._columns, -self._columns)}
        return [i for i in near if 0 <= i < len(self._costs) - 1]

    def cost(self, squares: list[int]) -> int:
        return sum(map(self._costs.__getitem__, squares))

    def add(self, squares: list[int], cost: int) -> None:
        for i in squares:
            if i >= 0:
                self._costs[i] += cost
