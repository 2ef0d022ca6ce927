"""A setting that an agent or a world declares for itself."""

import sys
from typing import Generic, TypeVar

Number = TypeVar("Number", bool, int, float)


class Parameter(Generic[Number]):
    """A setting that belongs to an agent or a world, for /set, the controls and /compare.

    The default decides the kind: True or False makes a switch, and 5 a whole number.
    A trailing underscore is left out of the name, so `lambda_` is set as `lambda`.
    """

    def __init__(self, default: Number, low: float = 0, high: float = 1, help: str = "") -> None:
        self.default: Number = default
        self.low, self.high, self.help = low, high, help
        self.line = sys._getframe(1).f_lineno
        # An instance gets a copy of the value after its __init__. Until then it reads this one.
        self.value: Number = default
        self.was_read = False

    def __get__(self, instance: object, owner: type) -> Number:
        self.was_read = True
        return self.value
