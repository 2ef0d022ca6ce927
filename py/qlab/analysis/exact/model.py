"""The world's transition table as arrays, and the Bellman equation on it."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from qlab.analysis.exact.linear import Flags, Floats, Indices
from qlab.world.grid.rules import World
from qlab.world.policy import Moves

ROUNDING = 1e-12  # two numbers are equal if they differ by less than this share of their size


@dataclass(frozen=True)
class Model:
    world: World
    odds: Floats | None  # [move meant, direction taken]; None if every move goes as meant
    s2: Indices  # this and the next two are indexed [direction taken, state]
    reward: Floats
    goes_on: Floats  # 0 where the episode ends, and otherwise 1

    def backup(self, v: Floats, gamma: float) -> Floats:
        """The Bellman equation: Q(s,a) = Σ P(s′|s,a)·(r + γ·V(s′)), indexed [a, s]."""
        return self.expected(self.reward + self.goes_on * (gamma * v).take(self.s2))

    def sizes(self, v: Floats, gamma: float) -> Floats:
        """The size of the terms in each Q value, which decides the size of its rounding error."""
        return self.expected(abs(self.reward) + self.goes_on * abs(gamma * v).take(self.s2))

    def expected(self, by_direction: Floats) -> Floats:
        return by_direction if self.odds is None else self.odds @ by_direction

    def near_best(self, v: Floats, gamma: float, tolerance: float = ROUNDING) -> Flags:
        """Marks each move that is as good as the best, apart from rounding errors."""
        q, error = self.backup(v, gamma), tolerance / 2 * self.sizes(v, gamma)
        near: Flags = q + error >= (q - error).max(axis=0)
        return near

    def headings(self, choices: Flags) -> Floats:
        """The chance of each direction in each state, picking evenly among the moves marked."""
        chances: Floats = choices / np.maximum(choices.sum(axis=0), 1)
        return chances if self.odds is None else self.odds.T @ chances

    def choices(self, moves: Moves, states: list[int]) -> Flags:
        marked = np.zeros((4, self.world.size), dtype=bool)
        pairs = [(a, s) for s in states for a in moves(s)]
        marked[tuple(zip(*pairs, strict=True))] = True
        return marked


@lru_cache(maxsize=2)
def model_of(world: World) -> Model:
    odds = np.zeros((4, 4))
    for a, turns in enumerate(world.odds):
        for p, moved in turns:
            odds[a, moved] = p
    s2 = np.zeros((4, world.size), dtype=np.intp)
    reward, goes_on = np.zeros((2, 4, world.size))
    for moved in range(4):
        landings = [world.landings[s][moved] for s in world.states]
        s2[moved, world.states] = [landing.s2 for landing in landings]
        reward[moved, world.states] = [landing.reward for landing in landings]
        goes_on[moved, world.states] = [not landing.done for landing in landings]
    return Model(world, odds if world.slip else None, s2, reward, goes_on)


def unless_rounding(values: Floats, sizes: Floats) -> Floats:
    """0 in place of each sum that is only the rounding error of terms of that size."""
    return np.where(abs(values) <= ROUNDING * sizes, 0.0, values)
