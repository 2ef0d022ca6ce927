"""DQN (Mnih and others, 2015), in miniature: a network takes the table's place."""

import numpy as np
from numpy.typing import NDArray

from qlab import Agent, Parameter

Array = NDArray[np.float64]
HIDDEN, BATCH, MEMORY, SYNC = 32, 32, 2000, 100


class DQN(Agent):
    replay = Parameter(True, help="learn from a random batch of memories, not just the last move")
    target_network = Parameter(True, help="take targets from a copy that is frozen for 100 steps")
    rate = Parameter(0.003, 0.0001, 0.1, "the network's step size, used in place of α")

    def __init__(self) -> None:
        # A cell's inputs are its row and column, scaled to ±1, and a constant for the bias.
        rows, columns = np.linspace(-1, 1, self.rows), np.linspace(-1, 1, self.columns)
        self.inputs = np.array([(row, column, 1.0) for row in rows for column in columns])
        self.random = np.random.default_rng(int(self.rng.random() * 2**32))
        self.weights = np.zeros(3 * HIDDEN + HIDDEN * 4 + 4)
        W1, W2, _ = layers(self.weights)
        W1[:2] = self.random.normal(0, 0.3, (2, HIDDEN))
        W2[:] = self.random.normal(0, 0.1, (HIDDEN, 4))
        self.frozen = self.weights.copy()
        self.mean, self.square = np.zeros((2, self.weights.size))  # Adam's running averages
        self.memory = np.zeros((MEMORY, 5))
        self.steps = 0

    def values(self, s: int) -> list[float]:
        q: list[float] = forward(self.weights, self.inputs[s])[1].tolist()
        return q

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
        """One step down the slope of the squared temporal-difference error."""
        s, a, _, s2, done = batch.T.astype(int)
        r, each = batch[:, 2], np.arange(len(batch))
        _, q2 = forward(self.frozen if self.target_network else self.weights, self.inputs[s2])
        target = r + self.gamma * (1 - done) * q2.max(axis=1)
        x = self.inputs[s]
        hidden, q = forward(self.weights, x)
        error = np.zeros_like(q)
        error[each, a] = (q[each, a] - target) / len(batch)
        back = error @ layers(self.weights)[1].T * (hidden > 0)
        self.adam(np.concatenate([x.T @ back, hidden.T @ error, error.sum(axis=0)], axis=None))

    def adam(self, slope: Array) -> None:
        """Kingma and Ba's optimiser (2015)."""
        self.mean = 0.9 * self.mean + 0.1 * slope
        self.square = 0.999 * self.square + 0.001 * slope**2
        mean, square = self.mean / (1 - 0.9**self.steps), self.square / (1 - 0.999**self.steps)
        self.weights -= self.rate * mean / (np.sqrt(square) + 1e-8)


def forward(weights: Array, x: Array) -> tuple[Array, Array]:
    """The hidden layer and the four Q values, for one cell's inputs or for a batch."""
    W1, W2, bias = layers(weights)
    hidden = np.maximum(x @ W1, 0)
    return hidden, hidden @ W2 + bias


def layers(weights: Array) -> tuple[Array, Array, Array]:
    """All the weights live in one vector; these are views of its parts."""
    W1, W2, bias = weights[: 3 * HIDDEN], weights[3 * HIDDEN : -4], weights[-4:]
    return W1.reshape(3, HIDDEN), W2.reshape(HIDDEN, 4), bias
