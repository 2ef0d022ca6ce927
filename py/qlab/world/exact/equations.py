"""Chooses how to solve a linear system, from its shape."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from qlab.text.errors import LabError
from qlab.world.exact.blocks import BLOCK, blocks_needed, by_blocks
from qlab.world.exact.gmres import by_correction
from qlab.world.exact.graph import neighbours_together
from qlab.world.exact.linear import Floats, Solver, System
from qlab.world.exact.state_elimination import removable, without

LEAST_EXIT = 1e-250  # keeps every value within the range of a float
FEW_BLOCKS, MOST_BLOCKS = 425, 6400  # enough for any 1,000 states, and for any 4,000 (128 MB)
UNLIKELY = 0.05  # as a share of the likeliest link from the same state
TOO_HARD = (
    "The exact values cannot be computed: this world has too many links between its states, and "
    "the values of a policy in it take too many steps to stop changing. Try a smaller γ, or fewer "
    "states."
)


def solver_of(system: System) -> Solver:
    """Most of the work is done once, however many rewards the solver is then given."""
    system = system._replace(exits=np.maximum(system.exits, LEAST_EXIT))
    if system.size <= BLOCK:
        return by_blocks(system)
    return _thinned(system.tidy(), _by_any_method)


def _thinned(system: System, solver_of_rest: Callable[[System], Solver]) -> Solver:
    extensions = []
    while system.size > BLOCK:
        gone = removable(system)
        gone[0] = False  # so that some system is left
        if gone.mean() < 0.1:
            break
        system, extended = without(system, gone)
        extensions.append(extended)
    solve = solver_of_rest(system)
    for extended in reversed(extensions):
        solve = extended(solve)
    return solve


def _by_any_method(system: System) -> Solver:
    room = FEW_BLOCKS + 8 * system.size // BLOCK  # a map of 100×100 takes 5 or 7 in each row
    if blocks_needed(system) <= room:
        return by_blocks(system)
    return _reordered(
        system, lambda near: by_blocks(near) if blocks_needed(near) <= room else _by_trying(near)
    )


def _reordered(system: System, solver_in_order: Callable[[System], Solver]) -> Solver:
    rows, columns, weights, exits = system
    order = neighbours_together(rows, columns, system.size)
    place = order.argsort()
    solve = solver_in_order(System(place[rows], place[columns], weights, exits[order]))
    return lambda rewards: solve(rewards[order])[place]


def _by_trying(system: System) -> Solver:
    """Uses one method until it fails, and then uses the next."""

    def methods() -> Iterator[Callable[[Floats], Floats | None]]:
        leaving = system.leaving()
        yield partial(by_correction, system, lambda rewards: rewards / leaving, 150, 1)
        yield partial(by_correction, system, _rough_solver(system), 400, 3)
        if blocks_needed(system) <= MOST_BLOCKS:
            yield by_blocks(system)
        raise LabError(TOO_HARD)

    untried = methods()
    method = next(untried)

    def solve(rewards: Floats) -> Floats:
        nonlocal method
        while (v := method(rewards)) is None:
            method = next(untried)
        return v

    return solve


def _rough_solver(system: System) -> Solver:
    """It keeps the likely links between neighbours, because long ways are what slows GMRES."""
    largest = np.zeros(system.size)
    np.maximum.at(largest, system.rows, system.weights)
    likely = system.only(system.weights > UNLIKELY * largest[system.rows])

    def by_near_blocks(ordered: System) -> Solver:
        return by_blocks(ordered.only(abs(ordered.rows // BLOCK - ordered.columns // BLOCK) <= 3))

    return _thinned(likely.tidy(), lambda rest: _reordered(rest, by_near_blocks))
