"""A policy agent learns its chances of acting directly, with no Q values."""

from math import exp, fsum

from qlab.agents.state_learner import StateLearner
from qlab.world.table import Table


class PolicyAgent(StateLearner):
    """Write a subclass with a `learn` method that changes `self.H` and `self.V`."""

    H: list[list[float]]  # H[s][a]: how much it prefers action a in state s

    def chances(self, s: int) -> list[float]:
        """Soft-max: an action's chance grows with e to the power of its preference."""
        top = max(self.H[s])  # subtracting it changes no chance, and stops exp from overflowing
        weights = [exp(preference - top) for preference in self.H[s]]
        total = fsum(weights)
        return [weight / total for weight in weights]

    def act(self, s: int) -> int:
        """Picks an action at random, using the chances."""
        luck = self.rng.random()
        for a, chance in enumerate(self.chances(s)):
            luck -= chance
            if luck < 0:
                return a
        return self.best_move(s)  # rounding left the sum of the chances just below 1

    def values(self, s: int) -> list[float]:
        """Its best move is the one with the highest chance."""
        return self.chances(s)

    def _make_tables(self, world: Table, q0: float) -> None:
        super()._make_tables(world, q0)
        self.H = [[0.0] * width for width in world.widths]
