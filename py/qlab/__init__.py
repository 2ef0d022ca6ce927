"""Q-Learning Lab. A user's file starts with `from qlab import Agent` or `World`."""

from qlab.agents.base import ACTIONS, Agent
from qlab.running.parameter import Parameter
from qlab.world.base import Normal, Outcomes, World

__all__ = ["ACTIONS", "Agent", "Normal", "Outcomes", "Parameter", "World"]
