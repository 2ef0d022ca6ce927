from qlab import Normal, Outcomes, Parameter, World


class Bias(World):
    """Sutton and Barto, Example 6.7: B's actions lose on average, but one can look good by luck."""

    choices = Parameter(10, 1, 50, "how many actions B has")
    gamma = 1
    alpha = 0.1
    start = "A"

    def actions(self, state: str) -> list[str] | range:
        if state == "A":
            return ["left", "right"]
        return range(1, self.choices + 1) if state == "B" else []

    def outcomes(self, state: str, action: str | int) -> Outcomes:
        if state == "B":
            yield 1, "left end", Normal(-0.1, 1)
        else:
            yield 1, "B" if action == "left" else "right end", 0
