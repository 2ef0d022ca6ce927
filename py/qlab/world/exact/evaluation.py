"""The exact value of one policy."""

from collections.abc import Callable

import numpy as np

from qlab.world.exact.equations import solver_of
from qlab.world.exact.graph import anchors, loops_of
from qlab.world.exact.groups import weighted_sums
from qlab.world.exact.linear import Flags, Floats, Solver, System, sums
from qlab.world.exact.model import Model, unless_rounding


def evaluate(model: Model, choices: Flags | Floats, gamma: float) -> Floats:
    """A policy's value in each state. At γ 1, a loop can make it ±∞."""
    chain = Chain(model, choices)
    if not len(chain.s):  # no state leads to another, as in a bandit
        return chain.mean(model.reward)
    if gamma < 1:
        return chain.totals(gamma)(chain.mean(model.reward))
    return unbounded(*chain.gain_and_rest())


def unbounded(gain: Floats, rest: Floats) -> Floats:
    return np.where(gain == 0, rest, np.copysign(np.inf, gain))


class Chain:
    """Where a policy goes from each state. In a state with no move marked, it stops.

    `choices` marks the moves that it picks among evenly, or gives each move's chance.
    """

    def __init__(self, model: Model, choices: Flags | Floats) -> None:
        self.model, self.shares = model, model.shares(choices)
        chances = self.shares[model.move] * model.chance
        used = np.flatnonzero(chances)
        self.s, self.s2, self.chance = model.state[model.move[used]], model.s2[used], chances[used]
        self.ends = self.mean(model.ends) + ~model.most(choices > 0)

    def mean(self, of_moves: Floats) -> Floats:
        return self.model.total(self.shares * of_moves)

    def ahead(self, v: Floats) -> Floats:
        return sums(self.s, self.chance * v[self.s2], self.model.size)

    def onward(self) -> Callable[[Floats], Floats]:
        """From the chance of being in each state, to that chance one step later."""
        size = self.model.size
        links, link = np.unique(self.s2 * size + self.s, return_inverse=True)
        targets, sources = np.divmod(links, size)
        return weighted_sums(targets, size, sums(link, self.chance, len(links)), sources)

    def totals(self, gamma: float = 1, stops: Flags | None = None) -> Solver:
        """Sums the rewards to be expected from each state, until an ending or a stop."""
        weights, ends = gamma * self.chance, self.ends
        if stops is not None:
            weights, ends = weights * ~stops[self.s2], ends + self.ahead(stops.astype(float))
        used, exits = weights > 0, 1 - gamma + gamma * ends
        return solver_of(System(self.s[used], self.s2[used], weights[used], exits))

    def gain_and_rest(self) -> tuple[Floats, Floats]:
        """At γ 1: what a step earns in the long run, and the sum of what is earned beyond that.

        A lap is the way from an anchor back to the same anchor. Where every state gains, or every
        state loses, the rest makes no difference, and it is given as 0.
        """
        rewards, is_anchor = self.mean(self.model.reward), np.zeros(self.model.size, dtype=bool)
        is_anchor[anchors(self.s, self.s2, self.ends > 0)] = True
        until_anchor = self.totals(stops=is_anchor)
        if not is_anchor.any():
            return np.zeros_like(rewards), until_anchor(rewards)

        # A loop's states take their anchor's number as it is. With a drift away from the anchor,
        # the chance of a step that reaches it can be too small for a float.
        anchor_of = loops_of(np.flatnonzero(is_anchor).tolist(), self.s, self.s2, self.model.size)
        in_loop = anchor_of >= 0
        until_loop = self.totals(stops=in_loop)

        def on_arrival(at_anchor: Floats) -> Floats:
            of_loops = at_anchor[anchor_of] * in_loop
            return np.where(in_loop, of_loops, until_loop(self.ahead(of_loops)))

        steps = np.maximum(until_anchor(np.ones_like(rewards)), 1)
        sizes = until_anchor(self.mean(self.model.reward_size))
        per_step = unless_rounding(until_anchor(rewards), sizes) / steps
        gain = unless_rounding(on_arrival(per_step), on_arrival(abs(per_step)))
        if (gain > 0).all() or (gain < 0).all():
            return gain, np.zeros_like(rewards)
        # A lap that pays 0 in all can still hold rewards. Its running total counts as its mean.
        earned = until_anchor(rewards - gain) * ~is_anchor
        return gain, earned - on_arrival(until_anchor(earned) / steps)
