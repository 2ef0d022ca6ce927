"""Tells a count that is wrong from one that is only unlucky."""

import math


def surprise(n: float, right: float, got: float) -> float:
    """Chernoff's bound: the chance of a share this far from the right one is below e^−surprise."""
    pairs = (got, right), (1 - got, 1 - right)
    return n * sum(x * math.log(x / max(p, 1e-12)) for x, p in pairs if x > 0)
