from qlab import Outcomes, World


class Walk(World):
    """Sutton and Barto, Example 6.2: five states in a row, and only the right end pays."""

    gamma = 1
    cap = 1000
    states = ("left end", "A", "B", "C", "D", "E", "right end")
    start = "C"

    def actions(self, state: str) -> list[str]:
        return [] if state in ("left end", "right end") else ["left", "right"]

    def outcomes(self, state: str, way: str) -> Outcomes:
        after = self.states[self.states.index(state) + (1 if way == "right" else -1)]
        yield 1, after, 1 if after == "right end" else 0
