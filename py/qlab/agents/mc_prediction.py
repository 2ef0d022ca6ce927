"""Monte Carlo prediction (Sutton and Barto, 5.1): wait for the end, then learn the real return."""

from qlab import Parameter, Predictor


class MonteCarloPrediction(Predictor):
    alpha = 0.1
    every_visit = Parameter(False, help="learn from every visit to a state, not just the first")

    def start_episode(self) -> None:
        self.trail: list[tuple[int, float]] = []

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        self.trail.append((s, r))
        # If the step cap stops the episode here, V estimates the rewards that would follow.
        self.rest = 0.0 if done else self.V[s2]

    def end_episode(self) -> None:
        V, gamma, G = self.V, self.gamma, self.rest
        returns, seen = [], set()
        for s, r in reversed(self.trail):
            G = r + gamma * G
            returns.append((s, G))
        for s, target in reversed(returns):
            if self.every_visit or s not in seen:
                V[s] += self.step_size(s) * (target - V[s])
            seen.add(s)
