"""First-visit Monte Carlo (Sutton and Barto, 5.4): wait for the end, then learn the real return."""

from qlab import Agent


class MonteCarlo(Agent):
    alpha = 0.1  # whole returns vary a lot, so this agent starts with smaller steps
    cannot_explore = "it learns from whole episodes, and /explore makes single moves"

    def start_episode(self) -> None:
        self.trail: list[tuple[int, int, float]] = []

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        self.trail.append((s, a, r))
        # If the step cap stops the episode here, Q estimates the rewards that would follow.
        self.rest = 0.0 if done else max(self.Q[s2])

    def end_episode(self) -> None:
        Q, gamma = self.Q, self.gamma
        returns = {}
        G = self.rest
        for s, a, r in reversed(self.trail):
            G = r + gamma * G
            returns[s, a] = G  # going backwards, the first visit is written last
        for (s, a), target in returns.items():
            Q[s][a] += self.step_size(s, a) * (target - Q[s][a])
