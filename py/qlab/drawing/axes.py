"""The axes of a bar chart."""

from collections.abc import Iterable, Sequence

from qlab.drawing.palette import Theme
from qlab.drawing.pen import Area, Pen, span_of
from qlab.drawing.shapes import box
from qlab.drawing.ticks import ticks_over

STRIDES: list[int] = [m * 10**e for e in range(5) for m in (1, 2, 5)]


class ValueAxis:
    """It holds 0 and all the finite numbers, and ends at round ones."""

    def __init__(self, numbers: Iterable[float], area: Area, em: float) -> None:
        finite = [0.0, *(x for x in numbers if abs(x) < 1e300)]
        low, high = min(finite), max(finite)
        high = high if high - low > 1e-300 else 1.0
        self._ticks = ticks_over(low, high, min(area.height / (1.6 * em), 6))
        self._low, self._high = min(self._ticks), max(self._ticks)
        self.area, self.em = area, em

    def y(self, number: float) -> float:
        share = (number - self._low) / (self._high - self._low)
        return self.area.bottom - min(max(share, 0), 1) * self.area.height

    def bar(self, x: float, width: float, number: float) -> str:
        """Around x. Even a bar of 0 can be seen."""
        top, bottom = sorted((self.y(number), self.y(0)))
        height = max(bottom - top, self.em / 7)
        radius = min(width / 8, height / 2, self.em / 4)
        return box(x - width / 2, bottom - height, width, height, radius)

    def draw(self, pen: Pen, title: str, theme: Theme) -> None:
        area, em, ticks = self.area, self.em, self._ticks
        rules = (f"M{area.x:g} {self.y(tick):g}h{area.width:g}" for tick in ticks)
        pen.stroke("".join(rules), theme.line, 1)
        pen.stroke(f"M{area.x:g} {self.y(0):g}h{area.width:g}", theme.soft, 1)
        pen.font(0.78 * em, theme.soft, 500, "right")
        pen.write([(ticks[t], area.x - 0.4 * em, self.y(t)) for t in ticks], 2.2 * em)
        pen.font(0.8 * em, theme.soft, 500)
        pen.write_upward(title, area.x - 3.1 * em, area.centre[1], area.height + em)


def stride_for(labels: Sequence[str], pitch: float, size: float) -> int:
    """Every how many labels one can be written, side by side, so that none touch."""
    widest = max(map(span_of, labels[:: len(labels) // 50 + 1])) * size
    return 1 if pitch >= widest + 0.3 * size else round_stride((widest + 1.5 * size) / pitch)


def round_stride(least: float) -> int:
    """1, 2, 5, 10, 20 and so on."""
    return next((stride for stride in STRIDES if stride >= least), STRIDES[-1])
