"""Ways to arrange the states of a graph. A complex number is a point: x + yj."""

import math
from collections.abc import Iterator

Links = list[set[int]]  # for each state, the other states that it leads to
MAX_IN_A_ROW = 8


def arrangements(links: Links, start: int) -> Iterator[list[complex]]:
    """Each runs from 0 to 1 both ways. None suits every graph, so the caller tries them."""
    count = len(links)
    near = [links[s] | {other for other in range(count) if s in links[other]} for s in range(count)]
    distances = [_distances(near, s) for s in range(count)]
    ends = [s for s in range(count) if len(near[s]) <= 1]
    if ends and sorted(distances[ends[0]]) == [*range(count)] and all(near):
        yield _chain(distances[ends[0]])
        return
    yield filling(_layers(links, near, start))
    ring = _ring(near, start)
    relaxed = _level(_relaxed(ring, distances))
    yield filling([-z.conjugate() for z in relaxed] if relaxed[start].real > 0 else relaxed)
    yield filling(ring)


def _distances(near: Links, first: int) -> list[int]:
    """A state that cannot be reached counts as a little further than any that can."""
    found, queue = {first: 0}, [first]
    for s in queue:
        for other in sorted(near[s] - found.keys()):
            found[other] = found[s] + 1
            queue.append(other)
    return [found.get(s, max(found.values()) + 1) for s in range(len(near))]


def _chain(positions: list[int]) -> list[complex]:
    """A long chain winds to and fro."""
    rows = -(-len(positions) // MAX_IN_A_ROW)
    across = -(-len(positions) // rows)
    spots = [divmod(position, across) for position in positions]
    points = filling([complex(across - 1 - c if r % 2 else c, r) for r, c in spots])
    return [complex(z.real, 0.5 + (z.imag - 0.5) * 0.72) for z in points]


def _layers(links: Links, near: Links, start: int) -> list[complex]:
    """From the start to the endings, with each state to the right of those that lead to it."""
    finished: list[int] = []
    seen: set[int] = set()

    def visit(s: int) -> None:
        if s not in seen:
            seen.add(s)
            for other in sorted(links[s]):
                visit(other)
            finished.append(s)

    for s in (start, *range(len(links))):
        visit(s)
    depths: dict[int, int] = {}
    for s in reversed(finished):
        depths[s] = max(
            (depth + 1 for other, depth in depths.items() if s in links[other]), default=0
        )
    points: dict[int, complex] = {}
    for depth in range(max(depths.values()) + 1):
        layer = [s for s in depths if depths[s] == depth]
        layer.sort(key=lambda s: (sum(points[n].imag for n in near[s] & points.keys()), s))
        # A state that is alone in its layer steps aside for the lines that pass it.
        is_passed = any(depths[s] < depth < depths[other] for s in depths for other in near[s])
        for i, s in enumerate(layer):
            alone = (-1) ** depth if is_passed else 0
            points[s] = complex(
                depth,
                (2 * i / (len(layer) - 1) - 1) * min(1, len(layer) / 3) if layer[1:] else alone,
            )
    return [points[s] for s in range(len(links))]


def _ring(near: Links, start: int) -> list[complex]:
    """Neighbours are side by side where they can be."""
    order = [start]
    while left := [s for s in range(len(near)) if s not in order]:
        order.append(
            max(
                left,
                key=lambda s: max((i for i, n in enumerate(order) if n in near[s]), default=-1),
            )
        )
    angles = [math.tau * order.index(s) / len(order) for s in range(len(near))]
    return [-complex(math.cos(angle), math.sin(angle)) for angle in angles]


def _relaxed(points: list[complex], distances: list[list[int]]) -> list[complex]:
    """Stress majorization: each pair of states moves towards its distance in the graph."""
    points = [*points]
    for _ in range(60):
        for s, row in enumerate(distances):
            pulls = [
                (1 / d**2, z + d * (points[s] - z) / (abs(points[s] - z) or 1))
                for z, d in zip(points, row, strict=True)
                if d
            ]
            points[s] = sum(w * z for w, z in pulls) / sum(w for w, _ in pulls)
    return points


def _level(points: list[complex]) -> list[complex]:
    """Centred, and turned so that it is wider than it is high."""
    centre = sum(points) / len(points)
    twice = sum((z - centre) ** 2 for z in points)  # its angle is twice that of the longer axis
    turn = (twice / abs(twice)) ** 0.5 if abs(twice) > 1e-3 else 1
    return [(z - centre) / turn for z in points]


def filling(points: list[complex]) -> list[complex]:
    def shares(values: list[float]) -> list[float]:
        low, high = min(values), max(values)
        return [(x - low) / (high - low) if high - low > 0.2 else 0.5 for x in values]

    return [*map(complex, shares([z.real for z in points]), shares([z.imag for z in points]))]
