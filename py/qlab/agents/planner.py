"""A planner takes no steps. It is given the world's table, and calculates V from that."""

from qlab.agents.state_learner import Follower
from qlab.wire.pulse import pulse
from qlab.world.table import Table
from qlab.world.transitions import Transition, Transitions

MAX_PASSES = 1000  # over the table, in one sweep. After that, the lab treats the sweep as stuck.


class Planner(Follower):
    """Write a subclass with a `sweep` method that changes `self.V`."""

    states: list[int]  # every state except the endings
    follows = False  # True makes its exact answer the value of the given policy, and not V*
    cannot_move = cannot_explore = "it plans from the world's table, and takes no steps"

    _transitions: Transitions
    _backups = 0  # the calls of `outcomes` in this sweep

    def sweep(self) -> None:
        """Updates the value of each state."""

    def outcomes(self, s: int, a: int) -> tuple[Transition, ...]:
        """The chance, the next state and the mean reward of each thing that can happen."""
        self._backups += 1
        if not self._backups % 256 and self._backups < MAX_PASSES * self._transitions.moves:
            pulse()
        return self._transitions[s][a]

    def _make_tables(self, world: Table, q0: float) -> None:
        super()._make_tables(world, q0)
        self.states, self._transitions = [*world.states], Transitions.of(world)
        if world.ends_in_place:
            self.V.append(0.0)  # of the state that `outcomes` gives in place of such an ending
