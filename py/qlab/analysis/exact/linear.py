"""Solves the sparse linear system behind a policy's exact value."""

import numpy as np
from numpy.typing import NDArray

from qlab.wire.pulse import pulse

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]
BLOCK = 50
LONG_STAY = 1000  # steps in one block, above which an ordinary inverse loses too many digits
LEAST_EXIT = 1e-250  # keeps every value within the range of a float


def sums(groups: Indices, values: Floats, count: int) -> Floats:
    return np.bincount(groups, values, count).astype(float, copy=False)


def solve_chain(
    rows: Indices, columns: Indices, weights: Floats, exits: Floats, rewards: Floats
) -> Floats:
    """The V with V = rewards + W·V, where W is given by its non-zero entries.

    `exits` is what each row of W lacks to add up to 1. It is given, and never found by subtraction,
    because a policy that waits for several slips in a row has exits far below a rounding error.

    A state leads only to its neighbours, so nearly all blocks of W are empty. Gaussian elimination
    on the others takes a fiftieth of the work of a dense solve on a 50×50 map.
    """
    size = min(BLOCK, len(rewards))
    count = -(-len(rewards) // size)
    matrix: list[dict[int, Floats]] = [{i: np.zeros((size, size))} for i in range(count)]
    keys = rows // size * count + columns // size
    for key in set(keys.tolist()):
        inside = keys == key
        block = matrix[key // count].setdefault(key % count, np.zeros((size, size)))
        np.add.at(block, (rows[inside] % size, columns[inside] % size), weights[inside])
    v, leaving = np.zeros(count * size), np.ones(count * size)
    v[: len(rewards)], leaving[: len(rewards)] = rewards, np.maximum(exits, LEAST_EXIT)
    parts, leaves = v.reshape(count, size), leaving.reshape(count, size)

    # From the last block to the first, since a cliff leads from anywhere to the first state.
    for k in reversed(range(count)):
        pulse()
        own = matrix[k].pop(k)
        visits = _visits(own, leaves[k] + sum(block.sum(axis=1) for block in matrix[k].values()))
        matrix[k] = {j: visits @ block for j, block in matrix[k].items()}
        parts[k], leaves[k] = visits @ parts[k], visits @ leaves[k]
        for i in range(k):
            if (factor := matrix[i].pop(k, None)) is not None:
                parts[i] += factor @ parts[k]
                leaves[i] += factor @ leaves[k]
                for j, block in matrix[k].items():
                    matrix[i][j] = matrix[i].get(j, 0.0) + factor @ block
    for k in range(count):
        for j, block in matrix[k].items():
            parts[k] += block @ parts[j]
    return v[: len(rewards)]


def _visits(weights: Floats, exits: Floats) -> Floats:
    """The inverse of I − W: how often each state of a block is visited before the block is left."""
    np.fill_diagonal(weights, 0)
    # The transpose needs no row exchanges, so an entry that should be 0 is exactly 0.
    system = np.diag(exits + weights.sum(axis=1)) - weights.T
    try:
        visits: Floats = np.linalg.inv(system).T.astype(float, copy=False)
    except np.linalg.LinAlgError:
        return _visits_by_adding(weights, exits)
    return visits if abs(visits).max() < LONG_STAY else _visits_by_adding(weights, exits)


def _visits_by_adding(weights: Floats, exits: Floats) -> Floats:
    """Slower, but it never subtracts, so it keeps its digits (Grassmann, Taksar and Heyman)."""
    size = len(exits)
    table = np.hstack([weights, exits[:, None], np.eye(size)])
    for k in range(size):
        table[k, k] = 0
        table[k] /= table[k, : size + 1].sum()
        into = table[:, k : k + 1].copy()
        table[:, k] = 0
        table += into * table[k]
    return table[:, size + 1 :]
