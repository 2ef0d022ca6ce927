"""Shortest routes through a world, without slips."""

from collections.abc import Callable, Iterable
from functools import lru_cache

from qlab.world.grid.rules import Landing, World


def route(
    world: World, moves: Callable[[int], Iterable[int]], arrives: Callable[[Landing], bool]
) -> list[Landing] | None:
    """Breadth-first search from the start, using only the moves allowed in each state."""
    came_by: dict[int, tuple[int, Landing] | None] = {world.start: None}
    queue = [world.start]
    for s in queue:
        for a in moves(s):
            landing = world.landings[s][a]
            if arrives(landing):
                found = [landing]
                while before := came_by[s]:
                    s, landing = before
                    found.append(landing)
                return found[::-1]
            if not landing.done and landing.s2 not in came_by:
                came_by[landing.s2] = s, landing
                queue.append(landing.s2)
    return None


@lru_cache(maxsize=4)
def shortest(world: World) -> int | None:
    """The fewest steps from the start to a goal, or None if no route leads to one."""
    found = route(world, lambda s: range(4), lambda to: to.done and world.is_goal(to.s2))
    return len(found) if found else None
