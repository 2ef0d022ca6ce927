"""A sign of life from long work, so that a host can tell slow from stuck."""

from collections.abc import Callable
from time import monotonic

PATIENCE = 5.0  # seconds without a pulse before a host stops the code
STUCK = (
    f"The code finished no step for {PATIENCE:g} seconds, so it was stopped. "
    "Is there a loop that never ends?"
)


class Pulse:
    """Called whenever some work has been finished; tells its listener a few times a second."""

    def __init__(self) -> None:
        self.listener: Callable[[], object] = lambda: None
        self._told = 0.0

    def __call__(self) -> None:
        if abs((now := monotonic()) - self._told) > 0.2:  # a copied Python has a new clock
            self._told = now
            self.listener()


pulse = Pulse()
