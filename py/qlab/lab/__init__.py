"""The lab: its state, its commands, undo and saved files. It knows no browser."""

from qlab.lab import commands
from qlab.lab.core import Host, Lab
from qlab.lab.grammar import Reply
from qlab.lab.requests import perform, tick

__all__ = ["Host", "Lab", "Reply", "commands", "perform", "tick"]
