"""SARSA (Sutton and Barto, 6.4): learn from the next move that is really played."""

from qlab import Agent


class Sarsa(Agent):
    cannot_move = cannot_explore = "it learns from the next move, so it must choose and play it"

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        Q, alpha, gamma = self.Q, self.alpha, self.gamma
        if done:
            future = 0.0
        else:
            a2 = self.next_action = self.act(s2)
            future = Q[s2][a2]
        target = r + gamma * future
        Q[s][a] += alpha * (target - Q[s][a])
