"""The exact answer, computed from the world's table."""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain

import numpy as np

from qlab.wire.pulse import pulse
from qlab.world.exact.evaluation import Chain, evaluate
from qlab.world.exact.graph import neighbours
from qlab.world.exact.iteration import best_choices, best_values
from qlab.world.exact.linear import Flags, Floats
from qlab.world.exact.model import Model, model_of, unless_rounding
from qlab.world.exact.undiscounted import NEARLY_1, undiscounted
from qlab.world.policy import END, Moves, Optimum, Policy, spread
from qlab.world.table import Table

TIE = 1e-9  # for a planner's values, two moves tie if they differ by less than this share


@dataclass
class Solution:
    values: list[float]  # V*, which is ±∞ where a loop pays or costs for ever at γ 1
    start_value: float  # the mean over the starts
    q: list[list[float]]
    optimum: Optimum
    policy: list[list[int]]  # of the optimal moves, those that lead towards an ending


@lru_cache(maxsize=2)
def solve(world: Table, gamma: float) -> Solution:
    model = model_of(world)
    if gamma == 1:
        v, q, best, chosen, is_idle = undiscounted(model)
        policy = model.moves(chosen)
        idle = [s for s in world.states if is_idle[s]]
        optimum = Optimum(policy if (best == chosen).all() else model.moves(best), idle, True)
    else:
        v = best_values(model, gamma)
        q, policy = model.backup(v, gamma), model.moves(best_choices(model, gamma, v))
        optimum = Optimum(policy, None, gamma > 0)
    return Solution(v.tolist(), world.from_start(v.item), model.rows(q), optimum, policy)


def exploring_q(world: Table, gamma: float, epsilon: float) -> list[list[float]]:
    """The best Q values for an agent that will go on making a random move with chance ε."""
    model, discount = replace(model_of(world), epsilon=epsilon), min(gamma, NEARLY_1)
    return model.rows(model.backup(best_values(model, discount), discount))


@lru_cache(maxsize=1)
def sweeps(world: Table, gamma: float, count: int) -> tuple[list[list[float]], float]:
    """Q after that many sweeps of value iteration, and the last sweep's largest change."""
    model = model_of(world)
    v = before = np.zeros(world.size)
    q = np.zeros_like(model.reward)
    for _ in range(count):
        pulse()
        q = model.backup(v, gamma)
        v, before = model.most(q), v
        if (v == before).all():
            break
    return model.rows(q), float(abs(v - before).max())


def policy_value(world: Table, gamma: float, moves: Moves) -> float:
    """What a policy is worth from the start, with slip and without the cap."""
    return world.from_start(evaluate(*_followed(world, moves), gamma).item)


@lru_cache(maxsize=2)
def policy_values(world: Table, gamma: float, policy: Policy) -> list[float]:
    """What a policy is worth in each state."""
    model, chances = model_of(world), _chances(policy)
    v = evaluate(model, chances, gamma)
    sizes = model.total(chances * model.sizes(np.where(np.isinf(v), 0, v), gamma))
    values: list[float] = unless_rounding(v, sizes).tolist()
    return values


def look_ahead(world: Table, gamma: float, values: list[float]) -> list[list[float]]:
    """The Q values that follow from V. Those that differ from the best by rounding equal it."""
    model = model_of(world)
    q, is_best = _ranked(model, gamma, values)
    return model.rows(np.where(is_best, model.most(q)[model.state], q))


def largest_residual(
    world: Table, gamma: float, values: list[float], policy: Policy | None = None
) -> float:
    """By how much V breaks the Bellman equation: the one of a policy, or else the optimal one."""
    model = model_of(world)
    q, _ = _ranked(model, gamma, values)
    backed_up = model.total(q * _chances(policy)) if policy else model.most(q)
    return float(abs(backed_up - values).max())


def _chances(policy: Policy) -> Floats:
    return np.fromiter(chain.from_iterable(policy.rows), float)


def greedy_flags(world: Table, gamma: float, values: list[float]) -> bytes:
    """Marks the best moves of `look_ahead`, in a form that is quick to compare."""
    return _ranked(model_of(world), gamma, values)[1].tobytes()


def _ranked(model: Model, gamma: float, values: list[float]) -> tuple[Floats, Flags]:
    v = np.array(values)
    with np.errstate(all="ignore"):  # a planner with a mistake can bring V to the end of the range
        return model.backup(v, gamma), model.near_best(v, gamma, TIE)


def ending_chances(world: Table, moves: Moves, steps: int) -> tuple[float, float]:
    """The exact chances that a policy ends in a goal, and in a trap, within that many steps."""
    walk = Chain(*_followed(world, moves))
    wins, losses = walk.mean(walk.model.wins), walk.mean(walk.model.ends - walk.model.wins)
    if not (wins.any() or losses.any()):
        return 0.0, 0.0
    mass, visits = np.zeros((2, world.size))
    mass[[*world.starts]] = [*world.starts.values()]
    onward = walk.onward()
    for step in range(steps):
        visits += mass
        mass, before = onward(mass), mass
        if step % 16 == 0:
            pulse()
            if abs(mass - before).max() < 1e-15:
                break
    return float(visits @ wins), float(visits @ losses)


def final_chances(world: Table, moves: Moves) -> tuple[float, float]:
    """The exact chances that a policy ends in a goal, and in a trap, with no limit on its steps."""
    model, choices = _followed(world, moves)

    def chance(of_moves: Floats) -> float:
        paying = replace(model, reward=of_moves, reward_size=of_moves)
        return world.from_start(evaluate(paying, choices, 1).item)

    return chance(model.wins), chance(model.ends - model.wins)


def reachable(world: Table, moves: Moves) -> list[int]:
    """The states that a policy can reach, slips included, nearest first."""
    return _reached(world, model_of(world).choices(moves, world.states))


def _reached(world: Table, choices: Flags) -> list[int]:
    onward = neighbours(*model_of(world).links(choices), world.size)
    _, *found = spread(world.starts, onward, {END: 0}, len(world.states) + 1)
    return found


def _followed(world: Table, moves: Moves) -> tuple[Model, Flags]:
    """Marks a policy's moves in the states that it can reach."""
    model, is_reached = model_of(world), np.zeros(world.size, dtype=bool)
    choices = model.choices(moves, world.states)
    is_reached[_reached(world, choices)] = True
    return model, choices & is_reached[model.state]
