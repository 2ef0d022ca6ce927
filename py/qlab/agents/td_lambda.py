"""TD(λ) (Sutton and Barto, 12.2): one error updates all the recently visited states."""

from qlab import Parameter, Predictor

FADED = 1e-4  # a smaller trace is removed, which keeps long episodes quick


class TDLambda(Predictor):
    alpha = 0.1
    lambda_ = Parameter(0.8, 0, 1, "how much an error changes earlier states")

    def __init__(self) -> None:
        self.traces: dict[int, float] = {}

    def start_episode(self) -> None:
        self.traces.clear()

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        V, alpha, gamma, traces = self.V, self.alpha, self.gamma, self.traces
        future = 0.0 if done else V[s2]
        target = r + gamma * future
        error = target - V[s]
        traces[s] = traces.get(s, 0.0) + 1
        for state, trace in traces.items():
            V[state] += alpha * error * trace
        fade = gamma * self.lambda_
        self.traces = {state: e * fade for state, e in traces.items() if e * fade > FADED}
