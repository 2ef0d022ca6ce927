"""The exact answer, computed from the world's transition table."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from qlab.analysis.linear import Floats, Indices, solve_chain
from qlab.analysis.policy import Moves, Optimum, reachable, towards
from qlab.pulse import pulse
from qlab.world.rules import World

MAX_SWEEPS = 1000
NEARLY = 1e-9  # γ 1 is treated as the limit of 1 − this


class Model:
    """The transition table as arrays, indexed [direction taken, state]."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.odds = np.zeros((4, 4))  # [move meant, direction taken]
        for a, odds in enumerate(world.odds):
            for p, moved in odds:
                self.odds[a, moved] = p
        self.s2 = np.zeros((4, world.size), dtype=np.intp)
        self.reward, self.goes_on = np.zeros((2, 4, world.size))
        for moved in range(4):
            landings = [world.landings[s][moved] for s in world.states]
            self.s2[moved, world.states] = [landing.s2 for landing in landings]
            self.reward[moved, world.states] = [landing.reward for landing in landings]
            self.goes_on[moved, world.states] = [not landing.done for landing in landings]

    def backup(self, v: Floats, gamma: float) -> Floats:
        """The Bellman equation: Q(s,a) = Σ P(s′|s,a)·(r + γ·V(s′)), indexed [a, s]."""
        return self.expected(self.reward + gamma * self.goes_on * v[self.s2])

    def expected(self, by_direction: Floats) -> Floats:
        return self.odds @ by_direction if self.world.slip else by_direction

    def near_best(self, v: Floats, gamma: float, tolerance: float) -> Floats:
        """1 for each move that is as good as the best, to within rounding at that state's scale."""
        q = self.backup(v, gamma)
        scale = self.expected(abs(self.reward) + gamma * self.goes_on * abs(v)[self.s2])
        near: Floats = (q >= q.max(axis=0) - tolerance * scale).astype(float)
        return near

    def headings(self, choices: Floats) -> Floats:
        """The chance of each direction in each state, picking evenly among the moves marked."""
        chances: Floats = self.odds.T @ (choices / np.maximum(choices.sum(axis=0), 1))
        return chances

    def evaluate(self, choices: Floats, gamma: float, states: list[int]) -> Floats:
        """A policy's exact value on a closed set of states. At γ 1, loops can make it ±∞."""
        if gamma < 1:
            return self._discounted(choices, gamma, states)
        # A finite value hardly feels the discount, and extrapolation removes what it does feel.
        # An unbounded one doubles when the discount is halved.
        near, nearer = (self._discounted(choices, 1 - k * NEARLY, states) for k in (2, 1))
        unbounded = abs(nearer - near) > 1e-3 * np.maximum(1, abs(nearer))
        return np.where(unbounded, np.copysign(np.inf, nearer), (2 * nearer - near).round(10))

    def _discounted(self, choices: Floats, gamma: float, states: list[int]) -> Floats:
        order = sorted(states, key=lambda s: (s != self.world.start, s))
        index: Indices = np.zeros(self.world.size, dtype=np.intp)
        index[order] = np.arange(len(order))
        headings = self.headings(choices)[:, order]
        weights = gamma * headings * self.goes_on[:, order]
        used = weights > 0
        v = np.zeros(self.world.size)
        v[order] = solve_chain(
            np.nonzero(used)[1],
            index[self.s2[:, order]][used],
            weights[used],
            (headings * self.reward[:, order]).sum(axis=0),
        )
        return v

    def choices(self, moves: Moves, states: list[int]) -> Floats:
        marked = np.zeros((4, self.world.size))
        pairs = [(a, s) for s in states for a in moves(s)]
        marked[tuple(zip(*pairs, strict=True))] = 1
        return marked


@dataclass
class Solution:
    values: list[float]  # V*, which is ±∞ where a loop pays or costs for ever at γ 1
    q: list[list[float]]
    optimum: Optimum
    policy: list[list[int]]  # of the optimal moves, those that make for an ending

    @cached_property
    def policy_bits(self) -> bytes:
        return _bits(self.policy)

    @cached_property
    def optimal_bits(self) -> bytes:
        return _bits(self.optimum.moves)


def _bits(moves: list[list[int]]) -> bytes:
    """A byte a state, with a bit for each of its moves."""
    return bytes(sum(1 << a for a in chosen) for chosen in moves)


@lru_cache(maxsize=2)
def model_of(world: World) -> Model:
    return Model(world)


@lru_cache(maxsize=4)
def solve(world: World, gamma: float) -> Solution:
    """Value iteration, then policy iteration where that has not settled."""
    model, discount = model_of(world), min(gamma, 1 - NEARLY)
    v, settled = _iterate_values(model, discount)
    if not settled:
        v = _iterate_policies(model, v, discount)
    best = _moves(model.near_best(v, discount, 1e-12))
    ending = towards(world, best.__getitem__, world.states) if gamma == 1 else {}
    policy = [ending.get(s, moves) for s, moves in enumerate(best)]
    if gamma < 1:
        q = model.backup(v, gamma)
        return Solution(v.tolist(), q.T.tolist(), Optimum(best, None), policy)

    v = model.evaluate(model.choices(policy.__getitem__, world.states), 1, world.states)
    bounded = np.clip(v, -1e200, 1e200)  # because 0·∞ is not 0
    q = model.backup(bounded, 1)
    q = np.where(abs(q) > 1e150, np.copysign(np.inf, q), q)
    # With unbounded values every move that stays near the loop looks alike, so keep the policy's.
    equal = _moves((q >= q.max(axis=0) - 1e-8).astype(float))
    moves = [best[s] if np.isinf(v[s]) else equal[s] for s in range(world.size)]
    idle = [s for s in world.states if abs(v[s]) < 1e-9 or s not in ending or np.isinf(v[s])]
    return Solution(v.tolist(), q.T.tolist(), Optimum(moves, idle), policy)


def _iterate_values(model: Model, gamma: float) -> tuple[Floats, bool]:
    v = np.zeros(model.world.size)
    for _ in range(MAX_SWEEPS // 10):
        pulse()
        for _ in range(10):
            v, before = model.backup(v, gamma).max(axis=0), v
        if (abs(v - before) <= 1e-15 * abs(v)).all():
            return v, True
    return v, False


def _iterate_policies(model: Model, v: Floats, gamma: float) -> Floats:
    choices = model.near_best(v, gamma, 1e-14)
    for _ in range(200):
        v = model.evaluate(choices, gamma, model.world.states)
        if (choices <= model.near_best(v, gamma, 1e-13)).all():
            break
        # Sweeps carry an improvement across the map far more cheaply than exact solves.
        ahead = v
        for _ in range(100):
            ahead = model.backup(ahead, gamma).max(axis=0)
        choices = model.near_best(ahead, gamma, 1e-14)
    return v


def _moves(choices: Floats) -> list[list[int]]:
    return [[a for a in range(4) if marked[a]] for marked in choices.T.tolist()]


@lru_cache(maxsize=2)
def sweeps(world: World, gamma: float, count: int) -> tuple[list[list[float]], float]:
    """Q after that many sweeps of value iteration, and the last sweep's largest change."""
    model = model_of(world)
    v = before = np.zeros(world.size)
    q = np.zeros((4, world.size))
    for _ in range(count):
        pulse()
        q = model.backup(v, gamma)
        v, before = q.max(axis=0), v
    return q.T.tolist(), float(abs(v - before).max())


def policy_value(world: World, gamma: float, moves: Moves) -> float:
    """What a policy is worth from the start, with slip and without the cap."""
    model, states = model_of(world), reachable(world, moves)
    return float(model.evaluate(model.choices(moves, states), gamma, states)[world.start])


def ending_chances(world: World, moves: Moves, steps: int) -> tuple[float, float]:
    """The exact chances that a policy ends in a goal, and in a trap, within that many steps."""
    model = model_of(world)
    headings = model.headings(model.choices(moves, world.states))
    mass, ended = np.zeros((2, world.size))
    mass[world.start] = 1
    stands = np.array([bool(landings) for landings in world.landings])
    for _ in range(steps):
        pulse()
        arrived = np.bincount(model.s2.ravel(), (headings * mass).ravel(), world.size)
        ended += arrived * ~stands
        mass, before = arrived * stands, mass
        if abs(mass - before).max() < 1e-15:
            break
    goals = np.array([world.is_goal(s) for s in range(world.size)])
    return float(ended[goals].sum()), float(ended[~goals].sum())
