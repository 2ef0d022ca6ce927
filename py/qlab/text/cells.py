"""The names of cells. A1 is top left, as in a spreadsheet."""

import re

from qlab.text.errors import LabError, clipped

MAX_SIDE = 50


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
