from qlab import Outcomes, World


class River(World):
    """RiverSwim (Strehl and Littman, 2008): a small reward is near, and a large one is far."""

    gamma = 0.95
    start = 1

    def actions(self, place: int) -> list[str]:
        return ["left", "right"]

    def outcomes(self, place: int, way: str) -> Outcomes:
        if way == "left":
            yield 1, max(place - 1, 1), 0.005 if place == 1 else 0
        elif place == 1:
            yield 0.6, 2, 0
            yield 0.4, 1, 0
        elif place == 6:
            yield 0.6, 6, 1
            yield 0.4, 5, 0
        else:
            yield 0.35, place + 1, 0
            yield 0.6, place, 0
            yield 0.05, place - 1, 0
