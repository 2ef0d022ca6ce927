"""The exact value of one policy."""

import numpy as np

from qlab.analysis.exact.linear import Flags, Floats, Indices, solve_chain
from qlab.analysis.exact.model import Model, unless_rounding


def evaluate(model: Model, choices: Flags, gamma: float, states: list[int]) -> Floats:
    """A policy's value on a closed set of states. At γ 1, a loop can make it ±∞."""
    chain = Chain(model, choices, states)
    rewards = chain.mean(model.reward)
    if gamma < 1 or not (anchors := chain.anchors()):
        return chain.total(rewards, gamma)
    return _with_loops(chain, rewards, anchors)


class Chain:
    """Where a policy goes from each state."""

    def __init__(self, model: Model, choices: Flags, states: list[int]) -> None:
        self.model, self.headings = model, model.headings(choices)
        self.order = sorted(states, key=lambda s: (s != model.world.start, s))

    def mean(self, by_direction: Floats) -> Floats:
        means: Floats = (self.headings * by_direction).sum(axis=0)
        return means

    def total(self, rewards: Floats, gamma: float = 1, stops: Flags | None = None) -> Floats:
        """The expected sum of each state's reward, until an ending or an arrival at a stop."""
        model, order = self.model, self.order
        goes_on = model.goes_on if stops is None else model.goes_on * ~stops[model.s2]
        index: Indices = np.zeros(model.world.size, dtype=np.intp)
        index[order] = np.arange(len(order))
        weights = (gamma * self.headings * goes_on)[:, order]
        used = weights > 0
        v = np.zeros(model.world.size)
        v[order] = solve_chain(
            np.nonzero(used)[1],
            index[model.s2[:, order]][used],
            weights[used],
            self.mean(1 - gamma * goes_on)[order],
            rewards[order],
        )
        return v

    def anchors(self) -> list[int]:
        """One state of each loop that the policy never leaves."""
        model, ending = self.model, -1
        into: dict[int, list[int]] = {}
        taken = self.headings[:, self.order] > 0
        targets = np.where(model.goes_on, model.s2, ending)[:, self.order][taken]
        for i, s2 in zip(np.nonzero(taken)[1].tolist(), targets.tolist(), strict=True):
            into.setdefault(s2, []).append(self.order[i])

        def roots(states: list[int]) -> list[int]:
            """Those that lead neither to an ending nor to one that came earlier in the list."""
            found, seen = [], set()
            for root in (ending, *states):
                if root not in seen:
                    found.append(root)
                    seen.add(root)
                    queue = [root]
                    for s in queue:
                        fresh = set(into.get(s, ())) - seen
                        seen |= fresh
                        queue += fresh
            return found[1:]

        # After both directions, none of the states that remain leads to another.
        return roots(roots(self.order)[::-1])


def _with_loops(chain: Chain, rewards: Floats, anchors: list[int]) -> Floats:
    """The limit as γ rises to 1. A lap is the way from an anchor back to the same anchor."""
    model = chain.model
    is_anchor = np.zeros(model.world.size, dtype=bool)
    is_anchor[anchors] = True

    def until_anchor(amounts: Floats) -> Floats:
        return chain.total(amounts, stops=is_anchor) if amounts.any() else amounts

    def on_arrival(at_anchor: Floats) -> Floats:
        return until_anchor(chain.mean(model.goes_on * (at_anchor * is_anchor)[model.s2]))

    earned, steps = until_anchor(rewards), np.maximum(until_anchor(np.ones_like(rewards)), 1)
    per_step = unless_rounding(earned, until_anchor(chain.mean(abs(model.reward)))) / steps
    gain = unless_rounding(on_arrival(per_step), on_arrival(abs(per_step)))
    # A lap that pays 0 in all can still have rewards in it. Its running total counts as its mean.
    ahead = np.where(is_anchor | (gain != 0), 0.0, earned)
    v = earned - on_arrival(until_anchor(ahead) / steps)
    return np.where(gain == 0, v, np.copysign(np.inf, gain))
