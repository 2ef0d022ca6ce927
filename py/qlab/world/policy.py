"""A policy as the moves that it picks among, and where those can lead."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

from qlab.wire.pulse import pulse
from qlab.world.table import Table

Moves = Callable[[int], Sequence[int]]  # a policy: the moves it picks among in a state
END = -1  # stands for every ending, in place of a state


def best_moves(q: Sequence[float]) -> list[int]:
    best = max(q)
    return [a for a, value in enumerate(q) if value == best]


def spread(
    roots: Iterable[int], neighbours: Callable[[int], Iterable[int]], distances: dict[int, int]
) -> dict[int, int]:
    """Breadth-first search. It adds each state that `distances` lacks, nearest first."""
    queue = [s for s in roots if s not in distances]
    distances.update(dict.fromkeys(queue, 0))
    for s in queue:
        further = distances[s] + 1
        for s2 in neighbours(s):
            if s2 not in distances:
                distances[s2] = further
                queue.append(s2)
    pulse()
    return distances


class Links:
    """Where actions can lead. For a million outcomes, it is far smaller than their `Outcome`s."""

    def __init__(self, world: Table) -> None:
        self.world = world
        self._known: dict[int, tuple[Sequence[int], Sequence[int]]] = {}

    def after(self, s: int, actions: Iterable[int]) -> list[int]:
        if s not in self._known:
            pulse()
            choices = self.world.choices(s)
            outcomes = zip(choices.nexts, choices.endings, strict=True)
            self._known[s] = (
                array("i", accumulate(choices.counts, initial=0)),
                array("i", [END if ending else s2 for s2, ending in outcomes]),
            )
        firsts, nexts = self._known[s]
        return [s2 for a in actions for s2 in nexts[firsts[a] : firsts[a + 1]]]


links_of = lru_cache(maxsize=2)(Links)


def reachable(world: Table, moves: Moves) -> list[int]:
    """The states that a policy can come to stand on, slips included, nearest first."""
    after = links_of(world).after
    _, *found = spread(world.starts, lambda s: after(s, moves(s)), {END: 0})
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
        after, states = links_of(world).after, [*world.starts]
        into: dict[int, list[int]] = {s: [] for s in (END, *states)}
        for s in states:
            greedy = best_moves(values(s))
            if greedy != self.moves[s] and not {*greedy} <= {*self.moves[s]}:
                return False
            for s2 in after(s, greedy) if self.looks_ahead else ():
                if s2 not in into:
                    into[s2] = []
                    states.append(s2)
                into[s2].append(s)
        if self.idle is None:
            return True
        return len(spread([END, *into.keys() & self.idle], into.__getitem__, {})) == len(into)
