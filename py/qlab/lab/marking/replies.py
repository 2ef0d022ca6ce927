"""A class in words, and as a script's data."""

from collections import Counter
from collections.abc import Iterable
from textwrap import indent
from typing import Any

from qlab.course.markup import as_text
from qlab.lab.core import Lab
from qlab.lab.grammar import Reply
from qlab.lab.lessons.references import text_for_the_class
from qlab.lab.marking.gradebook import SHARED_ID, Gradebook
from qlab.lab.marking.patterns import commonest_mistakes, identical_code
from qlab.lab.marking.sheets import Cell, Sheet
from qlab.text.errors import clipped, listed, some_of
from qlab.text.numbers import counted, exact
from qlab.wire.marks import Group

UNTRUSTED = (
    "The terminal has no sandbox, so it did not run the students' code. Mark it in the page, "
    "which has one, or add --trust-code to run it here with your own rights."
)


def whole_class(lab: Lab, book: Gradebook, news: list[str]) -> Reply:
    """The page has the table in a tab of its own."""
    ids = {sheet.key: sheet.id for sheet in book.sheets}
    mistakes = [_group_data(group, ids) for group in commonest_mistakes(book.sheets)]
    identical = [_group_data(group, ids) for group in identical_code(book.sheets)]
    lines = [*news, f"{book.lesson['title']} has {counted(len(book.sheets), 'hand-in')}."]
    lines += what_is_left(book) or (["Every answer is marked."] if book.sheets else [])
    due = [cell for sheet in book.sheets for cell in sheet.cells if cell.is_due]
    if not lab.host.trusts_code and any(cell.kind == "code" for cell in due):
        lines.append(UNTRUSTED)
    problems = Counter(cell.finding for cell in due if cell.result)
    lines += [problem for problem, _ in problems.most_common(3)]
    sections = {
        "Files that are not marked:": [f"{x['file']}: {x['reason']}" for x in book.unmarked],
        "Notes:": [f"{_label(sheet)}: {note}" for sheet in book.sheets for note in sheet.notes],
        "The commonest mistakes:": [
            f"Question {x['question']}, {counted(len(x['ids']), 'student')}: {x['text']}"
            for x in mistakes
        ],
        "Identical code:": [
            f"Question {x['question']}: {listed(x['ids'], 'and')}" for x in identical
        ],
    }
    details = [_section(title, found) for title, found in sections.items() if found]
    if lab.host.read and book.sheets:
        details.insert(0, _table(book))
    data = {
        "title": book.lesson["title"],
        "points": [step["points"] for step in book.questions],
        "students": [*map(student_data, book.sheets)],
        "unmarked": book.unmarked,
        "mistakes": mistakes,
        "identical": identical,
    }
    return Reply("\n".join(lines), data, "Details", "\n\n".join(details))


def what_is_left(book: Gradebook) -> list[str]:
    cells = [cell for sheet in book.sheets for cell in sheet.cells if cell.points is None]
    due = sum(cell.is_due for cell in cells)
    shared = dict.fromkeys(sheet.id for sheet in book.sheets if SHARED_ID in sheet.notes)
    lines = []
    if due:
        lines.append(f"The lab has {counted(due, 'answer')} left to mark. /mark continues.")
    if len(cells) > due:
        lines.append(f"You have {counted(len(cells) - due, 'answer')} left to mark.")
    if book.unmarked:
        names = some_of([found["file"] for found in book.unmarked])
        lines.append(f"The lab did not mark {counted(len(book.unmarked), 'file')}: {names}.")
    if shared:
        lines.append(f"These IDs have more than one file: {some_of([*shared])}.")
    return lines


def student_data(sheet: Sheet) -> dict[str, Any]:
    return {
        "id": sheet.id,
        "marks": [cell.points for cell in sheet.cells],
        "total": sheet.total,
        "key": sheet.key,
        "file": sheet.file,
        "notes": list(sheet.notes),
        "findings": [cell.finding for cell in sheet.cells],
        "comments": [cell.comment for cell in sheet.cells],
    }


def answers(book: Gradebook, sheet: Sheet, places: Iterable[int]) -> Reply:
    """What a student wrote is set apart, so that it cannot pass for the lab's own words."""
    parts = [
        "\n".join([f"{sheet.id} has a total of {exact(sheet.total)}.", sheet.file, *sheet.notes])
    ]
    for place in places:
        cell = sheet.cells[place]
        lines = [
            f"Question {place + 1}: {mark_in_words(cell)}",
            as_text(text_for_the_class(book.teacher, sheet.cells[place].number)),
        ]
        if not cell.is_blank:
            lines += [f"  | {line}" for line in cell.answer.splitlines()]
        lines += [cell.finding, f"Your comment: {cell.comment}" if cell.comment else ""]
        parts.append("\n".join(filter(None, lines)))
    data = student_data(sheet) | {"answers": [cell.answer for cell in sheet.cells]}
    return Reply("\n\n".join(parts), data)


def mark_in_words(cell: Cell) -> str:
    if cell.points is None:
        return "not marked yet."
    return f"{exact(cell.points)} of {exact(cell.out_of)}."


def _label(sheet: Sheet) -> str:
    return f"{sheet.id} (key {sheet.key})" if SHARED_ID in sheet.notes else sheet.id


def _group_data(group: Group, ids: dict[str, str]) -> dict[str, Any]:
    return {
        "question": group["question"],
        "text": group["text"],
        "ids": [*map(ids.get, group["keys"])],
    }


def _section(title: str, lines: list[str]) -> str:
    return "\n".join([title, *(indent(line, "  ") for line in lines)])


def _table(book: Gradebook) -> str:
    points = [step["points"] for step in book.questions]
    rows = [
        ["ID", *(f"Q{number}" for number, _ in enumerate(points, 1)), "Total", "File"],
        ["(out of)", *map(exact, points), exact(round(sum(points), 6)), ""],
    ]
    for sheet in book.sheets:
        marks = ("?" if cell.points is None else exact(cell.points) for cell in sheet.cells)
        rows.append([clipped(sheet.id, 30), *marks, exact(sheet.total), sheet.file])
    first, *widths, _ = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = [
        "  ".join([id.ljust(first), *map(str.rjust, marks, widths), file]).rstrip()
        for id, *marks, file in rows
    ]
    help = (
        "? is not marked yet. /grade ID shows the answers, and /grade ID QUESTION MARK marks one."
    )
    return "\n".join(["", *lines, help])
