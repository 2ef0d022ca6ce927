"""A class as it stands: a sheet for each hand-in, and the files that are not marked."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache

from qlab.course.assignments import questions_of
from qlab.course.ids import id_key
from qlab.course.lessons import Lesson, Step, read_lesson
from qlab.lab.marking.names import is_receipt, sender_of
from qlab.lab.marking.sheets import Sheet, Stored, sheet_of
from qlab.lab.marking.store import Rejected, Store, Submission, parsed
from qlab.lab.shelf import Shelf
from qlab.text.errors import LabError
from qlab.wire.marks import Unmarked

NO_COPY = (
    "Marking needs your own copy of the assignment, which has the answers. "
    "Open it first, with /open or /lesson."
)
SHARED_ID = "Another file has the same ID. Each is marked, so keep only the one that counts."
LOST = "What the lab kept of this hand-in is damaged. Give the file to /mark again."


@dataclass(frozen=True, eq=False)
class Gradebook:
    teacher: str  # the text of the teacher's copy
    sheets: list[Sheet]  # in the order of their IDs
    removed: list[Sheet]
    unmarked: list[Unmarked]

    @property
    def lesson(self) -> Lesson:
        return read_lesson(self.teacher)

    @property
    def questions(self) -> list[Step]:
        return [self.lesson["step"][number] for number in questions_of(self.lesson)]

    @property
    def is_empty(self) -> bool:
        return not (self.sheets or self.unmarked)


def teachers_copy(shelf: Shelf) -> str:
    if not shelf.has_teachers_copy_open:
        raise LabError(NO_COPY)
    return shelf.lesson_text(shelf.course.lesson)


def store_of(shelf: Shelf) -> Store:
    return Store(shelf, read_lesson(teachers_copy(shelf)))


def gradebook_of(shelf: Shelf) -> Gradebook:
    """The same object is given until the class or the teacher's copy changes."""
    return _gradebook(teachers_copy(shelf), tuple(shelf.marking.items()))


@lru_cache(maxsize=1)
def _gradebook(teacher: str, marking: tuple[tuple[str, str], ...]) -> Gradebook:
    texts = Store(Shelf(marking=dict(marking)), read_lesson(teacher)).texts()
    grades = defaultdict(list)
    for name, text in texts["grade"].items():
        key, _, slot = name.partition("/")
        grades[key].append((slot, text))
    sheets, removed, unmarked = [], [], []
    for key, text in texts["file"].items():
        submission = parsed(text, Submission)
        copy = texts["copy"].get(submission["copy"], "") if submission else ""
        results, id = texts["results"].get(key, ""), texts["id"].get(key, "")
        sheet = sheet_of(teacher, Stored(key, text, copy, results, id, tuple(grades[key])))
        if not sheet:
            unmarked.append(Unmarked(file=submission["file"] if submission else key, reason=LOST))
        elif texts["removed"].get(key) == "yes":
            removed.append(sheet)
            reason = f"You removed it. Its ID is {sheet.id}. /grade {key} restore puts it back."
            unmarked.append(Unmarked(file=sheet.file, reason=reason, key=key))
        else:
            sheets.append(sheet)
    rejected = [found for text in texts["unmarked"].values() if (found := parsed(text, Rejected))]
    sheets, others = _with_notes(sheets, rejected)
    sheets.sort(key=lambda sheet: (_in_order(sheet.id), sheet.file, sheet.key))
    unmarked = sorted([*unmarked, *others], key=lambda found: found["file"])
    return Gradebook(teacher, sheets, removed, unmarked)


def _with_notes(sheets: list[Sheet], files: list[Rejected]) -> tuple[list[Sheet], list[Unmarked]]:
    """A file from a student who also sent a hand-in is a note on that. The others are returned."""
    senders = {sender_of(sheet.file) for sheet in sheets} - {()}
    extras, others = defaultdict(list), []
    for found in files:
        name, sender = found["file"], sender_of(found["file"])
        if sender not in senders:
            others.append(Unmarked(file=name, reason=found["reason"]))
        elif not (is_receipt(name) or name.endswith("/")):
            extras[sender].append(f"The student also sent {name}. {found['reason']}")
    ids = Counter(id_key(sheet.id) for sheet in sheets)
    noted = []
    for sheet in sheets:
        notes = [SHARED_ID] if ids[id_key(sheet.id)] > 1 else []
        notes += extras.get(sender_of(sheet.file), [])
        noted.append(sheet._replace(notes=(*sheet.notes, *notes)) if notes else sheet)
    return noted, others


@lru_cache(maxsize=2048)
def _in_order(id: str) -> str:
    """Puts s9 before s10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), id_key(id))
