"""n-step SARSA (Sutton and Barto, 7.2): learn from n rewards, and from the move played next."""

from qlab import Agent, Parameter


class NStepSarsa(Agent):
    n = Parameter(4, 1, 1000, "the rewards in each target; 1 is SARSA")
    cannot_move = cannot_explore = "it learns from the next moves, so it must choose and play them"

    def start_episode(self) -> None:
        self.trail: list[tuple[int, int, float]] = []  # the moves that wait for their update

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        self.trail.append((s, a, r))
        if done:
            self.future = 0.0
        else:
            a2 = self.next_action = self.act(s2)
            self.future = self.Q[s2][a2]
        while len(self.trail) >= self.n:
            self.update_oldest()

    def end_episode(self) -> None:
        while self.trail:
            self.update_oldest()

    def update_oldest(self) -> None:
        Q, gamma, target = self.Q, self.gamma, self.future
        for _, _, r in reversed(self.trail):
            target = r + gamma * target
        s, a, _ = self.trail.pop(0)
        Q[s][a] += self.step_size(s, a) * (target - Q[s][a])
