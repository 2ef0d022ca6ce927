"""Dyna-Q+ (Sutton and Barto, 8.3): in planning, a move not tried for a long time gets a bonus."""

from math import sqrt

from qlab import Agent, Parameter


class DynaQPlus(Agent):
    planning = Parameter(50, 0, 200, "updates from remembered moves after each real move")
    kappa = Parameter(0.001, 0, 0.1, "the bonus is κ·√(steps since the move was tried)")

    def __init__(self) -> None:
        self.clock = 0  # real steps, counted across episodes
        self.model: dict[tuple[int, int], tuple[float, int, bool, int]] = {}
        self.known: list[tuple[int, int]] = []

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        self.clock += 1
        self.update(s, a, r, s2, done)
        if (s, a) not in self.model:
            for move in self.actions(s):  # assume that an untried move stays in s, with reward 0
                self.model[s, move] = 0.0, s, False, 0
                self.known.append((s, move))
        self.model[s, a] = r, s2, done, self.clock
        for _ in range(self.planning):
            s, a = self.known[int(self.rng.random() * len(self.known))]
            r, s2, done, tried = self.model[s, a]
            bonus = self.kappa * sqrt(self.clock - tried)
            self.update(s, a, r + bonus, s2, done)

    def update(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        Q, alpha, gamma = self.Q, self.alpha, self.gamma
        future = 0.0 if done else max(Q[s2])
        target = r + gamma * future
        Q[s][a] += alpha * (target - Q[s][a])
