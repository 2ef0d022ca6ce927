"""Every command, grouped as in /help. Importing this package declares them."""

from qlab.lab.commands import code, compare, course, exact, files, learning, looking, maps, settings

__all__ = ["code", "compare", "course", "exact", "files", "learning", "looking", "maps", "settings"]
