"""Sorts the lines of a map's text into `key: value` lines and rows. Any other line is refused."""

import csv
import re
from collections.abc import Collection
from typing import NamedTuple

from qlab.text.errors import LabError, clipped, suggestion
from qlab.world.grid import rows
from qlab.world.grid.python_list import take_list

DELIMITERS = "\t;,"
INVISIBLE = str.maketrans({"\u00a0": " ", "\u202f": " ", "\ufeff": "", "\u200b": ""})
WRAPPING = re.compile(r"```.*|sep=.")  # put around a map by a chat or by Excel
ASSIGNS = re.compile("[:=]")
GAP = r"(?:[\t,;]+ *| +)"
NO_ROWS = (
    "There are no rows here. A map is rows of the characters S, G, X, #, C and the dot, such as "
    "S..#/...G"
)
SIZE = re.compile(rf"\d\d?(?:(?:{GAP}| ?[x×] ?)\d\d?)?")
# A number that belongs in a setting and not in a title, such as -1, 0.9 or 20%.
SETTING = re.compile(r"(?i)[\s,;:=](?:[-−–+]\.?\d|0?[.,]\d|\d+ ?%)|rewards?\W+\d")


class Line(NamedTuple):
    number: int
    text: str
    cells: list[str]  # one, unless the text comes from a spreadsheet
    words: str  # the text, without what a spreadsheet put around it


class Entry(NamedTuple):
    """A `key: value` line."""

    line: int
    key: str
    value: str


def read_layout(text: str, keys: Collection[str]) -> tuple[tuple[str, ...], list[Entry]]:
    """The rows in their standard letters, and the entries. A first line of words is a title."""
    listed, text = take_list("\n".join(text.translate(INVISIBLE).splitlines()))
    lines, delimiter = _lines(text)
    filled = [line for line in lines if line.words]
    entries = {line.number: entry for line in filled if (entry := _entry(line, keys))}
    letters = {e.key: e.value for e in entries.values() if re.fullmatch("[a-z]", e.key)}
    others = [line for line in filled if line.number not in entries]
    if not others:
        raise LabError(NO_ROWS)
    width = len(listed[0] if listed else others[-1].words)
    prose = [line for line in others if _is_prose(line, letters, width)]

    first = filled[0]
    is_heading = first in prose or _is_heading(entries.get(first.number), entries.values(), keys)
    if is_heading and not _has_setting(first):
        title = first.words.lstrip("# ").rstrip(DELIMITERS)
        entries[first.number] = Entry(first.number, "title", title)
        others = [line for line in others if line != first]
    if not others:
        raise LabError(NO_ROWS)
    _refuse_strays(others, [line for line in others if line.words != "["] if listed else prose)

    # The rows, with the empty lines among them and next to them.
    top = max((n for n in entries if n < others[0].number), default=0)
    bottom = min((n for n in entries if n > others[-1].number), default=lines[-1].number + 1)
    block = [line for line in lines if top < line.number < bottom and line.number not in entries]
    if delimiter and not listed:
        sheet = [line.cells for line in block if line.text.strip(" ")]
        table = rows.from_sheet(sheet, is_under_text=top > 0)
    else:
        table = rows.from_typing(listed or [_unquoted(line.text) for line in block])
    kept = [entry for _, entry in sorted(entries.items()) if not entry.key.startswith("#")]
    return rows.standard(table, letters), kept


def _refuse_strays(others: list[Line], strays: list[Line]) -> None:
    if others[1:] and SIZE.fullmatch(others[0].words) and not SIZE.fullmatch(others[1].words):
        raise LabError(
            f'Line {others[0].number}: "{others[0].words}" looks like the size of the map. '
            "Delete this line: the lab counts the rows and columns."
        )
    if line := next((line for line in strays if line.number >= others[0].number), None):
        raise LabError(
            f'Line {line.number}: "{clipped(line.words)}" is not a row or a setting. Write a '
            'setting as "step: -1" and a title as "title: My map", or delete the line.'
        )


def _lines(text: str) -> tuple[list[Line], str]:
    """The lines, and the character between their cells if they come from a spreadsheet."""
    lines = text.split("\n")
    filled = [line for line in lines if line.strip()]
    if len(filled) == 1 and "/" in text:  # one line: S..#/...G/slip: 2/3
        lines = [part.strip(" ") for part in re.split(r"(?<!\d)/|/(?!\d)", filled[0])]
    kept = {n: line for n, line in enumerate(lines, 1) if not WRAPPING.fullmatch(line.strip(" "))}
    delimiter = _delimiter([line for line in kept.values() if not ASSIGNS.search(line)])
    found = [Line(n, t, _cells(t, delimiter), _words(t, delimiter)) for n, t in kept.items()]
    return found, delimiter


def _delimiter(lines: list[str]) -> str:
    """The character between a spreadsheet's cells, if it splits a line into single letters."""
    for delimiter in DELIMITERS:
        for cells in (_cells(line, delimiter) for line in lines):
            is_letters = max(map(len, cells), default=0) == 1 and not "".join(cells).isdigit()
            if (is_letters and len(cells) > 1) or ("S" in cells and len(cells) > 2):
                return delimiter
    return ""


def _cells(line: str, delimiter: str) -> list[str]:
    if not delimiter:
        return [_unquoted(line).strip()]
    [row] = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
    return [cell.strip() for cell in row]


def _unquoted(line: str) -> str:
    """A row can stand in quotes, or in one cell of a spreadsheet."""
    line = line.strip(DELIMITERS)
    match = re.fullmatch(r"""\s*(["'])(.*)\1[\s,;]*""", line)
    return match[2] if match else line


def _words(line: str, delimiter: str) -> str:
    """A line's text, without the quotes and empty cells that a spreadsheet put around it."""
    if not delimiter and line.startswith("title:"):
        return line.strip()  # a title may end with any character
    cells = [cell for cell in _cells(line, delimiter) if cell]
    if delimiter == "," and '"' not in line and cells and re.search(r"[:=] *\S", cells[0]):
        return line.strip(", ")  # the commas after the key belong to its value
    return " ".join(cells)


def _entry(line: Line, keys: Collection[str]) -> Entry | None:
    """The colon can be left out before a number, in a change, and after a key in its own cell."""
    key = "|".join(keys)
    if not re.match(rf'(?i)[\t,;"]*(?:{key})"?[\t,;]', line.text):
        key = rf"(?:{key})(?={GAP}[-−–—+]?\.?\d)"
    match = re.fullmatch(r"(.*?)[:=](.*)", line.words) or re.fullmatch(
        rf"(?i)({key}|after{GAP}\d+(?:{GAP}(?:episode|step)s?)?){GAP}(.*)", line.words
    )
    return match and Entry(line.number, " ".join(match[1].lower().split()), match[2].strip())


def _is_prose(line: Line, letters: Collection[str], width: int) -> bool:
    """Words, as opposed to a row with a mistake in it."""
    text = line.words.removeprefix("# ")
    unknown = {c for c in text.lower() if c.isalnum() and c not in (*rows.ALPHABET, *letters)}
    if len(unknown) < 2 or not re.search(r"[^\W\d]{2}", text):
        return False
    if any(cell.lower() in rows.ALPHABET for cell in line.cells):
        return False
    if re.search(r"[ ,;\t]", text) or text.istitle() or not text.isascii():
        return " " in text or not re.search(r"\.\.|#|\w\.\w", text)
    return text.isalnum() and len(unknown) > 2 and len(text) != width


def _is_heading(entry: Entry | None, entries: Collection[Entry], keys: Collection[str]) -> bool:
    """`Week 3: mazes` is a title, but `stpe: one` is a mistake, and `# a: b` can be a comment."""
    if not entry or (entry.key.startswith("#") and any(e.key == "title" for e in entries)):
        return False
    is_key = len(entry.key) < 2 or entry.key.startswith("after") or entry.key in keys
    return not is_key and any(map(str.isalpha, entry.value)) and not suggestion(entry.key, keys)


def _has_setting(line: Line) -> bool:
    """As `Step reward -1` has, or a line with a number in a cell of its own."""
    return bool(SETTING.search(line.words) or re.search(r'[\t,;]"?\d[\d.]*[\t,;"]*$', line.text))
