"""A policy as the moves that it picks among, and where those can lead."""

import zlib
from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, compress, count

from qlab.wire.packing import decoded, encoded
from qlab.wire.pulse import pulse
from qlab.world.table import Table

Moves = Callable[[int], Sequence[int]]  # a policy: the moves it picks among in a state
Values = Callable[[int], Sequence[float]]  # a number for each action: the higher, the better
END = -1  # stands for every ending, in place of a state


def best_moves(q: Sequence[float]) -> list[int]:
    best = max(q)
    return [a for a, value in enumerate(q) if value == best]


class Policy:
    """The chance of each action in each state."""

    def __init__(self, rows: list[tuple[float, ...]]) -> None:
        self.rows = rows
        known = {row: _running_shares(row) for row in set(rows)}
        self.sums = [*map(known.__getitem__, rows)]  # for drawing an action by bisection

    def moves(self, s: int) -> list[int]:
        """Those that have a chance."""
        return [*compress(count(), self.rows[s])]

    @staticmethod
    def evenly(world: Table, moves: Moves) -> "Policy":
        """Picks among each state's moves at random."""

        def row(s: int, width: int) -> tuple[float, ...]:
            chances, chosen = [0.0] * width, moves(s) or range(width)
            for a in chosen:
                chances[a] = 1 / len(chosen)
            return tuple(chances)

        return Policy([*map(row, count(), world.widths)])


def _running_shares(chances: Sequence[float]) -> list[float]:
    *sums, total = accumulate(chances)
    return [part / total for part in sums]


def packed_moves(world: Table, policy: Iterable[Iterable[int]]) -> str:
    """A flag for each entry of Q, compressed, since there may be a million."""
    flags = bytearray(sum(world.widths))
    for first, moves in zip(accumulate(world.widths, initial=0), policy, strict=False):
        for a in moves:
            flags[first + a] = 1
    return encoded(zlib.compress(_signature(world) + flags, 1))


def unpacked_moves(world: Table, text: str) -> Moves | None:
    """None if the text is damaged, or is of a world with other states or actions."""
    signature = _signature(world)
    firsts = [*accumulate(world.widths, initial=len(signature))]
    try:
        flags = zlib.decompressobj().decompress(decoded(text), firsts[-1] + 1)
    except (ValueError, zlib.error):
        return None
    if len(flags) != firsts[-1] or not flags.startswith(signature):
        return None
    return lambda s: [*compress(count(), flags[firsts[s] : firsts[s + 1]])]


def _signature(world: Table) -> bytes:
    return zlib.crc32(array("i", [*world.shape, *world.widths])).to_bytes(4)


def spread(
    roots: Iterable[int],
    neighbours: Callable[[int], Iterable[int]],
    distances: dict[int, int],
    most: int | None = None,
) -> dict[int, int]:
    """Breadth-first search. It adds each state that `distances` lacks, nearest first.

    `most` is the number that there are. Where states have many links, few are needed to find all.
    """
    queue = [s for s in roots if s not in distances]
    distances.update(dict.fromkeys(queue, 0))
    for s in queue:
        if len(distances) == most:
            break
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


@dataclass
class Optimum:
    """What it takes to recognise an optimal policy, with no need of NumPy."""

    moves: list[list[int]]  # for each state, every move that is worth V*
    idle: list[int] | None  # at γ 1, the states where never finishing loses nothing
    looks_ahead: bool  # false at γ 0, where only the first move counts

    def is_met(self, world: Table, values: Values) -> bool:
        """Whether the greedy policy is worth V* from the start, with slip and without the cap.

        That is true exactly when every move that it can make is optimal and, at γ 1, it does not
        delay for ever a reward that its value depends on.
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
