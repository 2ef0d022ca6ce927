"""Intervals and tests for comparing runs that share their seeds."""

import math
from functools import cache

import numpy as np

from qlab.world.exact.linear import Floats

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


def interval(samples: Floats, level: float = LEVEL) -> tuple[Floats, Floats]:
    """The mean over the first axis, and the half-width of its confidence interval."""
    mean, count = samples.mean(axis=0), len(samples)
    if count < 2:
        return mean, np.zeros_like(mean)
    return mean, t_critical(count - 1, level) * samples.std(axis=0, ddof=1) / math.sqrt(count)


def higher_on_average(a: Floats, b: Floats, level: float) -> bool:
    """A paired t-test."""
    mean, half = interval(a - b, level)
    return bool(mean - half > 1e-9 * abs(a).max())


def higher_more_often(a: Floats, b: Floats, level: float) -> bool:
    """An exact sign test, which copes with the −∞ of a policy that loops."""
    differ = ~np.isclose(a, b, rtol=1e-9, atol=0)
    count, wins = int(differ.sum()), int((a > b)[differ].sum())
    tail = sum(math.comb(count, k) for k in range(wins, count + 1))
    return bool(2 * tail / 2**count < level)
