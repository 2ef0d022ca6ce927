from qlab import Outcomes, Parameter, World


class MyWorld(World):
    """An exam is near: study, rest, or take the exam now ("sit")."""

    # A Parameter appears among the controls, and works with /set and /compare.
    luck = Parameter(0.3, 0, 1, "the chance of passing without study")
    gamma = 0.9
    alpha = 0.05
    start = "fresh"

    def actions(self, state: str) -> list[str]:
        # A state with no actions ends the episode.
        choices = {"fresh": ["study", "sit"], "tired": ["rest", "sit"], "ready": ["sit"]}
        return choices.get(state, [])

    def outcomes(self, state: str, action: str) -> Outcomes:
        # Each outcome is a chance, the next state and a reward. The chances sum to 1.
        if action == "study":
            yield 0.5, "ready", -1
            yield 0.5, "tired", -1
        elif action == "rest":
            yield 1, "ready", 0
        else:
            chance = 0.9 if state == "ready" else self.luck
            yield chance, "passed", 10
            yield 1 - chance, "failed", 0
