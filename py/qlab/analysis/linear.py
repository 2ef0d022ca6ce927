"""Solves the sparse linear system behind a policy's exact value."""

import numpy as np
from numpy.typing import NDArray

from qlab.pulse import pulse

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
BLOCK = 50


def solve_chain(rows: Indices, columns: Indices, weights: Floats, rewards: Floats) -> Floats:
    """The V with V = rewards + W·V, where W is given by its non-zero entries.

    A state leads only to its neighbours, so nearly all blocks of W are empty. Gaussian elimination
    on the others takes a fiftieth of the work of a dense solve on a 50×50 map.
    """
    size = min(BLOCK, len(rewards))
    count = -(-len(rewards) // size)
    matrix: list[dict[int, Floats]] = [{i: np.eye(size)} for i in range(count)]
    keys = rows // size * count + columns // size
    for key in set(keys.tolist()):
        inside = keys == key
        block = matrix[key // count].setdefault(key % count, np.zeros((size, size)))
        np.subtract.at(block, (rows[inside] % size, columns[inside] % size), weights[inside])
    v = np.zeros(count * size)
    v[: len(rewards)] = rewards
    parts = v.reshape(count, size)

    # From the last block to the first, since a cliff leads from anywhere to the first state.
    for k in reversed(range(count)):
        pulse()
        inverse = np.linalg.inv(matrix[k].pop(k))
        matrix[k] = {j: inverse @ block for j, block in matrix[k].items()}
        parts[k] = inverse @ parts[k]
        for i in range(k):
            if (factor := matrix[i].pop(k, None)) is not None:
                parts[i] -= factor @ parts[k]
                for j, block in matrix[k].items():
                    matrix[i][j] = matrix[i].get(j, 0.0) - factor @ block
    for k in range(count):
        for j, block in matrix[k].items():
            parts[k] -= block @ parts[j]
    return v[: len(rewards)]
