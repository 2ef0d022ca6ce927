"""Q-Learning Lab. A user's file imports `Agent`, `Predictor`, `Planner` or `World` from here.

Scripts and notebooks also have `qlab.train`, `qlab.solve` and `qlab.compare`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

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
# Each is imported when it is first used, because the page's own Python needs none of them.
_MODULES = {
    "ACTIONS": "agents.base",
    "Agent": "agents.base",
    "Normal": "world.base",
    "Outcomes": "world.base",
    "Parameter": "running.parameter",
    "Planner": "agents.planner",
    "PolicyAgent": "agents.policy_agent",
    "Predictor": "agents.predictor",
    "World": "world.base",
    "compare": "library.functions",
    "solve": "library.functions",
    "train": "library.functions",
}

if TYPE_CHECKING:
    from qlab.agents.base import ACTIONS, Agent
    from qlab.agents.planner import Planner
    from qlab.agents.policy_agent import PolicyAgent
    from qlab.agents.predictor import Predictor
    from qlab.library.functions import compare as compare
    from qlab.library.functions import solve as solve
    from qlab.library.functions import train as train
    from qlab.running.parameter import Parameter
    from qlab.world.base import Normal, Outcomes, World
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'qlab' has no attribute {name!r}")
        return getattr(import_module(f"qlab.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *_MODULES])
