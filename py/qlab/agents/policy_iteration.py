"""Policy iteration (Sutton and Barto, 4.3): find the policy's value, then improve the policy."""

from math import fsum, isclose

from qlab import Parameter, Planner

THETA = 1e-9  # a pass that changes no value by more than this ends the evaluation


class PolicyIteration(Planner):
    passes = Parameter(100, 1, 500, "the most passes that one evaluation makes")

    def __init__(self) -> None:
        # The actions that the policy picks among. At first that is all of them.
        self.pi = [list(self.actions(s)) for s in range(self.rows * self.columns)]

    def sweep(self) -> None:
        for _ in range(self.passes):
            if self.evaluate() < THETA:
                break
        self.improve()

    def evaluate(self) -> float:
        V, delta = self.V, 0.0
        for s in self.states:
            old, q = V[s], [self.backup(s, a) for a in self.pi[s]]
            V[s] = fsum(q) / len(q)
            delta = max(delta, abs(V[s] - old))
        return delta

    def improve(self) -> None:
        for s in self.states:
            q = [self.backup(s, a) for a in self.actions(s)]
            best = max(q)
            self.pi[s] = [a for a in self.actions(s) if isclose(q[a], best)]

    def backup(self, s: int, a: int) -> float:
        V, gamma, q = self.V, self.gamma, 0.0
        for p, s2, r in self.outcomes(s, a):
            q += p * (r + gamma * V[s2])
        return q
