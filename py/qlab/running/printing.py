"""Where an agent's `print` goes."""

import io
from collections.abc import Callable

MAX_LINES = 40
MAX_LINE = 300


class Printer(io.TextIOBase):
    """Passes on the first lines that a command prints, and counts the rest."""

    def __init__(self, show: Callable[[str], object]) -> None:
        self._show = show
        self._lines = 0
        self._partial = ""

    def write(self, text: str) -> int:
        *lines, rest = text.split("\n", max(0, MAX_LINES - self._lines))
        for line in lines:
            self._show((self._partial + line)[:MAX_LINE])
            self._partial = ""
        self._lines += len(lines) + rest.count("\n")
        if self._lines < MAX_LINES:
            self._partial = (self._partial + rest[:MAX_LINE])[:MAX_LINE]
        return len(text)

    def finish(self) -> None:
        """Ends one command's output, so that the next may print again."""
        if self._partial:
            self._show(self._partial)
        if self._lines > MAX_LINES:
            self._show(f"… and {self._lines - MAX_LINES:,} more printed lines are not shown.")
        self._lines, self._partial = 0, ""
