"""Finds the best values and moves at γ 1, where a loop can pay or cost without limit."""

from typing import NamedTuple

import numpy as np

from qlab.world.exact.evaluation import Chain, unbounded
from qlab.world.exact.graph import steps_to
from qlab.world.exact.iteration import best_values
from qlab.world.exact.linear import Flags, Floats
from qlab.world.exact.model import Model, unless_rounding
from qlab.world.policy import END

NEARLY_1 = 1 - 1e-9  # the γ that gives the first policy for γ 1


class Undiscounted(NamedTuple):
    v: Floats
    q: Floats
    best: Flags  # every move that is worth V*
    policy: Flags  # of those, the ones that lead towards an ending
    idle: Flags  # the states where never finishing loses nothing


def undiscounted(model: Model) -> Undiscounted:
    """Policy iteration at γ 1, from the best policy for a γ just below it."""
    first = model.near_best(best_values(model, NEARLY_1), NEARLY_1)
    nearer = _nearer_an_ending(model, first)
    choices = np.where(model.most(nearer)[model.state], nearer, first)
    for _ in range(200 + model.size):
        gain, v = Chain(model, choices).gain_and_rest()
        gain_sizes, sizes = model.ahead(abs(gain)), model.sizes(v, 1)
        gains, q = unless_rounding(model.ahead(gain), gain_sizes), model.backup(v, 1)
        # What a step earns in the long run counts first, and the rest only where that is 0.
        most_gain = model.near_most(gains, gain_sizes)
        most_rest = model.near_most(np.where(most_gain, q, -np.inf), sizes)
        equal = np.where(gain[model.state] == 0, most_rest, most_gain)
        if (choices <= equal).all():
            break
        # A move that only ties with the present ones could close a loop, so those are kept.
        kept = choices & equal
        choices = np.where(model.most(kept)[model.state], kept, equal)
    v = unbounded(gain, unless_rounding(v, model.most(sizes * choices)))
    # Unbounded values cannot be compared, so those moves are ranked as for a γ just below 1.
    best = np.where(np.isinf(v)[model.state], first & equal, equal) | choices
    # A loop that pays 0 in all has values that average 0, so one of them is 0 or below.
    never_ends = ~model.most(_nearer_an_ending(model, choices))
    idle = (v == 0) | np.isinf(v) | (never_ends & (v < 0))
    return Undiscounted(v, unbounded(gains, unless_rounding(q, sizes)), best, choices, idle)


def _nearer_an_ending(model: Model, choices: Flags) -> Flags:
    """Of the moves marked, those that can bring an ending nearer."""
    steps = steps_to(END, *model.links(choices), model.size)
    nearer = model.ends > 0
    nearer[model.move[steps[model.s2] < steps[model.state[model.move]]]] = True
    return choices & nearer
