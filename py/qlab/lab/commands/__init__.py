"""Every command. Importing this package declares them, each group in the order of /help."""

from importlib import import_module

for _module in (
    *("learning", "settings", "undo", "looking", "screen", "worlds", "maps", "exact", "policies"),
    *("why", "agents", "editing", "compare", "figure"),
    *("files", "opening", "sharing", "work", "course", "answering", "help", "homework", "marking"),
):
    import_module(f"{__name__}.{_module}")
