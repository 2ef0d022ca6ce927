"""Dyna-Q (Sutton and Barto, 8.2): after each real move, learn again from remembered moves."""

from qlab import Agent, Parameter


class DynaQ(Agent):
    planning = Parameter(5, 0, 200, "updates from remembered moves after each real move")

    def __init__(self) -> None:
        self.model: dict[tuple[int, int], tuple[float, int, bool]] = {}  # what happened last time
        self.known: list[tuple[int, int]] = []  # the model's keys, to pick from

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        self.update(s, a, r, s2, done)
        if (s, a) not in self.model:
            self.known.append((s, a))
        self.model[s, a] = r, s2, done
        for _ in range(self.planning):
            s, a = self.known[int(self.rng.random() * len(self.known))]
            r, s2, done = self.model[s, a]
            self.update(s, a, r, s2, done)

    def update(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        Q, alpha, gamma = self.Q, self.alpha, self.gamma
        future = 0.0 if done else max(Q[s2])
        target = r + gamma * future
        Q[s][a] += alpha * (target - Q[s][a])
