"""Q-Learning Lab. An agent's file starts with `from qlab import Agent`."""

from qlab.agents.base import ACTIONS, Agent
from qlab.agents.parameter import Parameter

__all__ = ["ACTIONS", "Agent", "Parameter"]
