"""Turns a view's numbers into shades."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import repeat

from qlab.text.decimals import decimal
from qlab.wire.pictures import ZERO, Signs, Tint

OUTLIERS, MANY = 1 / 8, 20  # of many actions, this share may lie beyond the scale
HEADROOM = 4 / 3  # such an action is still darker than all the others
MARGIN, NARROWEST = 1.25, 0.15  # for values that are close together
TYPICAL = 0.22  # the least strength of the median's shade


@dataclass(frozen=True)
class Scale:
    """A number is grey at `near`, and darkest at `limit` on either side of 0."""

    limit: float
    sign: Signs
    tint: Tint = "value"
    near: float = 0
    power: float = 1  # below 1, it bends the scale so that small numbers show
    low: float = 0  # the lowest and the highest number that it shades
    high: float = 0
    is_signed: bool = True  # a tick above 0 has a +

    def shades(self, numbers: Sequence[float]) -> bytearray:
        way = -1 if self.sign == "negative" else 1
        by_value, distinct = dict[float, int](), set(numbers)
        for side in (1, -1):
            near, power, reach = max(side * self.near, 0), self.power, side * way * ZERO
            width = self.limit - near
            by_value |= {
                x: ZERO + round(reach * min((side * x - near) / width, 1) ** power)
                for x in distinct
                if side * x > near
            }
        return bytearray(map(by_value.get, numbers, repeat(ZERO)))

    def ticks(self) -> list[str]:
        """From top to bottom. An end says so if there are numbers beyond it."""
        top, bottom = self._side(1), self._side(-1)[::-1]
        if self.sign == "both":
            return [*top, f"0 to {self._text(self.near)}" if self.near else "0", *bottom]
        grey = self._text(self.near)
        return [grey, *bottom] if self.sign == "below zero" else [*top, grey]

    def _side(self, way: int) -> list[str]:
        """The end and the middle."""
        near = max(way * self.near, 0)
        middle = near + (self.limit - near) * 0.5 ** (1 / self.power)
        end = self._text(way * self.limit)
        if max(way * self.low, way * self.high) > self.limit:
            end = f"≥ {end}" if way > 0 else f"≤ {end}"
        return [end, self._text(way * middle, is_rough=self.power < 1)]

    def _text(self, number: float, is_rough: bool = False) -> str:
        text = decimal(number, 3 if self.near else 1 if is_rough else 2, places=5)
        return f"+{text}" if number > 0 and self.is_signed else text


def scale_of_values(
    values: Sequence[float], actions: Sequence[float] = (), endings: Sequence[float] = ()
) -> Scale:
    """It covers every state's value and most actions' values. A few far worse ones lie beyond it.

    It also covers the best ending's reward, so that the shades stay calm while values grow.
    """
    best = abs(max(endings, default=0))
    covered = [*values, *(min(max(reward, -best), best) for reward in endings)]
    numbers = [*covered, *actions]
    low, high = min(numbers), max(numbers)
    sizes = sorted(filter(math.isfinite, map(abs, actions))) or [0]
    usual = sizes[-1 - int(len(sizes) * OUTLIERS)] if len(sizes) > MANY else sizes[-1]
    largest = max(filter(math.isfinite, map(abs, covered)), default=0)
    limit = min(max(largest, sizes[-1]), HEADROOM * max(largest, usual)) or sizes[-1] or 1.0
    sign: Signs = "positive" if low >= 0 < high else "below zero" if low < 0 >= high else "both"
    near = _near(covered, actions, limit) if len(values) > 1 else 0
    power = 1 if near else _bend(actions or values, limit)
    return Scale(limit, sign, near=near, power=power, low=low, high=high)


def scale_of_sizes(sizes: Sequence[float], sign: Signs) -> Scale:
    """For counts and errors, which begin at 0."""
    limit = max(filter(math.isfinite, sizes), default=0) or 1.0
    return Scale(limit, sign, power=_bend(sizes, limit), high=max(sizes), is_signed=False)


def scale_of_traces(traces: Sequence[float]) -> Scale:
    """Its bend is fixed, so that a trail fades evenly."""
    limit, is_signed = max([1, *filter(math.isfinite, map(abs, traces))]), min(traces) < 0
    return Scale(limit, "both" if is_signed else "positive", "trace", 0, 0.6, is_signed=is_signed)


def _near(values: Sequence[float], actions: Sequence[float], limit: float) -> float:
    """Where all values are far from 0 on one side, the shades begin a little before the first."""
    way = 1 if max(values) > 0 else -1
    nearest = min(values) if way > 0 else -max(values)
    if nearest > 0:
        nearest = min([nearest, *(way * x for x in actions if way * x >= 0)])
    near = limit - max(MARGIN * (limit - nearest), NARROWEST * limit)
    return way * near if 0 < near < nearest <= limit else 0


def _bend(numbers: Iterable[float], limit: float) -> float:
    sizes = sorted(filter(math.isfinite, filter(None, map(abs, numbers))))
    typical = sizes[len(sizes) // 2] / min(sizes[-1], limit) if sizes else 1
    return math.log(TYPICAL) / math.log(max(typical, 1e-300)) if typical < TYPICAL else 1.0


CHANCES = Scale(1, "positive", "chance", is_signed=False)
