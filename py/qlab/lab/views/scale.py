"""Turns a view's numbers into shades."""

import math
from collections.abc import Iterable, Sequence

from qlab.text.numbers import short
from qlab.wire.pictures import ZERO, Signs, Tint


class Scale:
    """Linear while the values are of one size; bent when most are tiny, so that those show."""

    def __init__(
        self,
        numbers: Iterable[float],
        least: float,
        sign: Signs,
        power: float = 0,
        tint: Tint = "value",
    ) -> None:
        """A `power` that is given fixes the bend."""
        sizes = sorted(filter(math.isfinite, filter(None, map(abs, numbers))))
        self.sign, self.tint, self.limit = sign, tint, max([least, *sizes[-1:]]) or 1.0
        typical = sizes[len(sizes) // 2] / sizes[-1] if sizes else 1
        bend = math.log(0.22) / math.log(max(typical, 1e-300)) if typical < 0.22 else 1.0
        self.power = power or bend

    def shades(self, numbers: Sequence[float]) -> bytearray:
        limit, power, way = self.limit, self.power, -1 if self.sign == "negative" else 1
        by_value = {
            x: ZERO + round(math.copysign(min(abs(x) / limit, 1) ** power, way * x) * ZERO)
            for x in set(numbers)
        }
        return bytearray(map(by_value.__getitem__, numbers))

    def ticks(self) -> list[str]:
        top, middle = self.limit, self.limit * 0.5 ** (1 / self.power)
        if self.sign != "both":
            return [short(top, 3), short(middle, 2), "0"]
        top_text, middle_text = short(top, 2), short(middle, 1 if self.power < 1 else 2)
        return [f"+{top_text}", f"+{middle_text}", "0", f"-{middle_text}", f"-{top_text}"]


CHANCES = Scale((), 1, "positive", 1, "chance")
