"""The greedy policy of a table: its moves, its path, and whether it is optimal."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from qlab.agents.base import ACTIONS
from qlab.world.grid.rules import Landing, World
from qlab.world.routes import route

Moves = Callable[[int], Sequence[int]]  # a policy: the moves it picks among in a state


@dataclass
class Path:
    outcome: str  # goal, trap or loop
    landings: list[Landing]
    states: list[int]  # the start first


def best_moves(q: Sequence[float]) -> list[int]:
    best = max(q)
    return [a for a in ACTIONS if q[a] == best]


def greedy_path(
    world: World, values: Callable[[int], Sequence[float]], tries: Sequence[Sequence[int]]
) -> Path:
    """Follows the best moves without slips.

    The agent breaks ties at random, so where tied moves that it has tried lead to an ending, the
    path takes those. Untried ties get no such help: that would be reading the map for it.
    """

    def known(s: int) -> list[int]:
        best = best_moves(values(s))
        return best if len(best) == 1 else [a for a in best if tries[s][a]]

    landings = route(world, known, lambda landing: landing.done)
    return _path(world, landings or walk(world, lambda s: known(s) or best_moves(values(s))))


def policy_path(world: World, moves: Moves) -> Path:
    """Follows a policy without slips. Among tied moves it takes those that lead to a goal."""
    landings = (
        route(world, moves, lambda landing: landing.done and world.is_goal(landing.s2))
        or route(world, moves, lambda landing: landing.done)
        or walk(world, moves)
    )
    return _path(world, landings)


def walk(world: World, moves: Moves) -> list[Landing]:
    """Takes each state's first move until an ending or a state that was seen before."""
    s, seen, landings = world.start, set(), list[Landing]()
    while s not in seen and world.landings[s]:
        seen.add(s)
        landings.append(world.landings[s][moves(s)[0]])
        s = landings[-1].s2
    return landings


def _path(world: World, landings: list[Landing]) -> Path:
    last = landings[-1]
    outcome = "loop" if not last.done else "goal" if world.is_goal(last.s2) else "trap"
    return Path(outcome, landings, [world.start, *(landing.s2 for landing in landings)])


def reachable(world: World, moves: Moves) -> list[int]:
    """The states that a policy can come to stand on, slips included, nearest first."""
    found = [world.start]
    seen = set(found)
    for s in found:
        for a in moves(s):
            for _, landing in world.transitions(s, a):
                if not landing.done and landing.s2 not in seen:
                    seen.add(landing.s2)
                    found.append(landing.s2)
    return found


def towards(
    world: World, moves: Moves, states: Iterable[int], safe: Iterable[int] = ()
) -> dict[int, list[int]]:
    """For each state that can get to an ending or a safe state, the moves that bring it nearer."""
    into: dict[int, list[tuple[int, int]]] = {}
    for s in states:
        for a in moves(s):
            for _, landing in world.transitions(s, a):
                into.setdefault(-1 if landing.done else landing.s2, []).append((s, a))
    found: dict[int, list[int]] = {s: [] for s in safe}
    frontier = [-1, *found]
    while frontier:
        nearer: dict[int, set[int]] = {}
        for s, a in (pair for s2 in frontier for pair in into.get(s2, ())):
            if s not in found:
                nearer.setdefault(s, set()).add(a)
        found |= {s: sorted(actions) for s, actions in nearer.items()}
        frontier = list(nearer)
    return found


@dataclass
class Optimum:
    """What it takes to recognise an optimal policy, with no need of NumPy."""

    moves: list[list[int]]  # for each state, every move that is worth V*
    idle: list[int] | None  # at γ 1, the states where never finishing loses nothing
    looks_ahead: bool  # false at γ 0, where only the first move counts

    def is_met(self, world: World, values: Callable[[int], Sequence[float]]) -> bool:
        """Whether the greedy policy is worth V* from the start, with slip and without the cap.

        It is, just when every move that it can come to make is an optimal one and, at γ 1, it
        does not put off for ever a reward that it counts on.
        """
        if not self.looks_ahead:
            return set(best_moves(values(world.start))) <= set(self.moves[world.start])
        states, seen = [world.start], {world.start}
        for s in states:
            for a in best_moves(values(s)):
                if a not in self.moves[s]:
                    return False
                for _, moved in world.odds[a]:
                    landing = world.landings[s][moved]
                    if not landing.done and landing.s2 not in seen:
                        seen.add(landing.s2)
                        states.append(landing.s2)
        if self.idle is None:
            return True
        return seen <= towards(world, lambda s: best_moves(values(s)), states, self.idle).keys()
