"""Runs of the kinds of agent that keep V: policy agents and predictors."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from qlab.agents.state_learner import Follower, StateLearner
from qlab.running.episode import Run
from qlab.running.following import Following, given_policy, own_policy, policy_method
from qlab.running.loading import Program
from qlab.running.mistakes import QTable, checked_value, checked_values
from qlab.world.policy import Policy, Values
from qlab.world.table import Table


class StateRun(Run):
    """Its table holds the chance of each action, and its values are in V."""

    agent: StateLearner
    has_q, has_v, has_chances = False, True, True

    def value(self, s: int) -> float:
        return self.agent.V[s]

    def state_values(self, table: QTable | None = None) -> list[float]:
        return checked_values(self.agent, self.world)

    def table(self) -> QTable:
        self.state_values()
        return super().table()

    def trusted(self, table: QTable) -> list[list[int]]:
        """A tie of chances, or of look-ahead values, needs no try to be trusted."""
        return [[int(not row[1:] or min(row) < max(row))] * len(row) for row in table]

    def values_in(self, states: Sequence[int]) -> Sequence[float]:
        """It runs after every episode, and a slice is by far the quickest way."""
        V = self.agent.V
        if type(V) is list and states and states[-1] - states[0] + 1 == len(states):
            return V[states[0] : states[-1] + 1]
        return [V[s] for s in states]

    def entries(self) -> QTable:
        return [[value] for value in self.state_values()]

    def entry(self, s: int, a: int) -> float:
        return self.value(s)

    def repaint(self, world: Table) -> None:
        was = set(self.world.states)
        super().repaint(world)
        for s in was.difference(self.world.states):  # it may be an ending now
            self.agent.V[s] = 0.0

    def entry_name(self, s: int, a: int) -> str:
        return f"V({self.world.name(s)})"

    def live_entries(self) -> tuple[Values, list[int]]:
        return lambda s: (self.agent.V[s],), [1] * self.world.size

    def check(self, s: int, when: str = "") -> None:
        checked_value(self.agent, self.world, s, when)


class Predicting(StateRun):
    """It is judged against the exact value of the policy that it is given."""

    agent: Follower
    kind, follows = "predictor", True

    def __init__(
        self, program: Program, world: Table, settings: Mapping[str, float], following: Following
    ) -> None:
        usual = "own" if policy_method(program.main_class) else "random"
        self.following = following._replace(name=following.name or usual)
        super().__init__(program, world, settings)
        self.enter(world)

    @property
    def policy(self) -> Policy:
        return self.agent._policy

    @property
    def values(self) -> Values:
        return self.policy.rows.__getitem__

    def enter(self, world: Table) -> None:
        super().enter(world)
        self.agent._world = world
        if self.following.name == "own":
            self.agent._policy = self.own_policy()
        else:
            self.agent._policy = given_policy(world, self.settings["gamma"], self.following)

    def own_policy(self) -> Policy:
        """Of a file that has a `policy` method."""
        agent, program, ask = self.agent, self.program, policy_method(self.agent)
        assert ask

        def draws() -> str:
            return repr((agent.rng.getstate(), program.generator_states()))

        with program.noting_reads(agent):
            return own_policy(ask, self.world, draws)

    def table(self) -> QTable:
        self.state_values()
        return [*map(list, self.policy.rows)]

    @cached_property
    def exact(self) -> list[float]:
        if not self.follows:
            return super().exact
        from qlab.world.exact.solver import policy_values

        return policy_values(self.world, self.settings["gamma"], self.policy)

    def record(self, length: int, total: float, ending: str, next_start: int) -> int:
        number = self.history.add(length, total, self.agent.V[next_start], ending)
        self.history.errors.append(self.rms())
        return number
