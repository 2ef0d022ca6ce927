"""An agent of your own. It begins as Q-learning. Change any line, and press Apply."""

from qlab import Agent, Parameter


class MyAgent(Agent):
    # A Parameter appears among the controls, and works with /set and /compare.
    bonus = Parameter(0.0, -1, 1, "added to every reward")

    def __init__(self) -> None:
        # Whatever you keep on self is saved, shared and undone with the lab.
        self.updates = 0

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        Q, alpha, gamma = self.Q, self.alpha, self.gamma
        future = 0.0 if done else max(Q[s2])
        target = r + self.bonus + gamma * future
        Q[s][a] += alpha * (target - Q[s][a])
        self.updates += 1
