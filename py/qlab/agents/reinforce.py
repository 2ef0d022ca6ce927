"""REINFORCE (Sutton and Barto, 13.3 and 13.4): make the moves of a good episode more likely."""

from qlab import Parameter, PolicyAgent


class Reinforce(PolicyAgent):
    baseline = Parameter(True, help="compare a return with V(s), not with 0")
    beta = Parameter(0.1, 0, 1, "the step size of V; the policy uses α")
    cannot_move = cannot_explore = "it learns from the moves that its own policy chooses"

    def start_episode(self) -> None:
        self.trail: list[tuple[int, int, float]] = []

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        self.trail.append((s, a, r))
        # If the step cap stops the episode here, V estimates the rewards that would follow.
        self.rest = 0.0 if done else self.V[s2]

    def end_episode(self) -> None:
        H, V, alpha, gamma = self.H, self.V, self.alpha, self.gamma
        G = self.rest
        for t, (s, a, r) in reversed(list(enumerate(self.trail))):
            G = r + gamma * G
            advantage = G - V[s] if self.baseline else G
            V[s] += self.beta * (G - V[s])
            for b, chance in enumerate(self.chances(s)):
                slope = 1 - chance if b == a else -chance  # how ln π(a|s) changes with H[s][b]
                H[s][b] += alpha * gamma**t * advantage * slope
