"""The world's table as arrays, and the Bellman equation on it."""

from array import array
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qlab.wire.pulse import pulse
from qlab.world.exact.groups import maxima, weighted_sums
from qlab.world.exact.linear import Flags, Floats, Indices, sums
from qlab.world.policy import END, Moves
from qlab.world.table import Choices, Table
from qlab.world.table_builder import BuiltTable

ROUNDING = 1e-12  # two numbers are equal if they differ by less than this share of their size


@dataclass(frozen=True)
class Model:
    """A move is a state with one of its actions. The moves are Q's entries, row after row."""

    firsts: Indices  # of each state: its first move
    state: Indices  # this and the next four are of each move
    reward: Floats  # the mean
    reward_size: Floats  # the mean without signs
    ends: Floats  # the chance that it ends the episode
    wins: Floats  # the chance that it ends the episode in a goal
    move: Indices  # this and the next two are of each outcome that does not end the episode
    chance: Floats
    s2: Indices
    epsilon: float = 0.0  # the chance that a random move is played in place of the one chosen

    @property
    def size(self) -> int:
        return len(self.firsts)

    def backup(self, v: Floats, gamma: float) -> Floats:
        """The Bellman equation: Q(s,a) = Σ P(s′|s,a)·(r + γ·V(s′))."""
        return self.reward + self.ahead(gamma * v)

    def sizes(self, v: Floats, gamma: float) -> Floats:
        """The size of the terms in each Q value, which decides the size of its rounding error."""
        return self.reward_size + self.ahead(abs(gamma * v))

    @cached_property
    def ahead(self) -> Callable[[Floats], Floats]:
        """From V to Σ P(s′|s,a)·V(s′), for each move."""
        return weighted_sums(self.move, len(self.state), self.chance, self.s2)

    def expected(self, of_outcomes: Floats) -> Floats:
        return sums(self.move, self.chance * of_outcomes, len(self.state))

    def sweep(self, v: Floats, gamma: float) -> Floats:
        q = self.backup(v, gamma)
        if not self.epsilon:
            return self.most(q)
        mean = self.total(q) / self.widths
        mixed: Floats = (1 - self.epsilon) * self.most(q) + self.epsilon * mean
        return mixed

    @cached_property
    def widths(self) -> Indices:
        return np.diff(self.firsts, append=len(self.state))

    @cached_property
    def most(self) -> Callable[[NDArray[Any]], NDArray[Any]]:
        """Gives the largest among each state's moves. For flags, it says whether any is set."""
        return maxima(self.state, self.size)

    def total(self, of_moves: NDArray[Any]) -> Floats:
        totals: Floats = np.add.reduceat(of_moves, self.firsts, dtype=float)
        return totals

    def near_best(
        self, v: Floats, gamma: float, tolerance: float = ROUNDING, least_size: float = 0
    ) -> Flags:
        """Marks each move that is as good as the best, apart from rounding errors."""
        return self.near_most(self.backup(v, gamma), self.sizes(v, gamma) + least_size, tolerance)

    def near_most(self, q: Floats, sizes: Floats, tolerance: float = ROUNDING) -> Flags:
        error = tolerance / 2 * sizes
        near: Flags = q + error >= self.most(q - error)[self.state]
        return near

    def shares(self, choices: Flags | Floats) -> Floats:
        """The chance of each move in its state, picking evenly among the moves marked."""
        shares: Floats = choices / np.maximum(self.total(choices), 1)[self.state]
        if not self.epsilon:
            return shares
        return (1 - self.epsilon) * shares + self.epsilon / self.widths[self.state]

    def links(self, choices: Flags) -> tuple[Indices, Indices]:
        """Where each outcome of the moves marked starts, and where it leads: a state, or END."""
        used, ending = choices[self.move], self.state[choices & (self.ends > 0)]
        return (
            np.concatenate([self.state[self.move[used]], ending]),
            np.concatenate([self.s2[used], np.full(len(ending), END)]),
        )

    def choices(self, moves: Moves, states: list[int]) -> Flags:
        marked, chosen = np.zeros(len(self.state), dtype=bool), [*map(moves, states)]
        actions = np.fromiter(chain.from_iterable(chosen), np.intp)
        marked[self.firsts[states].repeat([*map(len, chosen)]) + actions] = True
        return marked

    def rows(self, q: Floats) -> list[list[float]]:
        return _cut(q, self.firsts)

    def moves(self, choices: Flags) -> list[list[int]]:
        """The actions that are marked in each state."""
        marked = np.flatnonzero(choices)
        return _cut(marked - self.firsts[self.state[marked]], marked.searchsorted(self.firsts))


def _cut(values: NDArray[Any], firsts: Indices) -> list[list[Any]]:
    listed = values.tolist()
    return [listed[first:last] for first, last in pairwise([*firsts.tolist(), len(listed)])]


@lru_cache(maxsize=1)
def model_of(world: Table) -> Model:
    found = _joined(world) if isinstance(world, BuiltTable) else _columns(world)
    counts, chance, s2, reward, letters = found
    moves = len(counts)
    move, goes_on = np.arange(moves).repeat(counts), letters == 0
    is_goal = (letters[:, None] == [*map(ord, world.goals)]).any(axis=1)
    sizes = sums(move, chance * abs(reward), moves)
    state = np.arange(world.size).repeat(world.widths)
    return Model(
        firsts=state.searchsorted(np.arange(world.size)),
        state=state,
        reward=unless_rounding(sums(move, chance * reward, moves), sizes),
        reward_size=sizes,
        ends=sums(move, chance * ~goes_on, moves) + (counts == 0),
        wins=sums(move, chance * is_goal, moves),
        move=move[goes_on],
        chance=chance[goes_on],
        s2=s2[goes_on].astype(np.intp),
    )


def _columns(world: Table) -> list[NDArray[Any]]:
    """Counts, chances, next states, rewards, and the code of each ending's letter or 0."""
    columns: list[array[Any]] = [array(kind) for kind in "idid"]
    endings: list[str] = []
    for s, width in enumerate(world.widths):
        pulse()
        found = world.choices(s) if world.actions[s] else Choices([0] * width, *[()] * 6)
        for column, more in zip(columns, found, strict=False):
            column.fromlist([*more])
        endings += found.endings
    letters = np.array(endings, dtype="U1").view(np.uint32)
    return [*map(np.asarray, columns), letters]


def _joined(world: BuiltTable) -> list[NDArray[Any]]:
    """As `_columns`, but it unpacks only the states that lead to an ending."""
    counts, chances, nexts, rewards = array("i"), array("d"), array("i"), array("d")
    firsts = [0]
    for width, own in zip(world.widths, world.columns, strict=True):
        counts.extend(own.counts or [0] * width)
        chances.extend(own.chances)
        nexts.extend(own.nexts)
        rewards.extend(own.rewards)
        firsts.append(len(nexts))
    s2, letters = np.array(world.places)[np.asarray(nexts)], np.zeros(len(nexts), "U1")
    ending = np.flatnonzero(np.array([not names for names in world.actions])[s2])
    for s in {*(np.searchsorted(firsts, ending, side="right") - 1).tolist()}:
        pulse()
        letters[firsts[s] : firsts[s + 1]] = world.choices(s).endings
    return [*map(np.asarray, (counts, chances, s2, rewards)), letters.view(np.uint32)]


def unless_rounding(values: Floats, sizes: Floats) -> Floats:
    """0 in place of each sum that is only the rounding error of terms of that size."""
    return np.where(abs(values) <= ROUNDING * sizes, 0.0, values)
