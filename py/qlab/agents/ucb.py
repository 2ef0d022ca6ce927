"""Upper confidence bounds (Sutton and Barto, 2.7): try the move that could be the best."""

from math import log, sqrt

from qlab import Agent, Parameter


class UCB(Agent):
    c = Parameter(2.0, 0, 10, "the size of the bonus for rarely tried moves; it replaces ε")

    def __init__(self) -> None:
        self.N = [[0] * len(row) for row in self.Q]  # how often each move has been tried

    def act(self, s: int) -> int:
        Q, N, c = self.Q[s], self.N[s], self.c
        choices = [a for a in self.actions(s) if N[a] == 0]  # an untried move comes first
        if not choices:
            t = sum(N) + 1
            bounds = [Q[a] + c * sqrt(log(t) / N[a]) for a in self.actions(s)]
            best = max(bounds)
            choices = [a for a in self.actions(s) if bounds[a] == best]
        return choices[int(self.rng.random() * len(choices))]

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        Q, alpha, gamma = self.Q, self.alpha, self.gamma
        future = 0.0 if done else max(Q[s2])
        target = r + gamma * future
        Q[s][a] += alpha * (target - Q[s][a])
        self.N[s][a] += 1
