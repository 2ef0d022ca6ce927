"""The grids that come with the lab, and random mazes."""

from functools import cache
from random import Random

from qlab.text.bundled import bundled
from qlab.text.directions import OFFSETS
from qlab.world.grid.map import Map
from qlab.world.grid.reading import read_map

GRIDS = (
    *("small", "medium", "maze", "mouse", "book", "cliff", "windy"),
    *("dyna", "shortcut", "lake", "lake8", "bandit", "casino"),
    *("jumps", "corners", "blocking", "exits"),
)


@cache
def builtin_map(name: str) -> Map:
    return read_map(bundled(f"world/grid/maps/{name}.txt"))


def random_maze(size: int, seed: int) -> Map:
    """Random corridors from the bottom left, with a few walls removed to give choices."""
    rng = Random(seed)
    start, goal = (size - 1, 0), (0, size - 1)
    floor, trail = {start}, [start]
    while trail:
        row, column = trail[-1]
        ahead = [(row + 2 * down, column + 2 * right) for down, right in OFFSETS[:4]]
        ahead = [to for to in ahead if min(to) >= 0 and max(to) < size and to not in floor]
        if ahead:
            to = ahead[int(rng.random() * len(ahead))]
            floor |= {to, ((row + to[0]) // 2, (column + to[1]) // 2)}
            trail.append(to)
        else:
            trail.pop()
    floor.add((1, size - 1))  # on an even side the corridors stop one cell short of the goal

    def letter(row: int, column: int) -> str:
        if (row, column) in (start, goal):
            return "S" if (row, column) == start else "G"
        between_rooms = (size - 1 - row + column) % 2 == 1
        return "." if (row, column) in floor or (between_rooms and rng.random() < 0.12) else "#"

    return Map(
        rows=tuple("".join(letter(row, column) for column in range(size)) for row in range(size)),
        title=f"Random maze, {size}×{size}, seed {seed}",
        cap=max(100, 4 * size * size),
        settings={"gamma": 0.99} if size > 12 else {},  # or a far goal is worth almost nothing
    )
