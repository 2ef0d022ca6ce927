"""A predictor with a policy of its own, for /world blackjack (Sutton and Barto, Example 5.1)."""

from qlab import Parameter, Predictor


class StickOn20(Predictor):
    stick_on = Parameter(20, 12, 21, "the smallest sum on which the player takes no more cards")

    def policy(self, s: int) -> str:
        match self.state(s):
            case total, _dealers_card, _usable_ace:
                return "stick" if total >= self.stick_on else "hit"
        raise ValueError("This policy is for /world blackjack.")

    def start_episode(self) -> None:
        self.visited: list[int] = []

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        """Monte Carlo. Only a game's last move has a reward, and no state comes twice in a game."""
        self.visited.append(s)
        if done:
            V, G = self.V, r
            for state in reversed(self.visited):
                V[state] += self.step_size(state) * (G - V[state])
                G = self.gamma * G
