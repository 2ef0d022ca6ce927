"""Something for each state or action, in the shape that `--json` gives."""

from collections.abc import Callable, Sequence

from qlab.text.numbers import finite
from qlab.world.table import Table


def by_state(world: Table, value: Callable[[int], object]) -> object:
    """A map gives rows, with None where the agent cannot stand. Any other world gives names."""
    if not world.rows:
        return {name: value(s) for s, name in enumerate(world.names)}
    cells, width = (
        [value(s) if world.actions[s] else None for s in range(world.size)],
        world.shape[1],
    )
    return [cells[s : s + width] for s in range(0, world.size, width)]


def by_action(world: Table, rows: Sequence[Sequence[float]]) -> object:
    """For each state: a list on a map, and otherwise the actions' names with their numbers."""

    def row(s: int) -> object:
        numbers = [*map(finite, rows[s])]
        return numbers if world.rows else dict(zip(world.actions[s], numbers, strict=False))

    return by_state(world, row)
