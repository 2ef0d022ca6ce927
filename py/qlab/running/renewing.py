"""Makes an agent's attributes quick to read again.

CPython speeds up a line such as `self.Q` only for an object that `vars` has never seen. The lab
calls `vars` on every agent, to give it its parameters and to save it.
"""

import sys

from qlab.agents.base import Agent
from qlab.running.episode import Run


def renew_agent(run: Run) -> None:
    """Moves the agent's attributes to a new object, unless any code could tell the difference."""
    cls, alone = type(run.agent), [object()]
    if (
        sys.getrefcount(run.agent) > sys.getrefcount(alone[0])
        or getattr(run.agent, "__weakref__", None)
        or cls.__basicsize__ != Agent.__basicsize__  # it holds more than its attributes
        or hasattr(cls, "__del__")
    ):
        return
    held = vars(run.agent)
    shadowed = (vars(owner)[name] for owner in cls.__mro__ for name in vars(owner).keys() & held)
    if not any(hasattr(member, "__set__") for member in shadowed):
        run.agent = object.__new__(cls)
        for name, value in held.items():
            object.__setattr__(run.agent, name, value)
