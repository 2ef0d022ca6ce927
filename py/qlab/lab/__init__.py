"""The lab: its state, its commands, undo and saved files. It knows no browser."""

from qlab.lab import commands
from qlab.lab.core import Host, Lab
from qlab.lab.grammar import Reply

__all__ = ["Host", "Lab", "Reply", "commands"]
