"""A planner's run. Each sweep counts as a step, and has an episode's place in the history."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from qlab.agents.planner import Planner
from qlab.running import codec, memory
from qlab.running.episode import Watcher
from qlab.running.following import Following
from qlab.running.history import NEW_POLICY, SAME_POLICY
from qlab.running.loading import Program
from qlab.running.mistakes import QTable
from qlab.running.state_runs import Predicting
from qlab.wire.pulse import pulse
from qlab.world.policy import Values
from qlab.world.table import Table
from qlab.world.transitions import Transitions

SETTLED = 1e-6  # a sweep that moves no value by more than this counts as changing none
QUICK_BACKUPS = 12_000


class Sweeping(Predicting):
    """Its table looks one step ahead from V, so the table's best moves are its greedy policy.

    In its history, a length counts a sweep's backups, and a return is its largest change.
    """

    agent: Planner
    kind, unit, has_q = "planner", "sweep", True

    def __init__(
        self, program: Program, world: Table, settings: Mapping[str, float], following: Following
    ) -> None:
        self.follows = self.has_chances = bool(getattr(program.main_class, "follows", False))
        self.before: dict[str, Any] | None = None  # its variables before the last sweep, encoded
        self._ahead: tuple[list[float], QTable] | None = None
        super().__init__(program, world, settings, following)

    def play(
        self,
        steps: int,
        until: float = math.inf,
        watch: Watcher | None = None,
        pause: Callable[[], bool] | None = None,
    ) -> None:
        """Makes that many sweeps, or fewer if sweep number `until` comes first."""
        from qlab.world.exact.solver import greedy_flags

        agent, world, gamma = self.agent, self.world, self.settings["gamma"]
        last = min(self.steps + steps, max(until, self.steps + 1))
        v = self.state_values()
        greedy = greedy_flags(world, gamma, v)
        while self.steps < last:
            pulse()
            if watch or pause or self.steps + 1 == last:
                self.before = codec.encode(memory.variables(self.program, agent))[0]
            self.sweep()
            self.steps += 1
            old, v, was_greedy = v, self.state_values(), greedy
            if v != old:
                greedy = greedy_flags(world, gamma, v)
            policy = SAME_POLICY if greedy == was_greedy else NEW_POLICY
            self.history.add(agent._backups, _distance(v, old), self.start_value(), policy)
            self.history.errors.append(_distance(*self.against_exact()))
            if (watch and watch(self.s, 0, world.usual(self.s, 0))) or (pause and pause()):
                break

    def sweep(self) -> None:
        self.agent._backups = 0
        self.agent.sweep()

    @property
    def is_quick_to_explain(self) -> bool:
        """The last sweep can be made again without a wait."""
        return sum(self.history.lengths[-1:]) <= QUICK_BACKUPS

    def use(self, world: Table) -> None:
        """A map that changes after some play stays as it begins, because a planner never plays."""
        if (first := world.at(0, 0)) is not self.world:
            self.enter(first)

    def repaint(self, world: Table) -> None:
        super().repaint(world)
        self.agent.states, self.before = [*self.world.states], None

    def enter(self, world: Table) -> None:
        super().enter(world)
        self.agent._transitions, self._ahead = Transitions.of(world), None

    @property
    def values(self) -> Values:
        return self.table().__getitem__

    def table(self) -> QTable:
        from qlab.world.exact.solver import look_ahead

        v = self.state_values()
        if not self._ahead or self._ahead[0] != v:
            self._ahead = v, look_ahead(self.world, self.settings["gamma"], v)
        return self._ahead[1]

    def settled(self) -> tuple[int | None, int | None]:
        """The last sweep that changed the values, and the last that changed the greedy policy.

        It is 0 if none has, and None if it is the latest sweep.
        """
        history = self.history
        changed = [change > SETTLED for change in history.returns]
        found = bytes(changed).rfind(1), history.endings.tobytes().rfind(NEW_POLICY.encode())
        values, policy = (
            None if i + 1 == history.kept else history.forgotten + i + 1 for i in found
        )
        return values, policy


def _distance(one: Sequence[float], other: Sequence[float]) -> float:
    return max((abs(x - y) for x, y in zip(one, other, strict=True)), default=0.0)
