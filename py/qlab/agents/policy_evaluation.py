"""Iterative policy evaluation (Sutton and Barto, 4.1): find the value of the /follow policy."""

from qlab import Parameter, Planner


class PolicyEvaluation(Planner):
    follows = True
    in_place = Parameter(False, help="use each new value at once, not from the next sweep")

    def sweep(self) -> None:
        gamma = self.gamma
        V = self.V if self.in_place else self.V.copy()
        for s in self.states:
            v = 0.0
            for a, chance in enumerate(self.chances(s)):
                for p, s2, r in self.outcomes(s, a) if chance else ():
                    v += chance * p * (r + gamma * V[s2])
            self.V[s] = v
