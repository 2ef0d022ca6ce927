"""A policy as the moves that it picks among, and where those can lead."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from qlab.world.table import Table

Moves = Callable[[int], Sequence[int]]  # a policy: the moves it picks among in a state


def best_moves(q: Sequence[float]) -> list[int]:
    best = max(q)
    return [a for a, value in enumerate(q) if value == best]


def reachable(world: Table, moves: Moves) -> list[int]:
    """The states that a policy can come to stand on, slips included, nearest first."""
    found = [*world.starts]
    seen = set(found)
    for s in found:
        for a in moves(s):
            for outcome in world.outcomes(s)[a]:
                if not outcome.done and outcome.s2 not in seen:
                    seen.add(outcome.s2)
                    found.append(outcome.s2)
    return found


def towards(
    world: Table, moves: Moves, states: Iterable[int], safe: Iterable[int] = ()
) -> dict[int, list[int]]:
    """For each state that can get to an ending or a safe state, the moves that bring it nearer."""
    into: dict[int, list[tuple[int, int]]] = {}
    for s in states:
        for a in moves(s):
            for outcome in world.outcomes(s)[a]:
                into.setdefault(-1 if outcome.done else outcome.s2, []).append((s, a))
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

    def is_met(self, world: Table, values: Callable[[int], Sequence[float]]) -> bool:
        """Whether the greedy policy is worth V* from the start, with slip and without the cap.

        It is, just when every move that it can come to make is an optimal one and, at γ 1, it
        does not put off for ever a reward that it counts on.
        """
        if not self.looks_ahead:
            return all({*best_moves(values(s))} <= {*self.moves[s]} for s in world.starts)
        states, seen = [*world.starts], {*world.starts}
        for s in states:
            for a in best_moves(values(s)):
                if a not in self.moves[s]:
                    return False
                for outcome in world.outcomes(s)[a]:
                    if not outcome.done and outcome.s2 not in seen:
                        seen.add(outcome.s2)
                        states.append(outcome.s2)
        if self.idle is None:
            return True
        return seen <= towards(world, lambda s: best_moves(values(s)), states, self.idle).keys()
