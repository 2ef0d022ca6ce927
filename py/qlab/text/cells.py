"""The names of cells and moves. A1 is top left, as in a spreadsheet."""

import re

from qlab.text.errors import LabError, clipped

# The last four are a king's. Each four go clockwise.
MOVES = ("up", "right", "down", "left", "up-right", "down-right", "down-left", "up-left")
ARROWS = "↑→↓←↗↘↙↖"
COMPASS = ("north", "east", "south", "west", "north-east", "south-east", "south-west", "north-west")
# Rows down, and columns right.
OFFSETS = ((-1, 0), (0, 1), (1, 0), (0, -1), (-1, 1), (1, 1), (1, -1), (-1, -1))
MAX_SIDE = 50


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


def column_name(column: int) -> str:
    first, last = divmod(column, 26)
    return (chr(ord("A") + first - 1) if first else "") + chr(ord("A") + last)


def cell_name(s: int, columns: int) -> str:
    return f"{column_name(s % columns)}{s // columns + 1}"


def cell_state(name: str, rows: int, columns: int) -> int:
    match = re.fullmatch(r"([A-Z]{1,2})([0-9]{1,2})", name.upper())
    names = [column_name(column) for column in range(columns)]
    if not match or match[1] not in names or not 1 <= int(match[2]) <= rows:
        last = cell_name(rows * columns - 1, columns)
        raise LabError(f'There is no cell "{clipped(name)}": this grid runs from A1 to {last}.')
    return (int(match[2]) - 1) * columns + names.index(match[1])
