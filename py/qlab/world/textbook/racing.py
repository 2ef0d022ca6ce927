from qlab import Outcomes, World


class Racing(World):
    """Berkeley's CS188 racing car: driving fast earns double, but the engine can overheat."""

    gamma = 0.9
    states = ("cool", "warm", "overheated")
    start = "cool"
    picture_agent = "car"

    def actions(self, engine: str) -> list[str]:
        return [] if engine == "overheated" else ["slow", "fast"]

    def outcomes(self, engine: str, speed: str) -> Outcomes:
        reward = 1 if speed == "slow" else 2
        if (engine, speed) == ("cool", "slow"):
            yield 1, "cool", reward
        elif (engine, speed) == ("warm", "fast"):
            yield 1, "overheated", -10
        else:
            yield 0.5, "cool", reward
            yield 0.5, "warm", reward
