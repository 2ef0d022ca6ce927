"""Gaussian elimination in blocks, for a system whose states lead only to states near them."""

import numpy as np

from qlab.wire.pulse import pulse
from qlab.world.exact.linear import Flags, Floats, Solver, System, sums

BLOCK = 50
LONG_STAY = 1000  # steps in one block, above which an ordinary inverse loses too many digits


def blocks_needed(system: System) -> int:
    """A 50×50 map needs about 150 of its 2,500."""
    return int(_used(system).sum())


def by_blocks(system: System) -> Solver:
    used, size = _used(system), min(BLOCK, system.size)
    count = len(used)
    (rows, row), (columns, column) = np.divmod(system.rows, size), np.divmod(system.columns, size)
    slots = used.cumsum().reshape(count, count) - 1
    places = (slots[rows, columns] * size + row) * size + column
    blocks = sums(places, system.weights, (slots[-1, -1] + 1) * size**2).reshape(-1, size, size)

    def in_parts(values: Floats, padding: float) -> Floats:
        padded = np.concatenate([values, np.full(count * size - system.size, padding)])
        return padded.reshape(count, size)

    exits, steps = in_parts(system.exits, 1), []
    for k in reversed(range(count)):
        pulse()
        above, left = used[:k, k].nonzero()[0].tolist(), used[k, :k].nonzero()[0].tolist()
        into, onward = [blocks[slots[i, k]] for i in above], [blocks[slots[k, j]] for j in left]
        visits = blocks[slots[k, k]]
        visits[:] = _visits(visits, exits[k] + sum(block.sum(axis=1) for block in onward))
        for block in (*onward, exits[k]):
            block[:] = visits @ block
        for i, factor in zip(above, into, strict=True):
            exits[i] += factor @ exits[k]
            for j, block in zip(left, onward, strict=True):
                blocks[slots[i, j]] += factor @ block
        steps.append(
            (k, visits, [*zip(above, into, strict=True)], [*zip(left, onward, strict=True)])
        )

    def solve(rewards: Floats) -> Floats:
        v = in_parts(rewards, 0)
        for k, visits, into, _ in steps:
            v[k] = visits @ v[k]
            for i, factor in into:
                v[i] += factor @ v[k]
        for k, _, _, onward in reversed(steps):
            for j, block in onward:
                v[k] += block @ v[j]
        return v.ravel()[: system.size]

    return solve


def _used(system: System) -> Flags:
    """Marks the blocks that have entries, and those that elimination will write to."""
    used = np.eye(-(-system.size // BLOCK), dtype=bool)
    used[system.rows // BLOCK, system.columns // BLOCK] = True
    for k in reversed(range(1, len(used))):
        used[:k, :k][used[:k, k]] |= used[k, :k]
    return used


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
