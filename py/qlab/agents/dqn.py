"""A small DQN (Mnih and others, 2015): a neural network replaces the table."""

import numpy as np
from numpy.typing import NDArray

from qlab import Agent, Parameter

Array = NDArray[np.float64]
HIDDEN, BATCH, MEMORY, SYNC = 32, 32, 2000, 100


class DQN(Agent):
    replay = Parameter(True, help="learn from a random batch of past moves, not only the last")
    target_network = Parameter(
        True, help="take targets from a copy that is updated every 100 steps"
    )
    rate = Parameter(0.003, 0.0001, 0.1, "the network's step size, used in place of α")

    def __init__(self) -> None:
        # A state's inputs are the numbers in it, scaled to −1…1, and a constant for the bias.
        states = range(len(self.Q))
        numbers = np.array([self.numbers(s) for s in states])
        self.inputs = np.column_stack([*map(spread, numbers.T), np.ones(len(states))])
        self.widths = np.array([len(self.actions(s)) for s in states])
        self.ins, self.outs = self.inputs.shape[1], int(self.widths.max())
        self.random = np.random.default_rng(int(self.rng.random() * 2**32))
        self.weights = np.zeros((self.ins + self.outs) * HIDDEN + self.outs)
        W1, W2, _ = self.layers(self.weights)
        W1[:-1] = self.random.normal(0, 0.3, (self.ins - 1, HIDDEN))
        W2[:] = self.random.normal(0, 0.1, (HIDDEN, self.outs))
        self.frozen = self.weights.copy()
        self.mean, self.square = np.zeros((2, self.weights.size))  # Adam's running averages
        self.memory = np.zeros((MEMORY, 5))
        self.steps = 0

    def values(self, s: int) -> list[float]:
        q: list[float] = self.forward(self.weights, self.inputs[s])[1].tolist()
        return q[: self.widths[s]]

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        newest = self.steps % MEMORY
        self.memory[newest] = s, a, r, s2, done
        self.steps += 1
        if self.replay:
            picks = self.random.random(BATCH) * min(self.steps, MEMORY)
            self.fit(self.memory[picks.astype(int)])
        else:
            self.fit(self.memory[newest : newest + 1])
        if self.steps % SYNC == 0:
            self.frozen = self.weights.copy()

    def fit(self, batch: Array) -> None:
        """Changes the weights a little, so that the squared temporal-difference error falls."""
        s, a, _, s2, done = batch.T.astype(int)
        r, each = batch[:, 2], np.arange(len(batch))
        _, q2 = self.forward(self.frozen if self.target_network else self.weights, self.inputs[s2])
        q2[np.arange(self.outs) >= self.widths[s2, None]] = -np.inf  # actions that s2 lacks
        target = r + self.gamma * (1 - done) * q2.max(axis=1)
        x = self.inputs[s]
        hidden, q = self.forward(self.weights, x)
        error = np.zeros_like(q)
        error[each, a] = (q[each, a] - target) / len(batch)
        back = error @ self.layers(self.weights)[1].T * (hidden > 0)
        self.adam(np.concatenate([x.T @ back, hidden.T @ error, error.sum(axis=0)], axis=None))

    def adam(self, slope: Array) -> None:
        """Kingma and Ba's optimiser (2015)."""
        self.mean = 0.9 * self.mean + 0.1 * slope
        self.square = 0.999 * self.square + 0.001 * slope**2
        mean, square = self.mean / (1 - 0.9**self.steps), self.square / (1 - 0.999**self.steps)
        self.weights -= self.rate * mean / (np.sqrt(square) + 1e-8)

    def forward(self, weights: Array, x: Array) -> tuple[Array, Array]:
        """The hidden layer and the Q values, for one state's inputs or for a batch."""
        W1, W2, bias = self.layers(weights)
        hidden = np.maximum(x @ W1, 0)
        return hidden, hidden @ W2 + bias

    def layers(self, weights: Array) -> tuple[Array, Array, Array]:
        """All the weights are stored in one vector. This returns its parts, without copying."""
        first, last = self.ins * HIDDEN, -self.outs
        W1, W2, bias = weights[:first], weights[first:last], weights[last:]
        return W1.reshape(-1, HIDDEN), W2.reshape(HIDDEN, -1), bias


def spread(numbers: Array) -> Array:
    """From −1 for the smallest to 1 for the largest, in even steps."""
    different, ranks = np.unique(numbers, return_inverse=True)
    return np.linspace(-1, 1, len(different))[ranks]
