"""The exact answer, computed from the world's transition table."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from qlab.analysis.exact.evaluation import evaluate
from qlab.analysis.exact.iteration import best_choices, best_values
from qlab.analysis.exact.linear import Flags, Floats
from qlab.analysis.exact.model import Model, model_of, unless_rounding
from qlab.wire.pulse import pulse
from qlab.world.grid.rules import World
from qlab.world.policy import Moves, Optimum, reachable, towards

NEARLY_1 = 1 - 1e-9  # the γ that gives the first policy for γ 1
HUGE = 1e290  # stands for ∞ in a sum, because 0·∞ is not 0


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


@lru_cache(maxsize=4)
def solve(world: World, gamma: float) -> Solution:
    model = model_of(world)
    if gamma == 1:
        return _undiscounted(model)
    v = best_values(model, gamma)
    best = _moves(best_choices(model, gamma, v))
    return Solution(
        v.tolist(), model.backup(v, gamma).T.tolist(), Optimum(best, None, gamma > 0), best
    )


def _undiscounted(model: Model) -> Solution:
    """Policy iteration at γ 1, from the best policy for a γ just below it."""
    world = model.world
    first = model.near_best(best_values(model, NEARLY_1), NEARLY_1)
    moves = _moves(first)
    ending = towards(world, moves.__getitem__, world.states)
    choices = model.choices(lambda s: ending.get(s, moves[s]), world.states)
    for _ in range(200):
        v = evaluate(model, choices, 1, world.states)
        bounded = np.clip(v, -HUGE, HUGE)
        equal = model.near_best(bounded, 1)
        improves = np.isfinite(v) & (choices > equal).any(axis=0)
        if not improves.any():
            break
        # A move that only ties with the present ones could close a loop, so those are kept.
        kept = choices & equal
        choices = np.where(improves, np.where(kept.any(axis=0), kept, equal), choices)
    sizes = model.sizes(bounded, 1)
    v = unless_rounding(v, (sizes * choices).max(axis=0))
    q = unless_rounding(model.backup(bounded, 1), sizes)
    endless = model.expected(model.goes_on * np.isinf(v)[model.s2]) > 0
    q = np.where(endless, np.copysign(np.inf, q), q)
    # Unbounded values cannot be compared, so those moves are ranked as for a γ just below 1.
    best = np.where(np.isinf(v), first, equal) | choices
    policy = _moves(choices)
    ending = towards(world, policy.__getitem__, world.states)
    idle = [s for s in world.states if v[s] == 0 or s not in ending or np.isinf(v[s])]
    return Solution(v.tolist(), q.T.tolist(), Optimum(_moves(best), idle, True), policy)


def _moves(choices: Flags) -> list[list[int]]:
    return [[a for a in range(4) if marked[a]] for marked in choices.T.tolist()]


def exploring_q(world: World, gamma: float, epsilon: float) -> list[list[float]]:
    """The best Q values for an agent that will go on making a random move with chance ε."""
    model, discount = model_of(world), min(gamma, NEARLY_1)
    odds = model.expected(np.eye(4))
    v = best_values(replace(model, odds=(1 - epsilon) * odds + epsilon / 4), discount)
    q: list[list[float]] = model.backup(v, discount).T.tolist()
    return q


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
    return float(evaluate(model, model.choices(moves, states), gamma, states)[world.start])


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


def final_chances(world: World, moves: Moves) -> tuple[float, float]:
    """The exact chances that a policy ends in a goal, and in a trap, with no limit on its steps."""
    model, states = model_of(world), reachable(world, moves)
    choices, ends = model.choices(moves, states), 1 - model.goes_on
    is_goal = np.array([world.is_goal(s) for s in range(world.size)])[model.s2]

    def chance(reward: Floats) -> float:
        return float(evaluate(replace(model, reward=reward), choices, 1, states)[world.start])

    return chance(ends * is_goal), chance(ends * ~is_goal)
