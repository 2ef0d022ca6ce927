"""Sums and maxima over the runs of an array, such as each move's outcomes or each state's moves."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qlab.world.exact.linear import Floats, Indices, sums

NARROW = 8  # runs up to this long are reduced about three times as quickly side by side


def maxima(groups: Indices, count: int) -> Callable[[NDArray[Any]], NDArray[Any]]:
    """Gives the largest value in each group. No group may be empty."""
    firsts, lengths = _runs(groups, count)
    if not _is_narrow(lengths):
        return lambda values: np.maximum.reduceat(values, firsts)
    places = firsts + np.minimum(np.arange(lengths.max())[:, None], lengths - 1)
    return lambda values: values[places].max(axis=0)


def weighted_sums(
    groups: Indices, count: int, weights: Floats, sources: Indices
) -> Callable[[Floats], Floats]:
    """Gives Σ weight·v[source] in each group."""
    firsts, lengths = _runs(groups, count)
    if not _is_narrow(lengths):
        return lambda v: sums(groups, weights * v[sources], count)
    ranks = np.arange(lengths.max())[:, None]
    places = np.minimum(firsts + ranks, len(groups) - 1)
    padded, where = weights[places] * (ranks < lengths), sources[places]
    return lambda v: np.einsum("ij,ij->j", padded, v[where])


def _runs(groups: Indices, count: int) -> tuple[Indices, Indices]:
    lengths = np.bincount(groups, minlength=count)
    return lengths.cumsum() - lengths, lengths


def _is_narrow(lengths: Indices) -> bool:
    """Padding the runs to one length must not take much memory."""
    return bool(1 < lengths.max() <= NARROW and lengths.max() * len(lengths) <= 250_000)
