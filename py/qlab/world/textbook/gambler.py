from qlab import Outcomes, Parameter, World


class Gambler(World):
    """Sutton and Barto, Example 4.3: reach 100 before you lose all your money."""

    heads = Parameter(0.4, 0, 1, "the chance that a bet wins")
    gamma = 1
    cap = 10_000
    states = range(101)
    start = 50

    def actions(self, capital: int) -> range:
        return range(1, min(capital, 100 - capital) + 1)

    def outcomes(self, capital: int, stake: int) -> Outcomes:
        yield self.heads, capital + stake, 1 if capital + stake == 100 else 0
        yield 1 - self.heads, capital - stake, 0
