"""How the page and the terminal both tell a script's commands from other text."""

import re

from qlab.wire.messages import ANY_LINK


def is_comment(line: str) -> bool:
    """A chat's ``` around a script counts too. A link can start with #, and is a command."""
    return line.startswith(("#", "```")) and not ANY_LINK.match(line)


def script_in(text: str) -> list[str]:
    """The commands, if every other line is empty or a comment."""
    lines = [line.strip() for line in re.split(r"[\r\n]", text.removeprefix("\ufeff"))]
    lines = [line for line in lines if line]
    commands = [line for line in lines if not is_comment(line)]
    if len(commands) == 1 and len(lines) > 1 and lines[0].startswith("/map"):
        return []  # the other lines are rows that start with a wall
    return commands if all(re.match(r"/\w", line) for line in commands) else []
