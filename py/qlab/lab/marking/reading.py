"""Reads one student's file as a hand-in for an assignment, or says why it is not one."""

import json
from contextlib import suppress
from typing import NamedTuple

from qlab.course import handins
from qlab.course.assignments import is_assignment, is_same_assignment
from qlab.course.handins import Given, HandIn
from qlab.course.lessons import Lesson, read_lesson
from qlab.lab.decoding import text_of
from qlab.lab.homework.work import handin_of
from qlab.lab.marking.names import ending_of, is_receipt
from qlab.lab.saving import saved
from qlab.running.user_file import MAX_SOURCE
from qlab.text.errors import LabError, clipped
from qlab.wire.results import is_too_deep

MAX_HANDIN = 5_000_000  # bytes


class Read(NamedTuple):
    handin: HandIn
    is_saved_lab: bool


def read_file(name: str, data: bytes, lesson: Lesson) -> Read:
    """What it holds decides, whatever its name is."""
    if not data.strip():
        raise LabError("The file is empty.")
    if len(data) > MAX_HANDIN:
        raise LabError(f"It is too large for a hand-in: the limit is {MAX_HANDIN // 10**6} MB.")
    try:
        text = text_of("", data)
    except LabError:
        raise LabError(_not_a_hand_in(name)) from None
    if is_too_deep(text):
        raise LabError(_not_a_hand_in(name))
    if handins.is_handin(text):
        return Read(_checked(handins.read(text), lesson), False)
    if json.dumps(saved.FORMAT) in text[:200]:
        return Read(_checked(_in_saved_lab(text, lesson), lesson), True)
    if _is_assignment(text):
        raise LabError("It is the assignment itself, with no ID or answers. /handin writes those.")
    raise LabError(_not_a_hand_in(name))


def _checked(handin: HandIn, lesson: Lesson) -> HandIn:
    if not is_same_assignment(handin.lesson, lesson):
        title = clipped(handin.lesson["title"], 80)
        raise LabError(f'It is for another assignment, "{title}". Its ID is {handin.id}.')
    if any(_size(given) > MAX_SOURCE for given in handin.answers.values()):
        raise LabError(f"An answer has more than {MAX_SOURCE:,} characters. Its ID is {handin.id}.")
    return handin


def _size(given: Given) -> int:
    return len(given.get("text", "")) + sum(map(len, given.get("values", {})))


def _in_saved_lab(text: str, lesson: Lesson) -> HandIn:
    shelf = saved.read(text).shelf
    names = [n for n in shelf.names("lesson") if is_same_assignment(shelf.lesson(n), lesson)]
    found = [handin for name in names if (handin := handin_of(shelf, name)).id]
    if not found:
        raise LabError("It is a saved lab with no work on this assignment.")
    fullest = max(found, key=lambda handin: sum(map(bool, handin.answers.values())))
    return handins.read(handins.write(fullest).decode())


def _is_assignment(text: str) -> bool:
    with suppress(LabError):
        return is_assignment(read_lesson(text))
    return False


def _not_a_hand_in(name: str) -> str:
    if is_receipt(name):
        return "It is the course site's receipt, and no hand-in came with it."
    if ending_of(name) in ("7z", "rar", "tar", "gz", "tgz"):
        return "It is an archive, but not a zip. Unpack it yourself, and mark what it holds."
    if ending_of(name) in ("", "json", "txt"):
        return "It is not a hand-in, or it is too damaged to read."
    return f"It is a .{clipped(ending_of(name), 12)} file, not a hand-in."
