"""The cells that a drag passes through."""

from itertools import pairwise

from qlab.text.directions import OFFSETS


def between(first: int, last: int, columns: int) -> list[int]:
    """After the first. A quick drag skips cells, and a wall must have no holes."""
    (r1, c1), (r2, c2) = divmod(first, columns), divmod(last, columns)
    count = max(abs(r2 - r1), abs(c2 - c1))
    return [
        round(r1 + (r2 - r1) * i / count) * columns + round(c1 + (c2 - c1) * i / count)
        for i in range(1, count + 1)
    ]


def way(first: int, last: int, columns: int, moves: int) -> list[tuple[int, int]]:
    """Each cell before the last, with its move. With four moves, a diagonal takes two."""
    steps = []
    for s, s2 in pairwise([first, *between(first, last, columns)]):
        down, right = s2 // columns - s // columns, s2 % columns - s % columns
        if (down, right) in OFFSETS[:moves]:
            steps.append((s, OFFSETS.index((down, right))))
        else:
            steps += (s, OFFSETS.index((0, right))), (s + right, OFFSETS.index((down, 0)))
    return steps
