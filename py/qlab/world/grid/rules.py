"""The world's rules: where a move leads and what it pays.

One table holds them all. The simulator draws from it and the solver sums over it.
"""

import math
from dataclasses import dataclass, replace
from random import Random

from qlab.text.cells import OFFSETS
from qlab.world.grid.map import Map


@dataclass(slots=True)
class Landing:
    """The result of a move, once the wind has had its say."""

    moved: int  # the direction really taken
    entered: int  # the cell walked into
    s2: int  # where the agent is afterwards: that cell, or the start after a cliff
    reward: float
    done: bool
    sd: float


class World:
    def __init__(self, map: Map, slip: float) -> None:
        self.map = map
        self.slip = slip
        self.start = map.cells.index("S")
        self.size = len(map.cells)
        # The states that the agent can stand on.
        self.states = [
            s for s, c in enumerate(map.cells) if c not in "#C" and not map.payouts[c].ends
        ]
        # The chance of each quarter turn: none, to the left, to the right.
        turns = [(1 - slip, 0), (slip / 2, -1), (slip / 2, 1)]
        # odds[a] lists (probability, direction taken); landings[s][direction] is the result.
        self.odds = [[(p, (a + turn) % 4) for p, turn in turns if p > 0] for a in range(4)]
        self.landings: list[list[Landing]] = [[] for _ in map.cells]
        for s in self.states:
            self.landings[s] = [self.land(s, moved) for moved in range(4)]

    def transitions(self, s: int, a: int) -> list[tuple[float, Landing]]:
        """P(s′ | s, a): everything that move a can lead to, with its probability."""
        return [(p, self.landings[s][moved]) for p, moved in self.odds[a]]

    def step(self, s: int, a: int, rng: Random) -> Landing:
        """Plays move a in state s."""
        if self.slip:
            chance = rng.random()
            for p, a in self.odds[a]:  # noqa: B007, B020 - a becomes the direction taken
                chance -= p
                if chance < 0:
                    break
        landing = self.landings[s][a]
        if landing.sd:
            return replace(landing, reward=landing.reward + landing.sd * gaussian(rng))
        return landing

    def land(self, s: int, moved: int) -> Landing:
        """Walls and edges stop a move. The updraft of the column left is added to it."""
        map = self.map
        cells, columns = map.cells, map.columns
        down, right = OFFSETS[moved]
        column = s % columns
        if map.updraft:
            down -= map.updraft[column]
        if right and 0 <= column + right < columns and cells[s + right] != "#":
            s += right
        stride = columns if down > 0 else -columns
        for _ in range(abs(down)):
            if 0 <= s + stride < self.size and cells[s + stride] != "#":
                s += stride
        payout = map.payouts[cells[s]]
        s2 = self.start if cells[s] == "C" else s
        return Landing(moved, s, s2, payout.reward, payout.ends, payout.sd)

    def is_goal(self, s: int) -> bool:
        return self.map.cells[s] in self.map.goals


def gaussian(rng: Random) -> float:
    """Box and Muller's method: only `random()` gives the same numbers in every Python."""
    return math.sqrt(-2 * math.log(1 - rng.random())) * math.cos(math.tau * rng.random())
