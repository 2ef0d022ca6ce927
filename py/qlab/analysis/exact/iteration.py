"""Finds the best values and moves for a γ below 1."""

from dataclasses import replace

import numpy as np

from qlab.analysis.exact.evaluation import evaluate
from qlab.analysis.exact.linear import Flags, Floats
from qlab.analysis.exact.model import Model, unless_rounding
from qlab.wire.pulse import pulse

MAX_SWEEPS = 1000
CLOSE = 1e-6  # a value this close to a loop's has few digits left for what lies beyond the loop
FAINT = 1e-200  # a value this small is enlarged before a float runs out of range
LEAST_GAMMA = 1e-50  # any smaller γ above 0 ranks the moves in the same way


def best_values(model: Model, gamma: float, guess: Floats | None = None) -> Floats:
    """Value iteration, then policy iteration where that has not settled."""
    v = np.zeros(model.world.size) if guess is None else guess
    for _ in range(MAX_SWEEPS // 10):
        pulse()
        for _ in range(10):
            v, before = model.backup(v, gamma).max(axis=0), v
        if (abs(v - before) <= 1e-15 * abs(v)).all():
            return v
    return _iterate_policies(model, v, gamma)


def _iterate_policies(model: Model, v: Floats, gamma: float) -> Floats:
    choices = model.near_best(v, gamma, 1e-14)
    for _ in range(200):
        v = evaluate(model, choices, gamma, model.world.states)
        # Near the end of a float's range, values have too few digits to rank the moves.
        if ((choices <= model.near_best(v, gamma, 1e-13)) | ((v != 0) & (abs(v) < 1e-290))).all():
            break
        # Sweeps carry an improvement across the map far more cheaply than exact solves.
        ahead = v
        for _ in range(100):
            ahead = model.backup(ahead, gamma).max(axis=0)
        choices = model.near_best(ahead, gamma, 1e-14)
    return v


def best_choices(model: Model, gamma: float, v: Floats) -> Flags:
    """Marks the optimal moves, given V*.

    Far from every ending, V* is what a loop earns plus γ to the power of the distance, and rounding
    loses that second part. Subtracting the loop's reward from every step leaves only that part.
    """
    best = model.near_best(v, gamma)
    if gamma == 0:
        return best
    stands, discount = np.array([*map(bool, model.world.landings)]), max(gamma, LEAST_GAMMA)
    for reward in sorted(set(model.reward[model.goes_on > 0].tolist())):
        loop = reward / (1 - gamma)
        far = stands & (abs(v - loop) <= CLOSE * abs(loop) + FAINT)
        if far.any():
            # An ending also gives up all the later steps.
            usual = np.where(model.goes_on, reward, loop) * stands
            rest = replace(model, reward=unless_rounding(model.reward - usual, abs(usual)))
            guess = None if reward else v
            best = np.where(far, _best_at_any_scale(rest, discount, guess), best)
    return best


def _best_at_any_scale(model: Model, gamma: float, guess: Floats | None) -> Flags:
    """Solves the states with faint values again, enlarged, with the other states as endings."""
    best = np.ones(model.s2.shape, dtype=bool)
    faint = np.ones(model.world.size, dtype=bool)
    while True:
        v = best_values(model, gamma, guess)
        near = model.near_best(v, gamma)
        best = np.where(faint, near, best)
        faint &= (model.sizes(v, gamma) * near).max(axis=0) < FAINT
        largest = abs(v * faint).max()
        if not largest:
            return best
        goes_on = model.goes_on * faint[model.s2]
        reward = model.reward + (model.goes_on - goes_on) * gamma * v[model.s2]
        limit = largest / FAINT  # a move that costs more than this is never taken
        model = replace(
            model, reward=np.clip(reward, -limit, limit) * faint / largest, goes_on=goes_on * faint
        )
        guess = v * faint / largest
