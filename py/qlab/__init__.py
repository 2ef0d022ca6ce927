"""Q-Learning Lab. A user's file imports `Agent`, `Predictor`, `Planner` or `World` from here.

Scripts and notebooks also have `qlab.train`, `qlab.solve` and `qlab.compare`.
"""

from typing import TYPE_CHECKING

from qlab.agents.base import ACTIONS, Agent
from qlab.agents.planner import Planner
from qlab.agents.policy_agent import PolicyAgent
from qlab.agents.predictor import Predictor
from qlab.running.parameter import Parameter
from qlab.world.base import Normal, Outcomes, World

# The library is left out, so that `from qlab import *` needs no NumPy and works in the page.
__all__ = [
    "ACTIONS",
    "Agent",
    "Normal",
    "Outcomes",
    "Parameter",
    "Planner",
    "PolicyAgent",
    "Predictor",
    "World",
]
_LIBRARY = ("compare", "solve", "train")

if TYPE_CHECKING:
    from qlab.library.functions import compare as compare
    from qlab.library.functions import solve as solve
    from qlab.library.functions import train as train
else:

    def __getattr__(name: str) -> object:
        if name not in _LIBRARY:
            raise AttributeError(f"module 'qlab' has no attribute {name!r}")
        from qlab.library import functions

        return getattr(functions, name)


def __dir__() -> list[str]:
    return sorted([*globals(), *_LIBRARY])
