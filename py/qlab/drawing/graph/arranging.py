"""Ways to arrange a graph, before anything has a size. A complex number is a point: x + yj."""

from collections.abc import Iterator
from itertools import combinations
from random import Random

from qlab.wire.pictures import Choice

Links = list[set[int]]  # for each point, the other points that it is joined to
MAX_IN_A_ROW = 8
ROUNDS, PAIRS = (
    25,
    1500,
)  # of relaxing, and the pairs of points that one round of all tries may move


def arrangements(count: int, choices: list[Choice], start: int) -> Iterator[list[complex]]:
    """Each has a point for every state and perhaps for every action, from 0 to 1 both ways.

    None suits every graph, so the caller tries them.
    """
    leads = [(choice["s"], edge["to"]) for choice in choices for edge in choice["edges"]]
    near = _joined(count, leads)
    first = min(range(count), key=lambda s: len(near[s]))
    if sorted(along := _distances(near, first)) == [*range(count)] and all(near):
        yield _chain(along)
        return
    if sum(map(len, near)) == 2 * (count - 1) and (tree := _tree(near, start)):
        yield tree
    acting = sorted({choice["s"] for choice in choices})
    if len(acting) <= MAX_IN_A_ROW // 2 and 0 < count - len(acting) <= MAX_IN_A_ROW // 2:
        yield _above_the_endings(count, acting, leads, start)
    lines = [(choice["s"], n) for n, choice in enumerate(choices, count)]
    lines += [
        (n, edge["to"]) for n, choice in enumerate(choices, count) for edge in choice["edges"]
    ]
    near, rng = _joined(count + len(choices), lines), Random(0)
    distances = [_distances(near, n) for n in range(len(near))]
    tries = []
    for _ in range(min(max(PAIRS // len(near) ** 2, 1), 8)):
        points = _level(_relaxed(_scattered(distances, rng), distances))
        points = [-z for z in points] if points[start].real > 0 else points
        tries.append(_spaced(filling(points), count))
    yield from sorted(tries, key=lambda points: _tangle(points, lines))[:2]


def filling(points: list[complex]) -> list[complex]:
    """Stretched to run from 0 to 1."""

    def shares(values: list[float]) -> list[float]:
        low, high = min(values), max(values)
        return [(x - low) / (high - low) if high - low > 0.2 else 0.5 for x in values]

    return [*map(complex, shares([z.real for z in points]), shares([z.imag for z in points]))]


def _joined(count: int, lines: list[tuple[int, int]]) -> Links:
    near: Links = [set() for _ in range(count)]
    for a, b in lines:
        if a != b:
            near[a].add(b)
            near[b].add(a)
    return near


def _distances(near: Links, first: int) -> list[int]:
    """A point that cannot be reached counts as a little further than any that can."""
    found, queue = {first: 0}, [first]
    for n in queue:
        for other in sorted(near[n] - found.keys()):
            found[other] = found[n] + 1
            queue.append(other)
    return [found.get(n, max(found.values()) + 1) for n in range(len(near))]


def _chain(positions: list[int]) -> list[complex]:
    """A long chain winds to and fro."""
    rows = -(-len(positions) // MAX_IN_A_ROW)
    across = -(-len(positions) // rows)
    spots = [divmod(position, across) for position in positions]
    points = filling([complex(across - 1 - c if r % 2 else c, r) for r, c in spots])
    return [complex(z.real, 0.5 + (z.imag - 0.5) * (1 - 0.7 / rows)) for z in points]


def _tree(near: Links, root: int) -> list[complex]:
    """The leaves are spread evenly, and any other state is level with its middle branch.

    There is no tree unless every state is joined to the root.
    """
    points, leaves = dict[int, complex](), list[int]()

    def visit(s: int, depth: int) -> float:
        points[s] = 0
        levels = [visit(other, depth + 1) for other in sorted(near[s]) if other not in points]
        if not levels:
            leaves.append(s)
        points[s] = complex(depth, (levels[0] + levels[-1]) / 2 if levels else len(leaves))
        return points[s].imag

    visit(root, 0)
    return filling([points[s] for s in sorted(points)]) if len(points) == len(near) else []


def _above_the_endings(
    count: int, acting: list[int], leads: list[tuple[int, int]], start: int
) -> list[complex]:
    """Two rows. The states that most others lead to come last in theirs."""
    top = sorted(acting, key=lambda s: (s != start, len({a for a, b in leads if b == s != a})))
    endings = [s for s in range(count) if s not in acting]
    points = {s: complex(i / max(len(top) - 1, 1), 0.12) for i, s in enumerate(top)}
    points |= {s: complex((i + 0.5) / len(endings), 1) for i, s in enumerate(endings)}
    return [points[s] for s in range(count)]


def _scattered(distances: list[list[int]], rng: Random) -> list[complex]:
    """A rough start: how far each point is along two long paths through the graph."""
    axes = []
    for _ in range(2):
        here = distances[int(rng.random() * len(distances))]
        there = distances[here.index(max(here))]
        axes.append([a - b + 3 * rng.random() for a, b in zip(here, there, strict=True)])
    return [*map(complex, *axes)]


def _relaxed(points: list[complex], distances: list[list[int]]) -> list[complex]:
    """Stress majorization: each pair of points moves towards its distance in the graph."""
    pulls = [[(other, 1 / d, d**-2) for other, d in enumerate(row) if d] for row in distances]
    totals = [sum(weight for _, _, weight in row) for row in pulls]
    for _ in range(ROUNDS):
        for n, row in enumerate(pulls):
            here, total = points[n], 0j
            for other, push, weight in row:
                away = here - points[other]
                total += weight * points[other] + push * away / (abs(away) or 1)
            points[n] = total / totals[n]
    return points


def _spaced(points: list[complex], states: int) -> list[complex]:
    """Pushes apart those that would be close together in a picture twice as wide as it is high."""
    points = [complex(2 * z.real, z.imag) for z in points]
    least = min(0.5, 1.25 / len(points) ** 0.5)
    for _ in range(6):
        for a, b in combinations(range(len(points)), 2):
            away = points[a] - points[b] or 0.01
            if (lack := least * (1.4 if b < states else 1) - abs(away)) > 0:
                points[a] += away / abs(away) * lack / 2
                points[b] -= away / abs(away) * lack / 2
    return filling(points)


def _level(points: list[complex]) -> list[complex]:
    """Centred, and turned so that it is wider than it is high."""
    centre = sum(points) / len(points)
    twice = sum((z - centre) ** 2 for z in points)  # its angle is twice that of the longer axis
    turn = (twice / abs(twice)) ** 0.5 if abs(twice) > 1e-3 else 1
    return [(z - centre) / turn for z in points]


def _tangle(points: list[complex], lines: list[tuple[int, int]]) -> float:
    """Counts the lines that cross, and the points that lie too close."""

    def splits(line: tuple[int, int], other: tuple[int, int]) -> bool:
        start, way = points[line[0]], (points[line[1]] - points[line[0]]).conjugate()
        return ((points[other[0]] - start) * way).imag * (
            (points[other[1]] - start) * way
        ).imag < -1e-9

    crossings = sum(splits(a, b) and splits(b, a) for a, b in combinations(lines, 2))
    return crossings + sum(max(0, 2 - 10 * abs(a - b)) for a, b in combinations(points, 2))
