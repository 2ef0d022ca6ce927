"""Double Q-learning (van Hasselt, 2010): one table picks a move, the other gives its value."""

from qlab import Agent


class DoubleQ(Agent):
    def __init__(self) -> None:
        self.Q2 = [row.copy() for row in self.Q]

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        gamma, rng = self.gamma, self.rng
        Q, other = (self.Q, self.Q2) if rng.random() < 0.5 else (self.Q2, self.Q)
        best = max(Q[s2])
        tied = [a2 for a2 in self.actions(s2) if Q[s2][a2] == best]
        a2 = tied[int(rng.random() * len(tied))]
        future = 0.0 if done else other[s2][a2]
        target = r + gamma * future
        Q[s][a] += self.step_size(Q is self.Q, s, a) * (target - Q[s][a])

    def values(self, s: int) -> list[float]:
        """The agent acts on the mean of its two tables."""
        return [(self.Q[s][a] + self.Q2[s][a]) / 2 for a in self.actions(s)]
