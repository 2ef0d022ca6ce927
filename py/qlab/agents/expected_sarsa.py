"""Expected SARSA (Sutton and Barto, 6.6): learn from the average over ε-greedy's next moves."""

from functools import reduce
from operator import add

from qlab import Agent


class ExpectedSarsa(Agent):
    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        Q, alpha, gamma, epsilon = self.Q, self.alpha, self.gamma, self.epsilon
        mean = reduce(add, Q[s2]) / len(Q[s2])  # sum() rounds differently in different Pythons
        future = 0.0 if done else (1 - epsilon) * max(Q[s2]) + epsilon * mean
        target = r + gamma * future
        Q[s][a] += alpha * (target - Q[s][a])
