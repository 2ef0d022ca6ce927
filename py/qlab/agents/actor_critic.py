"""One-step actor–critic (Sutton and Barto, 13.5): the error in V is used to update the policy."""

from qlab import Parameter, PolicyAgent


class ActorCritic(PolicyAgent):
    beta = Parameter(0.5, 0, 1, "the step size of the critic, V; the actor uses α")
    cannot_move = cannot_explore = "it learns from the moves that its own policy chooses"

    def start_episode(self) -> None:
        self.discount = 1.0  # γ to the power of the steps so far

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        H, V, alpha, gamma = self.H, self.V, self.alpha, self.gamma
        future = 0.0 if done else V[s2]
        error = r + gamma * future - V[s]
        V[s] += self.beta * error
        for b, chance in enumerate(self.chances(s)):
            slope = 1 - chance if b == a else -chance  # how ln π(a|s) changes with H[s][b]
            H[s][b] += alpha * self.discount * error * slope
        self.discount *= gamma
