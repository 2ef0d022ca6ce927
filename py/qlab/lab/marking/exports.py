"""A class's marks as files: a CSV for a gradebook, and results.json for Gradescope."""

import io
import json
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from qlab.lab import files
from qlab.lab.marking.gradebook import Gradebook, gradebook_of
from qlab.lab.marking.grading import NO_HAND_INS, named_in, nobody_in
from qlab.lab.marking.replies import mark_in_words, what_is_left
from qlab.lab.marking.sheets import Cell, Sheet
from qlab.lab.shelf import Shelf, name_from
from qlab.text.errors import LabError
from qlab.text.numbers import exact

RESULTS = "results.json"


class Export(NamedTuple):
    usual: str  # the file's name
    typed: str  # the name that the user chose, if any
    data: bytes
    notes: list[str]


def gradebook_file(shelf: Shelf, typed: str) -> Export:
    book = _with_files(shelf)
    notes = what_is_left(book)
    if _has_open_marks(book):
        notes.append("An answer that is not marked has an empty cell, and adds 0 to the total.")
    return Export(f"{_stem(book)}-marks.csv", typed, files.csv_file(_rows(book)), notes)


def gradescope_file(shelf: Shelf, text: str) -> Export:
    """The text may name a student, and then a file."""
    book, typed = _with_files(shelf), text
    if named := named_in(book, text):
        book, typed = replace(book, sheets=[named[0]], unmarked=[]), named[1]
    ending = typed.strip("\"'").lower().rpartition(".")[2]
    if text and not named and ending not in ("json", "zip"):
        raise nobody_in(book, text)
    notes = what_is_left(book)
    if _has_open_marks(book):
        notes.append("An answer that is not marked has a score of 0, and says so.")
    if len(book.sheets) < 2 and ending != "zip":
        results = _results(book.sheets[0]) if book.sheets else _no_results(book)
        return Export(RESULTS, typed, _json(results), notes)
    if ending == "json":
        raise LabError(
            f"A {RESULTS} is for one student. Write /export gradescope ID FILE for one, or name a "
            ".zip file for the whole class."
        )
    notes.insert(0, f"It has a folder for each student, with their {RESULTS}.")
    return Export(f"{_stem(book)}-gradescope.zip", typed, _zip_of(book), notes)


def _with_files(shelf: Shelf) -> Gradebook:
    if (book := gradebook_of(shelf)).is_empty:
        raise LabError(NO_HAND_INS)
    return book


def _has_open_marks(book: Gradebook) -> bool:
    return any(cell.points is None for sheet in book.sheets for cell in sheet.cells)


def _stem(book: Gradebook) -> str:
    return name_from(book.lesson["title"]) or "assignment"


def _rows(book: Gradebook) -> Iterator[list[str]]:
    labels = [f"Q{number}" for number, _ in enumerate(book.questions, 1)]
    yield ["ID", "source file", *labels, "total", "feedback"]
    for sheet in book.sheets:
        marks = ("" if cell.points is None else exact(cell.points) for cell in sheet.cells)
        feedback = [
            f"Question {number}: {mark_in_words(cell)} {words}".rstrip()
            for number, cell in enumerate(sheet.cells, 1)
            if (words := _feedback(cell)) or cell.points is None
        ]
        yield [
            sheet.id,
            sheet.file,
            *marks,
            exact(sheet.total),
            "\n".join([*sheet.notes, *feedback]),
        ]
    for found in book.unmarked:
        yield ["", found["file"], *("" for _ in labels), "", f"Not marked. {found['reason']}"]


def _feedback(cell: Cell) -> str:
    """The lab's finding is there only if it explains why points are lost."""
    has_failed = cell.result and cell.result["passed"] is False and cell.points != cell.out_of
    return " ".join(filter(None, [cell.finding if has_failed else "", cell.comment]))


def _results(sheet: Sheet) -> dict[str, Any]:
    """A finding can give the right answer, so students see it only when marks are published."""
    tests = [
        {
            "name": f"Question {number}",
            "score": cell.points or 0,
            "max_score": cell.out_of,
            "output": f"Question {number}: {mark_in_words(cell)} {_feedback(cell)}".rstrip(),
            "visibility": "after_published",
        }
        for number, cell in enumerate(sheet.cells, 1)
    ]
    output = "\n".join([f"The ID is {sheet.id}.", *sheet.notes])
    return {"score": sheet.total, "output": output, "output_format": "text", "tests": tests}


def _no_results(book: Gradebook) -> dict[str, Any]:
    """It tells a student at once that what they sent cannot be marked."""
    lines = [f"{found['file']} is not marked. {found['reason']}" for found in book.unmarked]
    return {"score": 0, "output": "\n".join(lines), "output_format": "text", "tests": []}


def _zip_of(book: Gradebook) -> bytes:
    out, names = io.BytesIO(), Counter(name_from(sheet.id) for sheet in book.sheets)
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for sheet in book.sheets:
            name = name_from(sheet.id)
            folder = name if name and names[name] == 1 else f"{name}_{sheet.key}"
            archive.writestr(f"{folder}/{RESULTS}", _json(_results(sheet)))
        if book.unmarked:
            archive.writestr("not-marked.txt", _no_results(book)["output"] + "\n")
    return out.getvalue()


def _json(value: object) -> bytes:
    return f"{json.dumps(value, indent=1)}\n".encode()
