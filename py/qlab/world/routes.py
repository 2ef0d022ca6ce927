"""Routes through a world that has them, without slips."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from qlab.world.policy import Moves, best_moves
from qlab.world.table import Outcome, Table


@dataclass
class Path:
    outcome: str  # goal, trap or loop
    steps: list[Outcome]
    states: list[int]  # the start first

    def unlearned(self, q: Sequence[Sequence[float]], tries: Sequence[Sequence[int]]) -> list[int]:
        """The states in which it was no better than a guess, because all their values are alike."""
        left = dict.fromkeys(self.states[:-1])
        if self.outcome == "goal" and all(any(tries[s]) for s in left):
            return []
        return [s for s in left if q[s][1:] and min(q[s]) == max(q[s])]


def route(world: Table, moves: Moves, arrives: Callable[[Outcome], bool]) -> list[Outcome] | None:
    """Breadth-first search from the start, using only the moves allowed in each state."""
    came_by: dict[int, tuple[int, Outcome] | None] = {world.start: None}
    queue = [world.start]
    for s in queue:
        for a in moves(s):
            step = world.usual(s, a)
            if arrives(step):
                found = [step]
                while before := came_by[s]:
                    s, step = before
                    found.append(step)
                return found[::-1]
            if not step.done and step.s2 not in came_by:
                came_by[step.s2] = s, step
                queue.append(step.s2)
    return None


@lru_cache(maxsize=4)
def shortest(world: Table) -> int | None:
    """The fewest steps from the start to a goal, or None if no route leads to one."""
    found = world.has_routes and route(world, lambda s: range(world.widths[s]), world.is_goal)
    return len(found) if found else None


def greedy_path(
    world: Table, values: Callable[[int], Sequence[float]], tries: Sequence[Sequence[int]]
) -> Path:
    """Follows the best moves without slips.

    The agent breaks ties at random, so where tied moves that it has tried lead to an ending, the
    path takes those. Untried moves are not used in this way, since the agent does not know the map.
    """

    def known(s: int) -> list[int]:
        best = best_moves(values(s))
        return best if len(best) == 1 else [a for a in best if tries[s][a]]

    steps = route(world, known, lambda step: step.done)
    return _path(world, steps or _walk(world, lambda s: known(s) or best_moves(values(s))))


def policy_path(world: Table, moves: Moves) -> Path:
    """Follows a policy without slips. Among tied moves it takes those that lead to a goal."""
    steps = (
        route(world, moves, world.is_goal)
        or route(world, moves, lambda step: step.done)
        or _walk(world, moves)
    )
    return _path(world, steps)


def end_of(world: Table, moves: Moves) -> str:
    """Where a policy ends without slips. It is `tie` if that depends on how ties are broken."""
    from graphlib import CycleError, TopologicalSorter  # it is not loaded at start-up

    ahead: dict[int, set[int]] = {}
    ends, queue = set(), [world.start]
    for s in queue:
        if s not in ahead:
            steps = [world.usual(s, a) for a in moves(s)]
            ends |= {world.name(step.s2) for step in steps if step.done}
            ahead[s] = {step.s2 for step in steps if not step.done}
            queue += ahead[s]
    try:
        TopologicalSorter(ahead).prepare()
    except CycleError:
        ends.add("none")
    return ends.pop() if len(ends) == 1 else "tie"


def steps_to_end(world: Table, moves: Moves) -> int:
    """The fewest steps in which a policy ends without slips, or 0 if it never does."""
    return len(route(world, moves, lambda step: step.done) or [])


def _walk(world: Table, moves: Moves) -> list[Outcome]:
    """Takes each state's first move until an ending or a state that was seen before."""
    s, seen, steps = world.start, set(), list[Outcome]()
    while s not in seen and not (steps and steps[-1].done):
        seen.add(s)
        steps.append(world.usual(s, moves(s)[0]))
        s = steps[-1].s2
    return steps


def _path(world: Table, steps: list[Outcome]) -> Path:
    outcome = "loop" if not steps[-1].done else "goal" if world.is_goal(steps[-1]) else "trap"
    return Path(outcome, steps, [world.start, *(step.s2 for step in steps)])
