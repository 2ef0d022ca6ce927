"""Watkins's Q(λ) (Sutton and Barto, 12.10): one error updates all the recent moves."""

from qlab import Agent, Parameter

FADED = 1e-4  # a smaller trace is removed, which keeps long episodes quick


class QLambda(Agent):
    lambda_ = Parameter(0.8, 0, 1, "how much an error changes earlier moves")

    def __init__(self) -> None:
        self.traces: dict[tuple[int, int], float] = {}

    def start_episode(self) -> None:
        self.traces.clear()

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        Q, alpha, gamma, traces = self.Q, self.alpha, self.gamma, self.traces
        if Q[s][a] < max(Q[s]):
            traces.clear()  # rewards after an exploring move must not change the earlier moves
        future = 0.0 if done else max(Q[s2])
        target = r + gamma * future
        error = target - Q[s][a]
        traces[s, a] = 1.0
        for (cell, move), trace in traces.items():
            Q[cell][move] += alpha * error * trace
        fade = gamma * self.lambda_
        self.traces = {key: e * fade for key, e in traces.items() if e * fade > FADED}
