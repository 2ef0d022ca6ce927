"""The sparse linear system behind a policy's exact value."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]
Solver = Callable[[Floats], Floats]  # from the rewards to V


class System(NamedTuple):
    """V = rewards + W·V, where W is given by its entries that are not 0.

    `exits` is what each row of W lacks to add up to 1. It is given, and never found by subtraction,
    because a policy that waits for several slips in a row has exits far below a rounding error.
    An entry on the diagonal may be left out, since the rest of its row says what it is.
    """

    rows: Indices
    columns: Indices
    weights: Floats
    exits: Floats

    @property
    def size(self) -> int:
        return len(self.exits)

    def by_row(self, of_entries: Floats) -> Floats:
        return sums(self.rows, of_entries, self.size)

    def leaving(self) -> Floats:
        """The weight of leaving each state, in a tidy system."""
        return self.exits + self.by_row(self.weights)

    def tidy(self) -> "System":
        """With no diagonal, each entry once, and the rows in order."""
        off = self.rows != self.columns
        keys = self.rows[off].astype(np.int64) * self.size + self.columns[off]
        order = keys.argsort(kind="stable")
        firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        rows, columns = np.divmod(keys[order[firsts]], self.size)
        weights = np.add.reduceat(self.weights[off][order], firsts)
        return System(rows.astype(np.intp), columns.astype(np.intp), weights, self.exits)

    def only(self, kept: Flags) -> "System":
        """The entries that are not kept become exits."""
        exits = self.exits + self.by_row(self.weights * ~kept)
        return System(self.rows[kept], self.columns[kept], self.weights[kept], exits)


def sums(groups: Indices, values: Floats, count: int) -> Floats:
    return np.bincount(groups, values, count).astype(float, copy=False)


def scattered(count: int) -> Floats:
    """Numbers from 0 to 1 that are spread evenly, and are the same in every run."""
    numbers: Floats = np.arange(count, dtype=float) * 0.6180339887498949 % 1.0
    return numbers
