"""Finds a map's rows in text as people have it: typed, from Python, or from a spreadsheet."""

import ast
import csv
import re
from collections.abc import Collection
from typing import NamedTuple

from qlab.cells import MAX_SIDE, cell_name
from qlab.errors import LabError, clipped

ALPHABET = {c: c.upper() for c in ".#sgxc"} | {"f": ".", "h": "X"}
DELIMITERS = "\t;,"
ASSIGNS = re.compile("[:=]")
# A number after a key, with the colon forgotten or the two in neighbouring cells.
NO_COLON = re.compile(r"^[\t,;]*(\w+)[ \t,;]+(?=\"?[-−+.]?\d)")
PYTHON_LIST = re.compile(
    r"""^(?!title:)[ \t]*(?:[\w"']+[ ]*[=:][ ]*)?(\[[\s\[]{0,200}b?["'][^:]*\])[ \t,;]*$""",
    re.MULTILINE,
)
# What word processors make of quotes, of three full stops and of spaces.
PLAIN = str.maketrans({"…": "...", "\u00a0": " ", "\ufeff": "", "\u200b": ""})
STRAIGHT_QUOTES = str.maketrans("“”‘’", "\"\"''")


class Entry(NamedTuple):
    """A `key: value` line."""

    line: int
    key: str
    value: str
    text: str
    is_above: bool  # the rows


def split_lines(text: str, keys: Collection[str]) -> tuple[list[Entry], list[str]]:
    """The `key: value` lines, and the other lines that are not blank."""
    text = "\n".join(text.translate(PLAIN).splitlines())
    if match := PYTHON_LIST.search(text.translate(STRAIGHT_QUOTES)):
        text = text[: match.start()] + _rows_of_list(match[1]) + text[match.end() :]
    lines = text.split("\n")
    if len(filled := [line for line in lines if line.strip()]) == 1:
        lines = re.split(r"(?<!\d)/|/(?!\d)", filled[0])  # one line: S..#/...G/slip: 2/3
    entries: list[Entry] = []
    others: list[str] = []
    lines = [line for line in lines if not re.fullmatch(r"sep=.\s*", line)]
    lines = [
        NO_COLON.sub(lambda m: f"{m[1]}: " if m[1].lower() in keys else m[0], line)
        for line in lines
    ]
    delimiter = _delimiter([line for line in lines if not ASSIGNS.search(line)])
    for number, line in enumerate(lines, 1):
        if ASSIGNS.search(line):
            key, value = ASSIGNS.split(whole := _unwrapped(line, delimiter), 1)
            key = " ".join(key.lower().split())
            entries.append(Entry(number, key, value.strip(), whole, is_above=not others))
        elif line.strip(" ") and not line.startswith("```"):
            others.append(line)
    return entries, others


def read_rows(lines: list[str], entries: list[Entry]) -> tuple[tuple[str, ...], str]:
    """The rows in their standard letters, and any title that stood around them."""
    alphabet = {e.key: e.key for e in entries if re.fullmatch("[a-z]", e.key)} | ALPHABET
    delimiter = _delimiter(lines)
    table = [_cells(line, delimiter) for line in lines]
    width = max((len(row) for row in table if _known(row, alphabet)), default=0)
    prose = [_is_prose(_unwrapped(line, delimiter), alphabet, width) for line in lines]
    if delimiter:  # a row with a note in one of its cells is still a row
        prose = [
            p and not any(c.lower() in alphabet for c in row)
            for p, row in zip(prose, table, strict=True)
        ]
    if all(prose):
        prose = [" " in line for line in lines]
    if all(prose):
        raise LabError("There are no rows here. A map is rows of S G X # C and . such as S..#/...G")
    first, last = prose.index(False), len(prose) - prose[::-1].index(False)
    title = [_unwrapped(line, delimiter).lstrip("# ") for line in lines[:first] or lines[last:]]
    table = table[first:last]
    if delimiter:
        above = first > 0 or any(entry.is_above for entry in entries)
        below = last < len(lines) or any(not entry.is_above for entry in entries)
        table = _without_margins(table, above, below)
    elif any("  " in line.strip() for line in lines[first:last]) and not _writes_floor(table):
        table = [list(line.rstrip()) for line in lines[first:last]]  # so that a gap is reported
    return _standard_rows(table, alphabet), "".join(title[:1])


def _rows_of_list(source: str) -> str:
    try:
        return "\n".join(
            row.decode() if isinstance(row, bytes) else "".join(row)
            for row in ast.literal_eval(source)
        )
    except (SyntaxError, ValueError, TypeError, RecursionError):
        raise LabError('That list is not rows of text, such as ["SFF", "FHG"].') from None


def _delimiter(lines: list[str]) -> str:
    """The character between a spreadsheet's cells, judged by the row with the start."""
    for delimiter in DELIMITERS:
        for line in lines:
            cells = _cells(line, delimiter)
            is_row = len(cells) > 2 or (len(cells) == 2 and max(map(len, cells)) < 2)
            if is_row and {"S", "s"} & {*cells}:
                return delimiter
    return ""


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter:
        [row] = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
        return [cell.strip() for cell in row]
    line = line.strip(DELIMITERS + " \"'")
    words = line.split()
    return words if all(len(word) == 1 for word in words) else list(line)


def _unwrapped(line: str, delimiter: str) -> str:
    """A line of text, less the quotes and empty cells that a spreadsheet put around it."""
    if not delimiter:
        return line.strip()
    if line.lstrip(delimiter).startswith('"') or f'{delimiter}"' in line or delimiter != ",":
        return " ".join(filter(None, _cells(line, delimiter)))
    return line.strip(", ").replace(":,", ":", 1)  # other commas here may be decimal


def _known(row: list[str], alphabet: dict[str, str]) -> bool:
    return all(cell.lower() in alphabet for cell in row if cell)


def _is_prose(line: str, alphabet: dict[str, str], width: int) -> bool:
    """Words, as opposed to a row with a mistake in it."""
    unknown = [c for c in line if c.isalnum() and c.lower() not in alphabet]
    has_word = re.search(r"[^\W\d]{2}", line) and not re.search(r"\.\.|\w[.#]\w|[.#]\w+[.#]", line)
    # One word in a single case is more likely a row, unless it is rich in other letters.
    is_word = line.istitle() or (len(set(unknown)) > 2 and len(line) != width)
    return len(unknown) > 1 and bool(has_word) and (" " in line or is_word)


def _writes_floor(table: list[list[str]]) -> bool:
    return any(cell in (".", "f", "F") for row in table for cell in row)


def _without_margins(table: list[list[str]], text_above: bool, text_below: bool) -> list[list[str]]:
    """An empty cell is floor, unless the sheet writes all its floor out: then it is margin."""
    rows = [row for row in table if any(row)]
    left = min(next(i for i, cell in enumerate(row) if cell) for row in rows)
    core = [row[left : max(i for i, cell in enumerate(row) if cell) + 1] for row in rows]
    if all(map(all, core)) and _writes_floor(core) and len(set(map(len, core))) == 1:
        return core
    if (text_above and not any(table[0])) or (text_below and not any(table[-1])):
        raise LabError(
            "The empty row next to the text could be floor. Fill it with . or delete it."
        )
    return table


def _standard_rows(table: list[list[str]], alphabet: dict[str, str]) -> tuple[str, ...]:
    height, width = len(table), max(map(len, table))
    if max(height, width) > MAX_SIDE:
        raise LabError(f"This map is {height}×{width}; the limit is {MAX_SIDE}×{MAX_SIDE}.")
    lengths = [len(row) for row in table]
    usual = max(lengths, key=lengths.count)
    starts = []
    for r, row in enumerate(table):
        for c, cell in enumerate(row):
            place = f"row {r + 1}, column {c + 1} ({cell_name(r * width + c, width)})"
            if cell and cell.lower() not in alphabet:
                raise LabError(f'"{clipped(cell)}" at {place} is not defined. {_advice(cell)}')
            if cell.upper() == "S":
                starts.append(place)
        if len(row) != usual:
            raise LabError(
                f"Row {r + 1} has {len(row)} cells where row {lengths.index(usual) + 1} has "
                f"{usual}: they part at column {min(len(row), usual) + 1}. Make the rows equal."
            )
    if not starts:
        raise LabError("This map has no start. Put an S in any row and column.")
    if len(starts) > 1:
        raise LabError(f"There is a start at {starts[0]} and another at {starts[1]}. Keep one.")
    return tuple("".join(alphabet[cell.lower() or "."] for cell in row) for row in table)


def _advice(cell: str) -> str:
    if len(cell) == 1 and cell.isascii() and cell.isalpha():
        return f'Use S, G, X, #, C or . there, or add a line such as "{cell.lower()}: end 10".'
    return "A cell is one of S, G, X, #, C or . for floor."
