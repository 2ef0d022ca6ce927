"""Q-Learning Lab. An agent's file starts with `from qlab import Agent`."""

from qlab.agents.base import ACTIONS, Agent
from qlab.running.parameter import Parameter

__all__ = ["ACTIONS", "Agent", "Parameter"]
