from qlab import Outcomes, World


class Walk19(World):
    """Sutton and Barto, Example 7.1: nineteen states in a row, between −1 and +1."""

    gamma = 1
    cap = 10_000
    start = 10

    def actions(self, state: int) -> list[str]:
        return ["left", "right"] if 0 < state < 20 else []

    def outcomes(self, state: int, way: str) -> Outcomes:
        after = state + (1 if way == "right" else -1)
        yield 1, after, {0: -1, 20: 1}.get(after, 0)
