"""Eliminates states with few links. A chain or a tree vanishes in a few dozen rounds."""

from collections.abc import Callable

import numpy as np

from qlab.world.exact.linear import Flags, Floats, Solver, System, scattered, sums


def removable(system: System) -> Flags:
    """States whose elimination adds no entries. No two of them are neighbours."""
    rows, columns = system.rows, system.columns
    outs, ins = (np.bincount(ends, minlength=system.size) for ends in (rows, columns))
    cheap: Flags = ins * outs <= ins + outs
    rivals, rank = cheap[rows] & cheap[columns], scattered(system.size)
    rows, columns = rows[rivals], columns[rivals]
    cheap[np.where(rank[rows] < rank[columns], rows, columns)] = False
    return cheap


def without(system: System, gone: Flags) -> tuple[System, Callable[[Solver], Solver]]:
    """The system of the other states, and what makes its solver into one for all the states."""
    rows, columns, weights, exits = system
    size, stays, leaving = system.size, ~gone, system.leaving()
    is_in, is_out = gone[columns], gone[rows]
    source, entered, weight_in = rows[is_in], columns[is_in], weights[is_in]
    left, target = rows[is_out], columns[is_out]
    weight_out = weights[is_out] / leaving[left]

    def passed_back(amounts: Floats) -> Floats:
        return (amounts + sums(source, weight_in * (amounts / leaving)[entered], size))[stays]

    # Each link into a state that goes is joined to each link out of it.
    counts = np.bincount(left, minlength=size)[entered]
    first = np.arange(len(counts)).repeat(counts)
    second = (left.searchsorted(entered) + counts - counts.cumsum())[first] + np.arange(len(first))
    kept, number = ~(is_in | is_out), stays.cumsum() - 1
    rest = System(
        number[np.concatenate([rows[kept], source[first]])],
        number[np.concatenate([columns[kept], target[second]])],
        np.concatenate([weights[kept], weight_in[first] * weight_out[second]]),
        passed_back(exits),
    )

    def extended(solve_rest: Solver) -> Solver:
        def solve(rewards: Floats) -> Floats:
            v = rewards / leaving
            v[stays] = solve_rest(passed_back(rewards))
            return v + sums(left, weight_out * v[target], size)

        return solve

    return rest.tidy(), extended
