"""Puts drawing off while many commands wait, since the browser is slow to free what it leaves."""

from collections.abc import Callable

from qlab.page import dom
from qlab.page.workers.engine import Engine

FEW = 2  # commands that can wait behind a drag, which must be drawn at once
SECONDS = 0.25


class Postponer:
    def __init__(self, engine: Engine) -> None:
        self._engine, self._timer = engine, dom.Timer(self.catch_up)
        self._due: dict[Callable[[], None], None] = {}

    def do(self, *actions: Callable[[], None]) -> None:
        """However often an action is put off, it then runs once."""
        was_idle = not self._due
        self._due |= dict.fromkeys(actions)
        if self._engine.waiting <= FEW:
            self.catch_up()
        elif was_idle:
            self._timer.set(SECONDS)

    def catch_up(self) -> None:
        due, self._due = self._due, {}
        for action in due:
            action()
