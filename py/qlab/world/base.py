"""What every world's file starts from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import cos, log, sqrt, tau
from random import Random
from typing import Any


@dataclass(frozen=True)
class Normal:
    """A random reward. Each time, it is a new sample from a normal distribution."""

    mean: float
    sd: float = 1.0

    def draw(self, rng: Random) -> float:
        return self.mean + self.sd * standard_normal(rng)


def standard_normal(rng: Random) -> float:
    """Box and Muller's method: only `random()` gives the same numbers in every Python."""
    return sqrt(-2.0 * log(1.0 - rng.random())) * cos(tau * rng.random())


Outcomes = Iterable[tuple[float, Any, float | Normal]]  # (chance, next state, reward)


class World:
    """Write a subclass with `start`, `actions` and `outcomes`.

    States and actions are any hashable values, such as numbers, text or tuples.
    """

    start: Any  # a state, or a dict of states and their chances
    states: Iterable[Any] = ()  # optional: their order, and any that the start cannot reach
    cap = 100  # the most steps in an episode
    rng: Random  # for a world that is made at random in each run. The lab sets it before __init__.

    # Optional, for the picture. The last two need `place`.
    picture_agent = "ball"  # or "car" or "mouse"
    picture_axes: Mapping[str, Iterable[Any]] = {}  # a title and an order for rows, then columns
    picture_walls: Iterable[Any] = ()  # pairs of neighbours: ((row, column), (row, column))

    # alpha, gamma and epsilon can be set here too. They apply while this world is in use.

    def __init__(self) -> None:
        """Override this to calculate something from `self.rng` or from a Parameter."""

    def actions(self, state: Any) -> Iterable[Any]:
        """What the agent can do. A state with no actions ends the episode."""
        raise NotImplementedError

    def outcomes(self, state: Any, action: Any) -> Outcomes:
        """Yields (chance, next state, reward) for each thing that can happen."""
        raise NotImplementedError

    def place(self, state: Any) -> tuple[Any, ...] | None:
        """Optional, for the picture: (row, column), or (row, column, panel)."""
        return None

    def picture_signs(self, state: Any) -> Iterable[tuple[Any, str]]:
        """Optional: yields ((row, column), text) for each sign in the panel of this state.

        "person" and "flag" are drawn as pictures. A sign whose place is None goes with the agent.
        """
        return ()
