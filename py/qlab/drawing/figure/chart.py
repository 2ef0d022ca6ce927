"""A figure's chart: its axes, its lines and its key."""

import math

from qlab.drawing.base import require
from qlab.drawing.charts import Style, span
from qlab.drawing.figure.lines import Label, clipped_to, label_spots, points_of
from qlab.drawing.legend import draw_swatch
from qlab.drawing.palette import DASHES, Theme
from qlab.drawing.pen import Area, Pen, span_of
from qlab.drawing.shapes import Point, circle, line, pill
from qlab.drawing.ticks import Ticks, ticks_across, ticks_over
from qlab.wire.figure import MAX_LINES, Axes, Chart, Level

TICK_TEXT, KEY_TEXT, KEY_ROW, SWATCH = 0.8, 0.85, 1.3, 2.1  # in ems
STRETCH = 0.5  # a range grows by up to this share at an end, so that a line is whole
FEW_POINTS = 25  # a line with no more has a dot at each


def draw_chart(pen: Pen, chart: Chart, area: Area, em: float, theme: Theme) -> None:
    axes, labels = chart["axes"], [found["label"] for found in chart["lines"]]
    require(len(labels) <= MAX_LINES)
    lines = [points_of(found, axes.get("smooth", 1)) for found in chart["lines"]]
    styles = _styles(axes, len(lines), theme)
    key = [] if axes.get("named") else _key_spots(labels, area.width, em)
    below = 3 * em + (key[-1][1] + KEY_ROW * em if key else 0)
    scales = Scales(axes, lines, area.inside(0, 0.5 * em, 1.2 * em, below), em)
    scales.draw(pen, em, theme)
    written = [_draw_level(pen, level, scales, em, theme) for level in axes.get("levels", [])]
    placed = [[*map(scales.place, points)] for points in lines]
    width = em / 12 if axes.get("jagged") else em / 7.5
    for points, style in zip(placed, styles, strict=True):
        _draw_line(pen, points, style, width, scales.area, em)
    for (x, y), label, style in zip(key, labels, styles, strict=False):
        x, y = area.x + x, scales.area.bottom + 3.7 * em + y
        draw_swatch(pen, style, x, y, (SWATCH - 0.4) * em)
        pen.font(KEY_TEXT * em, theme.ink, 500, "left")
        pen.write([(label, x + SWATCH * em, y)], area.right - x - SWATCH * em)
    if axes.get("named") and lines:
        sizes = [((span_of(label) * 0.75 + 0.8) * em, 1.15 * em) for label in labels]
        spots = label_spots(placed, sizes, scales.area, written)
        for spot, size, label, style in zip(spots, sizes, labels, styles, strict=True):
            if spot:
                _draw_name(pen, label, (*spot, *size), style, em, theme)


class Scales:
    """Where each value lies in the plot. Each axis ends at a tick."""

    def __init__(self, axes: Axes, lines: list[list[Point]], room: Area, em: float) -> None:
        """The room holds the plot and the words on its left."""
        xs = [x for points in lines for x, _ in points[:1] + points[-1:]] or [0.0]
        ys = [y for points in lines for _, y in points]
        percent, size = axes.get("percent", False), TICK_TEXT * em
        self._ys = ticks_over(*_y_range(axes, ys), room.height / size / 2.2, percent=percent)
        self._side = max(map(span_of, self._ys.values())) * size + 0.6 * em
        self.axes, self.area = axes, room.inside(self._side + 1.2 * em, 0, 0, 0)
        if "x_names" in axes:
            self._xs: Ticks = dict(enumerate(axes["x_names"], 1))
            self.x_range = axes.get("x_range") or (0.7, len(self._xs) + 0.3)
        else:
            self._xs = ticks_across(min(xs), max(xs), self.area.width / size)
            self.x_range = min(self._xs), max(self._xs)
        self.y_range = min(self._ys), max(self._ys)

    def place(self, point: Point) -> Point:
        (x, y), (left, right), (low, high), area = point, self.x_range, self.y_range, self.area
        return (
            area.x + (x - left) / (right - left) * area.width,
            area.bottom - (y - low) / (high - low) * area.height,
        )

    def draw(self, pen: Pen, em: float, theme: Theme) -> None:
        area, axes = self.area, self.axes
        across = [(text, self.place((x, 0))[0]) for x, text in self._xs.items()]
        up = [(text, self.place((0, y))[1]) for y, text in self._ys.items()]
        pen.stroke("".join(f"M{area.x:g} {y:g}h{area.width:g}" for _, y in up), theme.line, em / 15)
        marks = "".join(f"M{x:g} {area.bottom:g}v{em / 4:g}" for _, x in across)
        frame = f"M{area.x:g} {area.y:g}v{area.height:g}h{area.width:g}"
        pen.stroke(frame + marks, theme.faint, em / 15)
        pen.font(TICK_TEXT * em, theme.soft, 500, "right")
        pen.write([(text, area.x - 0.4 * em, y) for text, y in up])
        pen.font(TICK_TEXT * em, theme.soft, 500)
        pen.write([(text, x, area.bottom + 0.95 * em) for text, x in across])
        pen.font(0.85 * em, theme.ink, 500)
        pen.write([(axes["x"], area.centre[0], area.bottom + 2.2 * em)], area.width)
        pen.write_upward(
            axes["y"], area.x - self._side - 0.6 * em, area.centre[1] + em / 2, area.height + 3 * em
        )


def _y_range(axes: Axes, ys: list[float]) -> tuple[float, float]:
    """A line runs off the recipe's range only where it goes far beyond it, and not by noise."""
    lowest, highest = span([], ys or axes.get("y_range", []))
    low, high = axes.get("y_range") or (lowest, highest)
    reach = math.inf if axes.get("jagged") else STRETCH * (high - low)
    return (
        lowest if low - reach <= lowest < low else low,
        highest if high < highest <= high + reach else high,
    )


def _styles(axes: Axes, count: int, theme: Theme) -> list[Style]:
    """A line that is named where it lies needs no dashes to tell it apart."""
    families, styles = axes.get("families", []), []
    for number in range(count):
        colour = dashes = number
        if number < len(families):
            colour, dashes = families[number], families[:number].count(families[number])
        pattern = () if axes.get("named") else DASHES[dashes % len(DASHES)]
        styles.append(Style(theme.series[colour % len(theme.series)], pattern))
    return styles


def _draw_line(
    pen: Pen, points: list[Point], style: Style, width: float, plot: Area, em: float
) -> None:
    dashes = tuple(dash * em / 14 for dash in style.dashes)
    pen.stroke("".join(map(line, clipped_to(plot, points))), style.colour, width, dashes)
    if len(points) <= FEW_POINTS:
        dots = (circle(x, y, em / 6) for x, y in points if plot.y <= y <= plot.bottom)
        pen.fill("".join(dots), style.colour)


def _draw_level(pen: Pen, level: Level, scales: Scales, em: float, theme: Theme) -> Label:
    plot, (x, y) = scales.area, scales.place((level.get("x", 0), level.get("y", 0)))
    if "y" in level:
        ends, spot = [(plot.x, y), (plot.right, y)], (plot.x + em / 2, y - 0.6 * em)
    else:
        ends, spot = [(x, plot.y), (x, plot.bottom)], (x + em / 3, plot.y + 0.7 * em)
    pen.stroke(line(ends), theme.soft, em / 14, (em / 3, em / 4))
    pen.font(0.8 * em, theme.soft, 500, "left")
    pen.write([(level["label"], *spot)], plot.right - spot[0])
    width = pen.width_of(level["label"])
    return (spot[0] + width / 2, spot[1]), width


def _key_spots(labels: list[str], width: float, em: float) -> list[Point]:
    """In rows, each of them centred."""
    rows: list[list[float]] = [[]]
    for label in labels:
        wanted = (SWATCH + span_of(label) * KEY_TEXT * 0.93 + 0.9) * em
        if rows[-1] and sum(rows[-1]) + wanted > width:
            rows.append([])
        rows[-1].append(wanted)
    return [
        (max((width - sum(row)) / 2, 0) + em / 2 + sum(row[:i]), number * KEY_ROW * em)
        for number, row in enumerate(rows)
        for i in range(len(row))
    ]


def _draw_name(
    pen: Pen, label: str, place: tuple[float, ...], style: Style, em: float, theme: Theme
) -> None:
    """`place` is the centre, the width and the height."""
    x, y, width, _ = place
    pen.stroke(pill(*place), theme.card, em / 5)
    pen.fill(pill(*place), style.colour)
    pen.font(0.75 * em, theme.card, 650)
    pen.write([(label, x, y)], width - 0.4 * em)
