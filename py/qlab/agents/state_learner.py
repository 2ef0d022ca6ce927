"""What the kinds of agent that keep V, and no Q, have in common."""

from typing import Any

from qlab.agents.base import Agent
from qlab.world.policy import Policy
from qlab.world.table import Table


class StateLearner(Agent):
    V: list[float]  # V[s]: how good state s looks. An ending is worth 0.

    def _make_tables(self, world: Table, q0: float) -> None:
        self.V = [q0 if actions else 0.0 for actions in world.actions]


class Follower(StateLearner):
    """It is given a policy: the one that /follow chose.

    A subclass can give its own, with a method `policy(self, s)` that returns an action's number,
    an action's name, or a dict of actions and their chances. It is asked before any learning.
    """

    _world: Table  # the lab keeps these two up to date
    _policy: Policy

    def chances(self, s: int) -> tuple[float, ...]:
        """The chance of each action under the policy."""
        return self._policy.rows[s]

    def state(self, s: int) -> Any:
        """The state as the world's file wrote it. On a grid: its row and column."""
        return self._world.keys[s]

    def _make_tables(self, world: Table, q0: float) -> None:
        super()._make_tables(world, q0)
        self._world = world
