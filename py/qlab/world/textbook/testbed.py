from qlab import Normal, Outcomes, Parameter, World


class Testbed(World):
    """Sutton and Barto, section 2.3: ten arms, with new mean rewards for each seed."""

    arms = Parameter(10, 2, 50, "how many arms there are")
    alpha = 0.1
    start = "ready"

    def __init__(self) -> None:
        self.means = {arm: Normal(0, 1).draw(self.rng) for arm in range(1, self.arms + 1)}

    def actions(self, state: str) -> list[int]:
        return list(self.means) if state == "ready" else []

    def outcomes(self, state: str, arm: int) -> Outcomes:
        yield 1, "paid", Normal(self.means[arm], 1)
