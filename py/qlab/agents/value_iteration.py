"""Value iteration (Sutton and Barto, 4.4): each state takes the value of its best action."""

from qlab import Parameter, Planner


class ValueIteration(Planner):
    in_place = Parameter(False, help="use each new value at once, not from the next sweep")

    def sweep(self) -> None:
        V = self.V if self.in_place else self.V.copy()
        for s in self.states:
            q = [self.backup(s, a, V) for a in self.actions(s)]
            self.V[s] = max(q)

    def backup(self, s: int, a: int, V: list[float]) -> float:
        """What action a is worth in state s, if V is right about what follows."""
        gamma, q = self.gamma, 0.0
        for p, s2, r in self.outcomes(s, a):
            q += p * (r + gamma * V[s2])
        return q
