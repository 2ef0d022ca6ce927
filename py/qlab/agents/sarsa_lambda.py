"""SARSA(λ) (Sutton and Barto, 12.7): SARSA's error updates all the recent moves."""

from qlab import Agent, Parameter

FADED = 1e-4  # a smaller trace is removed, which keeps long episodes quick


class SarsaLambda(Agent):
    lambda_ = Parameter(0.8, 0, 1, "how much an error changes earlier moves")
    accumulate = Parameter(False, help="add 1 to a move's trace, in place of setting it to 1")
    cannot_move = cannot_explore = "it learns from the next move, so it must choose and play it"

    def __init__(self) -> None:
        self.traces: dict[tuple[int, int], float] = {}

    def start_episode(self) -> None:
        self.traces.clear()

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        Q, alpha, gamma, traces = self.Q, self.alpha, self.gamma, self.traces
        if done:
            future = 0.0
        else:
            a2 = self.next_action = self.act(s2)
            future = Q[s2][a2]
        error = r + gamma * future - Q[s][a]
        traces[s, a] = traces.get((s, a), 0.0) + 1 if self.accumulate else 1.0
        for (state, move), trace in traces.items():
            Q[state][move] += alpha * error * trace
        fade = gamma * self.lambda_
        self.traces = {key: e * fade for key, e in traces.items() if e * fade > FADED}
