"""Searches among states whose links are given as arrays."""

from collections.abc import Callable, Iterable

import numpy as np

from qlab.world.exact.linear import Flags, Indices, scattered
from qlab.world.policy import END, spread

ENOUGH_LINKS = 100_000  # a sample of this size shows which states are near each other


def neighbours(sources: Indices, targets: Indices, size: int) -> Callable[[int], Iterable[int]]:
    """Gives the targets of the links from a state, or from END."""
    short = sources.astype(np.int16)  # these are sorted by radix, which is far quicker
    ordered = targets[short.argsort(kind="stable")].data
    firsts = [0, *np.bincount(sources - END, minlength=size + 1).cumsum().tolist()]
    return lambda s: ordered[firsts[s - END] : firsts[s - END + 1]]


def steps_to(target: int, sources: Indices, targets: Indices, size: int) -> Indices:
    """The fewest links from each state, and last from END. It is size + 1 where none lead there."""
    found = spread([target], neighbours(targets, sources, size), {}, size + (target == END))
    steps = np.full(size + 1, size + 1)
    steps[[*found]] = [*found.values()]
    return steps


def anchors(sources: Indices, targets: Indices, can_end: Flags) -> list[int]:
    """One state of each loop that has no ending and that no link leaves."""
    into = neighbours(targets, sources, len(can_end))
    ending = spread(np.flatnonzero(can_end).tolist(), into, {}, len(can_end))

    def roots(states: Iterable[int]) -> list[int]:
        """Those that lead neither to an ending nor to one that came earlier in the list."""
        found, seen = [], ending.copy()
        for s in states:
            if s not in seen:
                found.append(s)
                spread([s], into, seen, len(can_end))
        return found

    # After both directions, none of the states that remain leads to another.
    return roots(roots(range(len(can_end)))[::-1])


def loops_of(anchors: list[int], sources: Indices, targets: Indices, size: int) -> Indices:
    """For each state, the anchor of the loop that it is in, or -1."""
    onward, found = neighbours(sources, targets, size), np.full(size, -1)
    for anchor in anchors:
        found[[*spread([anchor], onward, {}, size)]] = anchor
    return found


def neighbours_together(sources: Indices, targets: Indices, size: int) -> Indices:
    """The states by their distance from one edge of the world (Cuthill and McKee)."""
    sample = scattered(len(sources)) * len(sources) < ENOUGH_LINKS
    ends = np.stack([sources[sample], targets[sample]])
    linked = neighbours(ends.ravel(), ends[::-1].ravel(), size)
    # A state such as the start of a cliff is near to all, so a search must not pass through it.
    counts = np.bincount(ends.ravel(), minlength=size)
    hubs = np.flatnonzero(counts > 10 * counts.mean() + 10).tolist()
    trial, found = dict.fromkeys(hubs, 0), dict.fromkeys(hubs, 0)
    for s in range(size):
        if s not in found:
            furthest = next(reversed(spread([s], linked, trial, size)))
            spread([furthest], linked, found, size)
    return np.array([*found])
