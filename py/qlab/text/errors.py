"""Errors whose text is written for the user."""

import traceback
from collections.abc import Iterable


class LabError(Exception):
    """Says what was wrong and what would work."""


class CodeError(LabError):
    """A mistake in a user's file, with the line to mark if there is one."""

    def __init__(self, message: str, line: int | None = None, *, fatal: bool = False) -> None:
        super().__init__(message)
        self.line = line
        self.fatal = fatal  # the interpreter should be replaced

    def reworded(self, message: str) -> "CodeError":
        self.args = (message,)
        return self


class WorldError(CodeError):
    """A mistake in a world's file. Any other CodeError is in the agent's."""

    @classmethod
    def at(cls, method: object, message: str) -> "WorldError":
        """On the line that defines a method."""
        code = getattr(method, "__code__", None)
        line = code and code.co_firstlineno
        return cls(f"{message}\n  line {line}, in {code.co_name}" if code else message, line)


class LabFaultError(CodeError):
    """A fault in the lab's own code. It stops a command as a fault in an agent's does."""

    def __init__(self, cause: BaseException) -> None:
        lines = [
            "The lab's own code has failed. This is not your mistake. Please report it with these "
            "lines:"
        ]
        for frame in traceback.extract_tb(cause.__traceback__)[-12:]:
            path = "/".join(frame.filename.replace("\\", "/").split("/")[-2:])
            lines.append(f"  {path}, line {frame.lineno}, in {frame.name}")
        super().__init__("\n".join([*lines, f"{type(cause).__name__}: {clipped(str(cause), 300)}"]))


class LibrariesNeeded(BaseException):
    """A module that start-up does not need was imported before it reached the worker.

    Not an Exception, so that it passes through handlers on its way to the worker,
    which waits for the download and runs the command again.
    """


def clipped(text: str, length: int = 40) -> str:
    """The user's text on one line, short enough to repeat in a message."""
    line = "".join(c if c.isprintable() else " " for c in text[: length + 1])
    return line if len(line) <= length else line[: length - 1] + "…"


def listed(words: Iterable[str], last: str = "or") -> str:
    """`a, b or c`."""
    *most, final = words
    return f"{', '.join(most)} {last} {final}" if most else final


def some_of(names: list[str]) -> str:
    """`A1, B1, C1, D1, E1 and 7 more`."""
    return listed([*names[:5], f"{len(names) - 5:,} more"] if names[5:] else names, "and")


def suggestion(word: str, options: Iterable[str], prefix: str = "") -> str:
    """A sentence that offers the nearest option, or nothing if none is near."""
    from difflib import get_close_matches

    options = list(options)
    near = [o for o in options if word and o.startswith(word)]
    near = near or get_close_matches(word[:40], options, n=1)
    return f" Did you mean {prefix}{near[0]}?" if near else ""
