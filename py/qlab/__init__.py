"""Q-Learning Lab. An agent's file starts with `from qlab import Agent`."""

from qlab.agents.base import ACTIONS, Agent, Parameter

__all__ = ["ACTIONS", "Agent", "Parameter"]
