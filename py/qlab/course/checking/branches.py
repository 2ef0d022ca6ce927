"""Every way in which a reference agent's random choices can go, each with its exact chance."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

T = TypeVar("T")


class Branching:
    """Replaces `self.rng`, in code that uses only `random() < p` and `choice`."""

    def __init__(self) -> None:
        self.taken: list[int] = []
        self.widths: list[int] = []
        self.chance = 1.0

    def random(self) -> "Branching":
        return self

    def __lt__(self, p: float) -> bool:
        return self._branch([1 - p, p]) == 1 if 0 < p < 1 else p >= 1

    def choice(self, options: Sequence[T]) -> T:
        return options[self._branch([1 / len(options)] * len(options))]

    def _branch(self, chances: list[float]) -> int:
        depth = len(self.widths)
        if depth == len(self.taken):
            self.taken.append(0)
        self.widths.append(len(chances))
        self.chance *= chances[self.taken[depth]]
        return self.taken[depth]


def outcomes(action: Callable[[Any], T]) -> Iterator[tuple[float, T]]:
    """Runs the action once for each branch, giving it the generator to use."""
    rng = Branching()
    while True:
        rng.widths, rng.chance = [], 1.0
        result = action(rng)
        yield rng.chance, result
        while rng.taken and rng.taken[-1] + 1 == rng.widths[len(rng.taken) - 1]:
            rng.taken.pop()
        if not rng.taken:
            return
        rng.taken[-1] += 1
