"""The geometry of a chart's lines: smoothing them, cutting them at the edge, and labelling them."""

import math
from bisect import bisect
from itertools import pairwise

from qlab.drawing.pen import Area
from qlab.drawing.shapes import Point
from qlab.wire.figure import FAR, Line
from qlab.wire.packing import unpacked

MAX_POINTS = 1000
CLEAR = 1.5  # a label gains nothing from being further than this from a line, in its own sizes
Label = tuple[Point, float]  # its centre and its width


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
    top, bottom = plot.y, plot.bottom
    if points[1:] and all(top <= y <= bottom for _, y in points):
        return [points]
    parts: list[list[Point]] = []
    for start, end in pairwise(points):
        low, high = sorted((start[1], end[1]))
        if math.isnan(low + high) or high < top or low > bottom:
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


def label_spots(
    lines: list[list[Point]], sizes: list[Point], plot: Area, written: list[Label]
) -> list[Point | None]:
    """For each line, the place on it where a label is furthest from the other lines.

    A label that would cover another one goes below it.
    """
    samples = [_samples(clipped_to(plot, points), sizes[0][1]) for points in lines]
    spots: list[Point | None] = [None] * len(lines)
    taken = list(written)
    for number in sorted(range(len(lines)), key=lambda n: len(samples[n])):  # the shortest first
        (width, height), own = sizes[number], samples[number]
        others = sorted(point for found in samples if found is not own for point in found)
        room, scores = plot.inside(width / 2, height / 2, width / 2, height / 2), {}
        for x, y in own[:: len(own) // 30 + 1]:
            spot = min(max(x, room.x), room.right), min(max(y, room.y), room.bottom)
            while any(_distance(spot, at, (width + w) / 2, height) < 1 for at, w in taken):
                spot = spot[0], spot[1] + height / 2
            first, last = (bisect(others, (spot[0] + side * width,)) for side in (-CLEAR, CLEAR))
            gaps = (_distance(spot, at, width, height) for at in others[first:last])
            clearance = min([CLEAR, *gaps]) if others else 0
            strayed = math.dist(spot, (x, y)) / height
            off_centre = abs(x - plot.centre[0]) / plot.width  # the ends have most to show
            scores[spot] = clearance - 2 * strayed - off_centre
        if scores:
            spots[number] = best = max(scores, key=scores.__getitem__)
            taken.append((best, width))
    return spots


def _distance(a: Point, b: Point, width: float, height: float) -> float:
    """In widths across or in heights up, whichever is more."""
    return max(abs(a[0] - b[0]) / width, abs(a[1] - b[1]) / height)


def _samples(parts: list[list[Point]], spacing: float) -> list[Point]:
    """Points at about even distances along a line."""
    found: list[Point] = []
    for start, (x2, y2) in (pair for part in parts for pair in pairwise(part)):
        (x, y), count = start, math.ceil(math.dist(start, (x2, y2)) / spacing)
        for i in range(count):
            point = x + (x2 - x) * i / count, y + (y2 - y) * i / count
            if not found or math.dist(point, found[-1]) > spacing / 2:
                found.append(point)
    return found
