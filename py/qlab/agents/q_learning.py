"""Q-learning (Watkins, 1989): learn from the best next move, whichever move is played."""

from qlab import Agent


class QLearning(Agent):
    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        Q, alpha, gamma = self.Q, self.alpha, self.gamma
        future = 0.0 if done else max(Q[s2])
        target = r + gamma * future
        Q[s][a] += alpha * (target - Q[s][a])
