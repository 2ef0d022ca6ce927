"""What every agent starts from: a table, three settings and ε-greedy moves."""

from random import Random
from typing import Any, Self

ACTIONS = (0, 1, 2, 3)  # up, right, down, left


class Agent:
    """Write a subclass with a `learn` method. States are numbered `row * columns + column`."""

    # The lab sets all of these before it calls __init__.
    Q: list[list[float]]  # Q[s][a]: how good move a looks in state s
    alpha: float  # the learning rate
    gamma: float  # the discount factor
    epsilon: float  # the chance of a random move
    rng: Random  # seeded by the lab, so that a run can be repeated
    rows: int
    columns: int
    next_action: int | None  # if learn sets it, it is played in place of asking act

    # A reason here makes the lab decline /move or /explore for this agent.
    cannot_move = ""
    cannot_explore = ""

    def __init__(self) -> None:
        """Override this to give the agent more to remember."""

    def act(self, s: int) -> int:
        """ε-greedy: with chance ε any of the four moves, otherwise the best."""
        if self.rng.random() < self.epsilon:
            return int(self.rng.random() * 4)
        return self.best_move(s)

    def best_move(self, s: int) -> int:
        """The move with the highest value. Ties are broken at random."""
        up, right, down, left = q = self.values(s)
        # A clear winner is the usual case, and this is the quickest way to find one.
        if up > right and up > down and up > left:
            return 0
        if right > up and right > down and right > left:
            return 1
        if down > up and down > right and down > left:
            return 2
        if left > up and left > right and left > down:
            return 3
        best = max(q)
        tied = [a for a in ACTIONS if q[a] == best]
        return tied[int(self.rng.random() * len(tied))]

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        """Move a in state s paid r and led to s2.

        `done` means that the world ended the episode. Running out of steps is not `done`.
        """

    def values(self, s: int) -> list[float]:
        """The four Q values of a state: what `act` chooses by and the grid shows."""
        return self.Q[s]

    def start_episode(self) -> None:
        """Called before an episode's first move."""

    def end_episode(self) -> None:
        """Called after an episode's last update, whether it ended or ran out of steps."""

    @classmethod
    def create(cls, rows: int, columns: int, rng: Random, q0: float = 0.0, **settings: Any) -> Self:
        """An agent with every Q value at q0."""
        agent = cls.__new__(cls)
        agent.Q = [[q0] * 4 for _ in range(rows * columns)]
        agent.rows, agent.columns, agent.rng, agent.next_action = rows, columns, rng, None
        for name, value in settings.items():
            setattr(agent, name, value)
        cls.__init__(agent)
        return agent
