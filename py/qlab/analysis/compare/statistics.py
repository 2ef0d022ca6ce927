"""Intervals and tests for comparing runs that share their seeds."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from qlab.world.exact.linear import Floats, Indices

LEVEL = 0.05
MIN_RUNS = 5  # with fewer, no winner is called


@cache
def t_critical(freedom: int, level: float = LEVEL) -> float:
    """The two-sided critical value of Student's t, by integrating its density.

    With t = √n·tan θ the density is proportional to cosⁿ⁻¹ θ, on a finite interval.
    """
    angles = np.linspace(0, math.pi / 2, 4001)
    heights = np.cos(angles) ** (freedom - 1)
    area = np.concatenate([[0], np.cumsum(heights[1:] + heights[:-1])])
    return math.sqrt(freedom) * math.tan(np.interp((1 - level) * area[-1], area, angles))


class Tally:
    """The mean of arrays that arrive one at a time, none of which is kept. NaN is left out."""

    def __init__(self) -> None:
        self.count = 0

    def add(self, sample: Floats) -> None:
        if not self.count:
            # Squares are taken about the first sample, so that a large mean costs no digits.
            self._origin = np.nan_to_num(sample)
            self._sum, self._squares, self._missing = np.zeros((3, *sample.shape))
        self.count += 1
        away = sample - self._origin
        if (missing := np.isnan(sample)).any():
            self._missing += missing
            sample, away = np.where(missing, 0, sample), np.where(missing, 0, away)
        self._sum += sample
        self._squares += away * away

    def interval(self) -> tuple[Floats, Floats]:
        """The means and their half-widths, which are NaN where no sample had a number."""
        counts = self.count - self._missing
        critical = np.zeros_like(counts)
        for count in np.unique(counts[counts > 1]) if self._missing.any() else counts.flat[:1]:
            critical[counts == count] = t_critical(max(int(count) - 1, 1))
        with np.errstate(invalid="ignore"):
            mean = self._sum / counts
        spread = np.maximum(self._squares - counts * (mean - self._origin) ** 2, 0)
        return mean, critical * np.sqrt(spread / np.maximum(counts * (counts - 1), 1))


def means(values: Floats, edges: Sequence[int] | Indices) -> Floats:
    """Of each stretch of the last axis, from one edge to the next. NaN is left out."""
    is_known = ~np.isnan(values)
    sums = np.add.reduceat(np.where(is_known, values, 0), edges, axis=-1)
    with np.errstate(invalid="ignore"):
        found: Floats = sums / np.add.reduceat(is_known, edges, axis=-1, dtype=float)
    return found


def overall(values: Floats) -> list[float]:
    """The mean of each row. NaN is left out."""
    found: list[float] = (values.sum(axis=1) / values.shape[1]).tolist()
    return means(values, [0]).ravel().tolist() if math.isnan(sum(found)) else found


def interval(samples: Floats, level: float = LEVEL) -> tuple[float, float]:
    """The mean, and the half-width of its confidence interval. NaN is left out."""
    samples = samples[~np.isnan(samples)]
    if (count := len(samples)) < 2 or samples.min() == samples.max():
        return (float(samples[0]), 0.0) if count else (math.nan, math.nan)
    half = t_critical(count - 1, level) * samples.std(ddof=1) / math.sqrt(count)
    return float(samples.mean()), float(half)


def higher_on_average(a: Floats, b: Floats, level: float) -> bool:
    """A paired t-test."""
    if np.count_nonzero(~np.isnan(a - b)) < MIN_RUNS:
        return False
    mean, half = interval(a - b, level)
    return bool(mean - half > 1e-9 * np.nanmax(abs(a)))


def always_higher(a: Floats, b: Floats, level: float) -> bool:
    """For runs without luck, which need no test."""
    return bool(((a > b) & ~np.isclose(a, b, rtol=1e-9, atol=0)).all())


def higher_more_often(a: Floats, b: Floats, level: float) -> bool:
    """An exact sign test, which copes with the −∞ of a policy that loops."""
    differ = ~np.isclose(a, b, rtol=1e-9, atol=0)
    count, wins = int(differ.sum()), int((a > b)[differ].sum())
    tail, ways = 0, 1
    for losses in range(count - wins + 1):
        tail, ways = tail + ways, ways * (count - losses) // (losses + 1)
    return bool(2 * tail / 2**count < level)
