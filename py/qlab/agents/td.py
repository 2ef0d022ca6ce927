"""n-step TD (Sutton and Barto, 6.1 and 7.1): learn from n rewards, and an estimate of the rest."""

from qlab import Parameter, Predictor


class TD(Predictor):
    alpha = 0.1
    n = Parameter(1, 1, 1000, "the rewards in each target; 1 is TD(0)")

    def start_episode(self) -> None:
        self.trail: list[tuple[int, float]] = []  # the states that wait for their update

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        self.trail.append((s, r))
        self.future = 0.0 if done else self.V[s2]
        while len(self.trail) >= self.n:
            self.update_oldest()

    def end_episode(self) -> None:
        while self.trail:
            self.update_oldest()

    def update_oldest(self) -> None:
        V, gamma, target = self.V, self.gamma, self.future
        for _, r in reversed(self.trail):
            target = r + gamma * target
        s, _ = self.trail.pop(0)
        V[s] += self.step_size(s) * (target - V[s])
