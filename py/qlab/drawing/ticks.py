"""An axis's ticks: round numbers, with one at or beyond each end of what is drawn."""

import math

from qlab.drawing.pen import span_of
from qlab.text.decimals import decimal

Ticks = dict[float, str]  # each with its label, from the lowest
# The steps that ticks can take, times a power of ten, and how much harder each is to read.
STEPS = {1: 0, 2: 0, 5: 0, 2.5: 0.08, 4: 0.12, 3: 0.25, 1.5: 0.35, 6: 0.35, 8: 0.35}
MOST, FAR = 10, 1e300


def ticks_over(
    low: float, high: float, most: float, *, whole: bool = False, percent: bool = False
) -> Ticks:
    """With up to `most` gaps. It prefers little empty room, round steps and many ticks."""
    low, high, most = max(low, -FAR), min(high, FAR), min(max(int(most), 2), MOST)
    if high - low <= max(1e-4 * abs(high), 1 / FAR):
        margin = abs(high) / 10 if abs(high) > 1 / FAR else 1
        low, high = low - margin * (low != 0), high + margin
    power, options = math.floor(math.log10((high - low) / most)), []
    for exponent in range(power, power + 3):
        for multiple, dislike in STEPS.items():
            step = float(f"{multiple}e{exponent}")
            first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
            if last - first <= most and not (whole and step % 1):
                length = (last - first) * step / (high - low)
                cost = length + dislike + 0.3 * (1 - (last - first) / most)
                options.append((cost, step, first, last))
    _, step, first, last = min(options, default=(0, 1, math.floor(low), math.ceil(high)))
    values = (float(f"{n * step:.12g}") for n in range(first, last + 1))
    return {x: f"{_label(100 * x)}%" if percent else _label(x) for x in values}


def ticks_across(low: float, high: float, room: float, *, whole: bool = False) -> Ticks:
    """For labels that stand side by side. The room is in font sizes."""
    widest = max(map(span_of, ticks_over(low, high, MOST, whole=whole).values()))
    return ticks_over(low, high, room / (widest + 1.8), whole=whole)


def _label(tick: float) -> str:
    return f"{tick:,.10g}" if 1000 <= abs(tick) < 1e10 else decimal(tick, 6, 6)
