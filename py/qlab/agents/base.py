"""What every agent starts from: a table, three settings and ε-greedy moves."""

from collections.abc import Sequence
from random import Random
from typing import Any, Self

from qlab.text.numbers import ONE_OVER_N
from qlab.world.table import Table

ACTIONS = (0, 1, 2, 3)  # on a grid: up, right, down, left
LOWEST = float("-inf")


class Agent:
    """Write a subclass with a `learn` method.

    States are numbered from 0, and so are the actions of each state.
    On a grid, a state is `row * columns + column`.
    """

    # The lab sets all of these before it calls __init__.
    Q: list[list[float]]  # Q[s][a]: how good move a looks in state s
    alpha: float  # the learning rate
    gamma: float  # the discount factor
    epsilon: float  # the chance of a random move
    rng: Random  # seeded by the lab, so that a run can be repeated
    rows: int  # rows * columns is the number of states, in any world
    columns: int
    __world: Table  # an agent learns from experience, so it must not read this
    next_action: int | None  # if learn sets it, it is played next, and act is not called

    _update_counts: dict[object, int] | None = None  # of each entry, counted only while α is 1/n

    # If you write a reason here, the lab refuses /move or /explore for this agent.
    cannot_move = ""
    cannot_explore = ""

    def __init__(self) -> None:
        """Override this to give the agent more to remember."""

    def act(self, s: int) -> int:
        """ε-greedy: with chance ε it plays a random move, and otherwise the best move."""
        if self.rng.random() < self.epsilon:
            return int(self.rng.random() * len(self.values(s)))
        return self.best_move(s)

    def best_move(self, s: int) -> int:
        """The move with the highest value. If several moves tie, it picks one at random."""
        # Usually one move is the best, and one pass is the quickest way to find it.
        winner: int | None = None
        best, a = LOWEST, 0
        for value in self.values(s):
            if value >= best:
                winner = a if value > best else None
                best = value
            a += 1  # noqa: SIM113 - enumerate would make each step a tenth slower
        return self.__break_tie(s) if winner is None else winner

    def __break_tie(self, s: int) -> int:
        q = self.values(s)
        best = max(q)
        tied = [a for a in range(len(q)) if q[a] == best]
        return tied[int(self.rng.random() * len(tied))]

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        """In state s, move a gave the reward r and led to state s2.

        `done` means that the world ended the episode. Reaching the step cap is not `done`.
        """

    def values(self, s: int) -> list[float]:
        """A Q value for each action. `act` chooses from these, and the picture shows them."""
        return self.Q[s]

    def actions(self, s: int) -> range:
        """The actions of a state."""
        return range(self.__world.widths[s])

    def numbers(self, s: int) -> tuple[float, ...]:
        """The numbers in a state, for an agent that generalises. On a grid: its row and column."""
        return self.__world.numbers[s]

    def step_size(self, *entry: object) -> float:
        """α, for an update that comes late. If α is 1/n, n counts the calls for this entry."""
        if self._update_counts is None:
            return self.alpha
        n = self._update_counts[entry] = self._update_counts.get(entry, 0) + 1
        return 1 / n

    def start_episode(self) -> None:
        """Called before an episode's first move."""

    def end_episode(self) -> None:
        """Called after an episode's last update, whether it ended or reached the step cap."""

    def _make_tables(self, world: Table, q0: float) -> None:
        self.Q = [[q0] * width for width in world.widths]

    @classmethod
    def create(cls, world: Table, rng: Random, q0: float = 0.0, **settings: Any) -> Self:
        """An agent with every value at q0."""
        agent = cls.__new__(cls)
        agent._make_tables(world, q0)
        agent.rows, agent.columns = world.shape
        agent.__world, agent.rng, agent.next_action = world, rng, None
        for name, value in settings.items():
            give_setting(agent, name, value)
        cls.__init__(agent)
        return agent


def give_setting(agent: Agent, name: str, value: float, tries: Sequence[list[int]] = ()) -> None:
    """While α is 1/n, the loop sets `alpha` for each step. The `tries` so far count towards n."""
    if name != "alpha":
        setattr(agent, name, value)
    elif value != ONE_OVER_N:
        agent.alpha = value
        vars(agent).pop("_update_counts", None)
    elif agent._update_counts is None:
        agent.alpha, agent._update_counts = 1.0, {}
        for s, row in enumerate(tries):
            if any(row):
                agent._update_counts |= {(s,): sum(row)} | {(s, a): n for a, n in enumerate(row)}
