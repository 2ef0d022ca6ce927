"""A world's table in the form that a planner reads."""

from functools import lru_cache
from itertools import islice

from qlab.world.table import Table

Transition = tuple[float, int, float]  # the chance, the next state and the mean reward


class Transitions(dict[int, list[tuple[Transition, ...]]]):
    """By state, then by action. A state is unpacked when it is first needed."""

    def __init__(self, world: Table) -> None:
        self.world, self.moves = world, sum(world.widths)

    @staticmethod
    @lru_cache(maxsize=1)
    def of(world: Table) -> "Transitions":
        return Transitions(world)

    def __missing__(self, s: int) -> list[tuple[Transition, ...]]:
        world = self.world
        if not world.actions[s]:
            return [()] * world.widths[s]
        counts, chances, nexts, rewards, _, endings, _ = world.choices(s)
        if world.ends_in_place:  # V(s′) must be 0 after an ending, so it leads to a spare state
            nexts = [world.size if end else s2 for s2, end in zip(nexts, endings, strict=True)]
        found = zip(chances, nexts, rewards, strict=True)
        self[s] = [tuple(islice(found, count)) for count in counts]
        return self[s]
