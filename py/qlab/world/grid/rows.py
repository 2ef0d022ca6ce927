"""Splits a map's rows into cells and checks them. What could be read in two ways is refused."""

import re

from qlab.text.cells import MAX_SIDE, cell_name, column_name
from qlab.text.errors import LabError, clipped

Table = list[list[str]]  # an empty cell is floor

ALPHABET = {c: c.upper() for c in ".#sgxc"} | {"f": ".", "h": "X"}
CELLS = "A cell is . (floor), # (wall), S (start), G (goal), X (trap) or C (cliff)."
WRITTEN_FLOOR = re.compile("[.fF]")


def from_typing(lines: list[str]) -> Table:
    """Spaces separate the cells. In a map that writes no floor, they can be the floor."""
    lines = [line.replace("…", "...") for line in lines]  # a word processor joins three dots
    filled = [line for line in lines if line.strip()]
    bare = [line.strip() for line in filled]
    table = [row.split() if re.fullmatch(r"\S(\s+\S)*", row) else list(row) for row in bare]
    if WRITTEN_FLOOR.search("".join(bare)) or not any(" " in line for line in lines):
        return table
    is_block = len({(len(line) - len(line.lstrip()), len(line.strip())) for line in filled}) == 1
    if is_block and all(row[0] == row[-1] == "#" for row in bare):
        lines = bare  # spaces outside the walls are not part of the map
    else:
        first, last = lines.index(filled[0]), len(lines) - lines[::-1].index(filled[-1])
        width = len(filled[0])
        lines = [line for n, line in enumerate(lines) if first <= n < last or len(line) == width]
    has_empty_row = any(line.isspace() and len(line) > 1 for line in lines)
    if is_block and not has_empty_row:
        for spacing in (r"\S+", r"\S( \S)+"):
            if all(re.fullmatch(spacing, row) for row in bare):
                return table
    return _with_spaces_as_floor(lines)


def _with_spaces_as_floor(lines: list[str]) -> Table:
    if any(re.search(r"\S \S \S", line) for line in lines) and not any(
        line[1::2].strip() for line in lines
    ):
        raise LabError(
            "The spaces in this map could be floor, or only gaps between the cells. "
            "Write each floor cell as a dot (.)."
        )
    table = [[cell.strip() for cell in line] for line in lines]
    if not any(any(row[:1]) for row in table):
        raise _empty("The first column (A) is empty.")
    return _without_doubtful_end(table)


def from_sheet(table: Table, is_under_text: bool) -> Table:
    """An empty cell is floor, unless the sheet writes all its floor. Then it is a margin."""
    filled = [r for r, row in enumerate(table) if any(row)]
    used = [[c for c, cell in enumerate(table[r]) if cell] for r in filled]
    core = [table[r][used[0][0] : used[0][-1] + 1] for r in filled]
    is_full = all(columns == used[0] for columns in used) and all(map(all, core))
    if is_full and any(WRITTEN_FLOOR.fullmatch(cell) for row in core for cell in row):
        if gaps := sorted({*range(filled[0], filled[-1])} - {*filled}):
            raise _empty(f"Row {gaps[0] - filled[0] + 1} is empty.")
        return core
    if is_under_text and not any(table[0]):
        raise _empty("The row under the text is empty.")
    return _without_doubtful_end(table)


def _without_doubtful_end(table: Table) -> Table:
    """Programs add empty rows and columns at the end. As floor, one could lead around a wall."""
    width = max(map(len, table))
    if not any(table[-1]):
        raise _empty(f"The last row ({len(table)}) is empty.")
    if not any(any(row[width - 1 :]) for row in table) and len(set(map(len, table))) == 1:
        raise _empty(f"The last column ({column_name(width - 1)}) is empty.")
    return table


def _empty(problem: str) -> LabError:
    return LabError(
        f"{problem} It could be floor, or it could be outside the map. To keep it, put a dot (.) "
        "in one of its cells. Otherwise, delete it."
    )


def standard(table: Table, letters: dict[str, str]) -> tuple[str, ...]:
    """The rows in the lab's own letters. `letters` has the map's own, with their definitions."""
    height, width = len(table), max(map(len, table))
    if max(height, width) > MAX_SIDE:
        raise LabError(f"This map is {height}×{width}; the limit is {MAX_SIDE}×{MAX_SIDE}.")
    alphabet = {letter: letter for letter in letters} | ALPHABET | {"": "."}
    lengths = [len(row) for row in table]
    usual = max(lengths, key=lengths.count)
    places: dict[str, list[str]] = {}
    for r, row in enumerate(table):
        for c, cell in enumerate(row):
            place = f"row {r + 1}, column {c + 1} ({cell_name(r * width + c, width)})"
            places.setdefault(cell.lower(), []).append(place)
    _check_finish(places, letters)
    for r, row in enumerate(table):
        for cell in row:
            if cell.lower() not in alphabet:
                place = places[cell.lower()][0]
                raise LabError(f'"{clipped(cell)}" at {place} is not defined. {_advice(cell)}')
        if len(row) != usual:
            raise LabError(
                f"Row {r + 1} has {len(row)} cells, but row {lengths.index(usual) + 1} has "
                f"{usual}. The difference starts at column {min(len(row), usual) + 1}. Make the "
                "rows equally long."
            )
    starts = places.get("s", [])
    if not starts:
        raise LabError("This map has no start. Put an S in any row and column.")
    if len(starts) > 1:
        raise LabError(f"There is a start at {starts[0]} and another at {starts[1]}. Keep one.")
    return tuple("".join(alphabet[cell.lower()] for cell in row) for row in table)


def _check_finish(places: dict[str, list[str]], letters: dict[str, str]) -> None:
    """In a map with no goal, an F that is not its usual floor was probably meant as the finish."""
    has_goal = "g" in places or any("end" in meaning.lower() for meaning in letters.values())
    if "f" in places and not has_goal and (len(places["f"]) == 1 or "." in places):
        raise LabError(
            f"This map has no goal: the F at {places['f'][0]} means floor. "
            "Write G if it is the finish, or a dot (.) if it is floor."
        )


def _advice(cell: str) -> str:
    if cell in "Ww":
        return f"If {cell} is a wall, write # in its place."
    if cell.isspace():
        return (
            "This map uses a character for its floor, so write a dot (.) there or delete the space."
        )
    if len(cell) == 1 and cell.isascii() and cell.isalpha():
        return f'{CELLS} For a reward of your own, add a line such as "{cell.lower()}: end 10".'
    return CELLS
