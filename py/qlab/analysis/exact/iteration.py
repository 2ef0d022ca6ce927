"""Finds the best values and moves for a γ below 1."""

from dataclasses import replace

import numpy as np

from qlab.analysis.exact.evaluation import evaluate
from qlab.analysis.exact.linear import Flags, Floats, Indices
from qlab.analysis.exact.model import Model, unless_rounding
from qlab.wire.pulse import pulse

CLOSE = 1e-6  # a value this close to a loop's has few digits left for what lies beyond the loop
FAINT = 1e-200  # a value this small is enlarged before a float runs out of range
LEAST_GAMMA = 1e-50  # any smaller γ above 0 ranks the moves in the same way


def best_values(model: Model, gamma: float, guess: Floats | None = None) -> Floats:
    """Policy iteration, with sweeps of value iteration before each exact solve."""
    v = np.zeros(model.size) if guess is None else guess
    for _ in range(200):
        # Sweeps carry an improvement across the world far more cheaply than exact solves.
        for _ in range(100):
            pulse()
            v, before = model.sweep(v, gamma), v
            if (abs(v - before) <= 1e-15 * abs(v)).all():
                return v
        choices = model.near_best(v, gamma, 1e-14)
        v = evaluate(model, choices, gamma)
        # Near the end of a float's range, values have too few digits to rank the moves.
        improves = model.most(choices > model.near_best(v, gamma, 1e-13))
        if not (improves & ((v == 0) | (abs(v) > 1e-290))).any():
            break
    return v


def best_choices(model: Model, gamma: float, v: Floats) -> Flags:
    """Marks the optimal moves, given V*.

    Far from every ending, V* is what a loop earns plus γ to the power of the distance, and rounding
    loses that second part. Subtracting the loop's value from V leaves only that part.
    """
    q, sizes = model.backup(v, gamma), model.sizes(v, gamma)
    best = model.near_most(q, sizes)
    if gamma == 0 or not len(model.move):
        return best
    rewards = np.sort(model.reward[model.move])
    usual = rewards[_nearest(rewards, v * (1 - gamma))]
    loop = usual / (1 - gamma)
    has_tie = model.total(model.near_most(q, sizes + FAINT, 1e-9)) > 1
    goes_on = np.bincount(model.state[model.move], minlength=model.size) > 0
    far = goes_on & has_tie & (abs(v - loop) <= CLOSE * abs(loop) + FAINT)
    if not far.any():
        return best
    rewards, discount = np.sort(usual[far]), max(gamma, LEAST_GAMMA)
    usual = rewards[_nearest(rewards, v * (1 - gamma))]
    rest = _beyond_loops(model, discount, usual)
    guess = None if usual.any() else v
    return np.where(far[model.state], _best_at_any_scale(rest, discount, guess), best)


def _nearest(ordered: Floats, values: Floats) -> Indices:
    return ((ordered[:-1] + ordered[1:]) / 2).searchsorted(values)


def _beyond_loops(model: Model, gamma: float, usual: Floats) -> Model:
    """The same best moves, with each V lower by the value of earning `usual` at every step."""
    loop, own = usual / (1 - gamma), usual[model.state]
    here = loop[model.state]
    rises = unless_rounding(loop[model.s2] - here[model.move], abs(here[model.move]))
    now = unless_rounding(model.reward - own, abs(own))
    # An ending gives up all the later steps.
    later = gamma * (model.expected(rises) - model.ends * here)
    reward = unless_rounding(now + later, abs(now))
    sizes = np.where(own == 0, model.reward_size, abs(now)) + abs(later)
    return replace(model, reward=reward, reward_size=sizes * (reward != 0))


def _best_at_any_scale(model: Model, gamma: float, guess: Floats | None) -> Flags:
    """Solves the states with faint values again, enlarged, with the other states as endings."""
    best = np.ones(len(model.state), dtype=bool)
    faint = np.ones(model.size, dtype=bool)
    while True:
        v = best_values(model, gamma, guess)
        near = model.near_best(v, gamma)
        best = np.where(faint[model.state], near, best)
        faint &= model.most(model.sizes(v, gamma) * near) < FAINT
        largest = abs(v * faint).max()
        if not largest:
            return best
        inside, limit = faint[model.state], largest / FAINT  # no move that costs more is taken
        reward = np.clip(model.backup(v * ~faint, gamma), -limit, limit) * inside / largest
        kept = inside[model.move] & faint[model.s2]
        model = replace(
            model,
            reward=reward,
            reward_size=abs(reward),
            ends=model.ends + model.expected(1.0 - kept),
            move=model.move[kept],
            chance=model.chance[kept],
            s2=model.s2[kept],
        )
        guess = v * faint / largest
