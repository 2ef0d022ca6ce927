"""What a chart shows, whichever library draws it: its lines, marks, ranges and words."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from qlab.drawing.palette import DASHES, Theme
from qlab.drawing.ticks import Ticks, ticks_across, ticks_over
from qlab.text.decimals import SUPERSCRIPTS
from qlab.wire.messages import Curve
from qlab.wire.packing import unpacked

Y_LABELS = {
    "return": "return",
    "steps": "steps",
    "value": "value of the start",
    "error": "RMS error",
}
SWEEP_LINES = "largest error", "largest change"
FLAT = 1 / 6  # curves that keep to so small a share of the height cannot be told apart
RUNS_OFF = "some points are off the chart"
ROUNDING = 1e-12  # on a logarithmic axis, so small a share of the largest value counts as 0


@dataclass(frozen=True)
class Style:
    colour: str
    dashes: tuple[int, ...] = ()
    banded: bool = False
    dotted: bool = False  # each of its points is marked


@dataclass
class Plot:
    x: list[float]
    styles: tuple[Style, ...]
    # For each style its line, then any band's top and bottom. A line passes over None, and breaks
    # at NaN.
    columns: list[Sequence[float | None]]
    x_range: tuple[float, float]  # what must be seen. An axis goes on to its next tick.
    y_range: tuple[float, float]
    whole_x: bool = True
    y_scale: Literal["plain", "share", "log"] = "plain"
    log_ticks: Ticks = field(default_factory=dict)
    whole_y: bool = False
    names: tuple[str, ...] = ()  # of the lines, if the plot has its own key to them
    dots: list[tuple[float, float]] = field(default_factory=list)
    crosses: list[tuple[float, float]] = field(default_factory=list)
    target: float | None = None
    target_label: str = ""
    key: str = ""  # what a cross means

    def x_ticks(self, room: float) -> Ticks:
        """The room is in font sizes, here and for y."""
        return ticks_across(*self.x_range, room, whole=self.whole_x)

    def y_ticks(self, room: float) -> Ticks:
        if self.y_scale == "log":
            return dict(sorted(self.log_ticks.items()))
        is_share = self.y_scale == "share"
        return ticks_over(*self.y_range, room / 1.9, whole=self.whole_y, percent=is_share)

    def runs_off(self, ticks: Ticks) -> bool:
        """Whether a line or a mark goes beyond the ticks of the y axis."""
        ys, column = [y for _, y in self.dots + self.crosses], 0
        for style in self.styles:
            ys += (y for y in self.columns[column] if y is not None)
            column += 3 if style.banded else 1
        low, high = min(ticks), max(ticks)
        rounding = 1e-6 * (high - low)
        return any(y < low - rounding or y > high + rounding for y in ys)


def curve_labels(curve: Curve) -> tuple[str, str]:
    is_logarithmic = (curve["unit"], curve["kind"]) == ("sweep", "error")
    return curve["unit"], "error and change" if is_logarithmic else Y_LABELS.get(curve["kind"], "")


def curve_plot(curve: Curve, colours: Theme) -> Plot:
    points, mean, missed = (unpacked(curve[name]).tolist() for name in ("points", "mean", "missed"))
    x = [curve["first"] + i * curve["width"] for i in range(len(points))]
    least = 10 if curve["unit"] == "sweep" else 20
    start = curve["first"] - (curve["width"] + 1) / 2
    x_range = start, max([start + least, *x[-1:]])
    if (curve["unit"], curve["kind"]) == ("sweep", "error"):
        styles = tuple(Style(colours.series[i], DASHES[i], dotted=len(x) < 60) for i in range(2))
        columns, ticks = on_a_log_axis([points, unpacked(curve["changes"])])
        y_range = min(ticks), max(ticks)
        return Plot(
            x, styles, columns, x_range, y_range, y_scale="log", log_ticks=ticks, names=SWEEP_LINES
        )
    must_show = [] if curve["line"] is None else [curve["line"]]
    if curve["kind"] in ("steps", "error"):
        must_show += [0.0, 2 * (curve["line"] or 0)]
        if not points:
            must_show.append(1.0)
    is_of_play = curve["kind"] in ("steps", "return")
    marked = list(zip(x, points, missed, strict=True)) if is_of_play else []
    return Plot(
        x=x,
        styles=(Style(colours.accent, dotted=len(x) == 1 and not is_of_play),),
        columns=[mean],
        x_range=x_range,
        y_range=span(points, must_show + mean[-1:]),
        whole_y=curve["kind"] == "steps",
        dots=[(episode, y) for episode, y, share in marked if share < 0.5],
        crosses=[(episode, y) for episode, y, share in marked if share >= 0.5],
        target=curve["line"],
        target_label=curve["line_label"],
        key="missed the goal" if curve["width"] == 1 else "mostly missed",
    )


def on_a_log_axis(
    lines: list[Sequence[float]],
) -> tuple[list[Sequence[float | None]], Ticks]:
    """The lines, and the axis's ticks. 0 has no logarithm, so it gets a tick below the others."""
    sizes = [min(y, 1e200) for line in lines for y in line if y > 1e-200] or [1.0]
    least = max(sizes) * ROUNDING
    top = math.ceil(math.log10(max(sizes)))
    decades = top - math.floor(math.log10(min(y for y in sizes if y > least))) or 1
    step = math.ceil(decades / 3)
    powers = range(top, top - decades - step, -step)
    ticks = {10.0**power: _power_of_ten(power) for power in powers}
    zero = 10.0 ** (powers[-1] - step)
    columns = [[min(y, 1e200) if y > least else zero for y in line] for line in lines]
    if any(zero in column for column in columns):
        ticks[zero] = "0"
    return [*columns], ticks


def _power_of_ten(power: int) -> str:
    return f"{10.0**power:g}" if -3 <= power <= 3 else f"10{str(power).translate(SUPERSCRIPTS)}"


def span(values: list[float], must_show: list[float]) -> tuple[float, float]:
    """A range for the y axis. A few extreme points run off it only if the rest would look flat."""
    values, must_show = (sorted(filter(math.isfinite, ys)) for ys in (values, must_show))
    everything = values + must_show or [0.0]
    low, high = min(everything), max(everything)
    if (cut := len(values) // 20) > 1:
        usual = values[cut:-cut] + must_show
        reach = max(usual) - min(usual)
        if 0 < reach < FLAT * (high - low):
            return max(low, min(usual) - 1.5 * reach), min(high, max(usual) + 1.5 * reach)
    return low, high
