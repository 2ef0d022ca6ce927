"""Finds the best values and moves for a γ below 1."""

from dataclasses import replace

import numpy as np

from qlab.wire.pulse import pulse
from qlab.world.exact.evaluation import evaluate
from qlab.world.exact.graph import neighbours, steps_to
from qlab.world.exact.linear import Flags, Floats
from qlab.world.exact.model import Model, unless_rounding
from qlab.world.policy import END, spread

CLOSE = 1e-6  # a value this close to a loop's has few digits left for what lies beyond the loop
FAINT = 1e-200  # a value this small is enlarged before a float runs out of range
LEAST_SIZE = 1e-280  # near the end of a float's range, values have too few digits to rank moves
SWEEP_WORK = 10_000_000  # the outcomes swept between two exact solves
LEAST_GAMMA = 1e-50  # any smaller γ above 0 ranks the moves in the same way


def best_values(model: Model, gamma: float, guess: Floats | None = None) -> Floats:
    """Policy iteration, with sweeps of value iteration before each exact solve."""
    v = np.zeros(model.size) if guess is None else guess
    work = len(model.move) + len(model.state)
    sweeps = max(20, min(model.size + 20, 200, SWEEP_WORK // work))
    highest, solves = np.full(model.size, -np.inf), 0
    while True:
        # Sweeps carry an improvement across the world far more cheaply than exact solves.
        for _ in range(sweeps // 4):
            pulse()
            for _ in range(4):
                v, before = model.sweep(v, gamma), v
            if (abs(v - before) <= 1e-15 * abs(v)).all():
                return v
        choices = model.near_best(v, gamma, 1e-14)
        v, solves = evaluate(model, choices, gamma), solves + 1
        near = model.near_best(v, gamma, 1e-13, LEAST_SIZE)
        improves = model.most(choices > near)
        if not (improves.any() and (v - highest > 1e-14 * (abs(v) + LEAST_SIZE)).any()):
            return v
        if solves > 2 and solves.bit_count() == 1:
            v = np.maximum(v, evaluate(model, _short_cut(model, near, improves, v), gamma))
        highest = np.maximum(highest, v)


def _short_cut(model: Model, choices: Flags, improves: Flags, v: Floats) -> Flags:
    """Guesses where a slow improvement will end: every state moves towards its best state.

    Without it, an improvement would pass along a chain of 10,000 states a few states at a time.
    """
    onward = neighbours(*model.links(choices), model.size)
    _, *ahead = spread(np.flatnonzero(improves).tolist(), onward, {END: 0})
    target = ahead[v[ahead].argmax()]
    steps = steps_to(target, *model.links(np.ones_like(choices)), model.size)
    distance = model.ahead(steps.astype(float)) + model.ends * model.size
    is_away = (steps > 0) & (steps <= model.size)
    return np.where(is_away[model.state], model.near_most(-distance, distance), choices)


def best_choices(model: Model, gamma: float, v: Floats) -> Flags:
    """Marks the optimal moves, given V*.

    Far from every ending, V* is what a loop earns plus γ to the power of the distance, and rounding
    loses that second part. Subtracting the loop's value from V leaves only that part.
    """
    best = model.near_best(v, gamma)
    if gamma == 0 or not len(model.move):
        return best
    usual = _nearest(model.reward[model.move], v * (1 - gamma))
    loop = usual / (1 - gamma)
    has_tie = model.total(model.near_best(v, gamma, 1e-9, FAINT)) > 1
    goes_on = model.most(model.ahead(np.ones(model.size))) > 0
    far = goes_on & has_tie & (abs(v - loop) <= CLOSE * abs(loop) + FAINT)
    if not far.any():
        return best
    usual, discount = _nearest(usual[far], v * (1 - gamma)), max(gamma, LEAST_GAMMA)
    guess = None if usual.any() else v
    exact = _best_at_any_scale(_beyond_loops(model, discount, usual), discount, guess)
    return np.where(far[model.state], exact, best)


def _nearest(options: Floats, values: Floats) -> Floats:
    ordered = np.sort(options)
    return ordered[((ordered[:-1] + ordered[1:]) / 2).searchsorted(values)]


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
        model = _enlarged(model, model.backup(v * ~faint, gamma), faint, largest)
        guess = v * faint / largest


def _enlarged(model: Model, known: Floats, faint: Flags, unit: float) -> Model:
    """`known` is the part of each Q that does not come from the faint states."""
    inside, limit = faint[model.state], unit / FAINT  # a move that costs more is never taken
    reward = np.clip(known, -limit, limit) * inside / unit
    kept = inside[model.move] & faint[model.s2]
    return replace(
        model,
        reward=reward,
        reward_size=abs(reward),
        ends=model.ends + model.expected((~kept).astype(float)),
        move=model.move[kept],
        chance=model.chance[kept],
        s2=model.s2[kept],
    )
