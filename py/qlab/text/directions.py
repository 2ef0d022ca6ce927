"""Short signs for actions: the way that a name points, or its first letters."""

import re
from collections.abc import Sequence

# The last four are the diagonal moves. Each group of four goes clockwise.
MOVES = ("up", "right", "down", "left", "up-right", "down-right", "down-left", "up-left")
ARROWS = "↑→↓←↗↘↙↖"
COMPASS = ("north", "east", "south", "west", "north-east", "south-east", "south-west", "north-west")
# Rows down, and columns right.
OFFSETS = ((-1, 0), (0, 1), (1, 0), (0, -1), (-1, 1), (1, 1), (1, -1), (-1, -1))


def turned(move: int, quarters: int) -> int:
    """Clockwise."""
    return move - move % 4 + (move + quarters) % 4


def move_named(typed: str) -> str:
    """The usual name of a move that was typed as an arrow, a letter or a compass point."""
    word = re.sub(r"[\s_]+", "-", typed.lower())
    for names in (MOVES, [*ARROWS], [*"urdl"], COMPASS):
        if word in names:
            return MOVES[names.index(word)]
    return typed


def direction_of(name: str) -> int | None:
    """The number of a move. One letter is not enough: r may stand for rock."""
    usual = name if len(name) == 1 and name.isalpha() else move_named(name)
    return MOVES.index(usual) if usual in MOVES else None


def initials(names: Sequence[str]) -> list[str]:
    """The fewest letters that keep the names different, or else numbers. Directions need none."""
    others = [name for name in names if direction_of(name) is None]
    if all(len(name) <= 3 and not name.isalpha() for name in others):
        return [*names]
    for length in (1, 2, 3):
        if len({name[:length].capitalize() for name in others}) == len(others):
            return [name[:length].capitalize() for name in names]
    return [f"#{number}" for number in range(1, len(names) + 1)]
