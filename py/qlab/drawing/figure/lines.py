"""The geometry of a chart's lines: smoothing them, cutting them at the edge, and labelling them."""

import math
from itertools import pairwise

from qlab.drawing.pen import Area
from qlab.drawing.shapes import Point
from qlab.wire.figure import Line
from qlab.wire.packing import unpacked

MAX_POINTS = 1000
FAR = 1e12  # a value beyond this is drawn as if it were here


def points_of(line: Line, smooth: int) -> list[Point]:
    """Each y is the mean of its neighbours. Near an end there are fewer of them."""
    xs, ys = unpacked(line["x"]), unpacked(line["y"])
    last, points = len(xs) - 1, []
    for i in [*range(0, last, math.ceil(len(xs) / MAX_POINTS)), last]:
        near = ys[max(i - smooth // 2, 0) : i + smooth // 2 + 1]
        y = sum(near) / len(near)
        points.append((xs[i], y if math.isnan(y) else min(max(y, -FAR), FAR)))
    return points


def clipped_to(plot: Area, points: list[Point]) -> list[list[Point]]:
    """The parts of a line that lie between the plot's top and bottom."""
    parts: list[list[Point]] = []
    for start, end in pairwise(points):
        low, high = sorted((start[1], end[1]))
        if math.isnan(low + high) or high < plot.y or low > plot.bottom:
            continue
        first, second = _inside(plot, start, end), _inside(plot, end, start)
        if parts and parts[-1][-1] == first:
            parts[-1].append(second)
        else:
            parts.append([first, second])
    return parts


def _inside(plot: Area, point: Point, towards: Point) -> Point:
    (x, y), (x2, y2) = point, towards
    edge = min(max(y, plot.y), plot.bottom)
    return point if edge == y else (x + (x2 - x) * (edge - y) / (y2 - y), edge)


def label_spots(lines: list[list[Point]], sizes: list[Point], plot: Area) -> list[Point | None]:
    """For each line, the place on it where a label is furthest from other lines and labels."""
    samples = [_samples(clipped_to(plot, points), sizes[0][1]) for points in lines]
    spots: list[Point | None] = [None] * len(lines)
    covered: list[Point] = []
    for number in sorted(range(len(lines)), key=lambda n: len(samples[n])):  # the shortest first
        (width, height), own = sizes[number], samples[number]
        others = [point for found in samples if found is not own for point in found]
        room = plot.inside(width / 2, height / 2, width / 2 - height, height / 2)
        scores = {
            spot: min(_clearance(spot, others, width, height), 2)
            + 4 * min(_clearance(spot, covered, width, height), 1.1)
            for spot in own[:: len(own) // 30 + 1]
            if room.holds(*spot)
        }
        if spot := max(scores, key=scores.__getitem__, default=own[-1] if own else None):
            spots[number] = spot
            covered += [(spot[0] + side * width / 2, spot[1]) for side in (-1, 0, 1)]
    return spots


def _clearance(spot: Point, points: list[Point], width: float, height: float) -> float:
    """The distance to the nearest point, in the label's own widths and heights."""
    x, y = spot
    return min((max(abs(a - x) / width, abs(b - y) / height) for a, b in points), default=math.inf)


def _samples(parts: list[list[Point]], spacing: float) -> list[Point]:
    found = []
    for (x, y), (x2, y2) in (pair for part in parts for pair in pairwise(part)):
        count = math.ceil(math.hypot(x2 - x, y2 - y) / spacing)
        found += [(x + (x2 - x) * i / count, y + (y2 - y) * i / count) for i in range(count)]
    return found
