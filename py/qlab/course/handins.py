"""A hand-in: a student's ID and answers, with the copy of the assignment that they worked on."""

import json
from typing import Any, NamedTuple, TypedDict

from qlab.course.assignments import is_assignment, kind_of, questions_of
from qlab.course.ids import read_id
from qlab.course.lessons import Lesson, Step, read_lesson
from qlab.running.user_file import Role
from qlab.text.errors import LabError
from qlab.wire.checking import checked

FORMAT, VERSION = "q-learning-lab hand-in", 2
DAMAGED = "The hand-in is damaged."


class Given(TypedDict, total=False):
    """What a student gave for one question. It is empty if they gave nothing."""

    text: str  # a typed answer, an essay or code
    values: dict[str, float]  # of a puzzle's free settings
    role: Role  # of the code
    applied: bool  # the code has run, so it can run again when the hand-in is opened


class Document(TypedDict):
    format: str
    version: int
    id: str
    answers: list[Given]
    assignment: str


class HandIn(NamedTuple):
    id: str
    answers: dict[int, Given]  # by step, for every question
    assignment: str  # the text of the student's copy

    @property
    def lesson(self) -> Lesson:
        return read_lesson(self.assignment)


def is_blank(given: Given, step: Step) -> bool:
    if kind_of(step) == "puzzle":
        return not given.get("values")
    return given.get("text", "").split() in ([], step.get("stub", "").split())


def write(handin: HandIn) -> bytes:
    document = Document(
        format=FORMAT,
        version=VERSION,
        id=handin.id,
        answers=list(handin.answers.values()),
        assignment=handin.assignment,
    )
    return f"{json.dumps(document, indent=1)}\n".encode()


def is_handin(text: str) -> bool:
    """It says that it is one, even if it is damaged further on."""
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return f'"{FORMAT}"' in text[:200]
    return isinstance(data, dict) and data.get("format") == FORMAT


def read(text: str) -> HandIn:
    """Keys that a hand-in does not have, such as marks that a student added, are ignored."""
    if not is_handin(text):
        raise LabError("This is not a hand-in. /handin writes one.")
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        raise LabError(f"{DAMAGED} It is cut off, or it is not valid JSON.") from None
    if type(version := data.get("version")) is int and version > VERSION:
        raise LabError("This hand-in is from a newer release. Open it in a newer release.")
    if isinstance(answers := data.get("answers"), list):
        data["answers"] = [_known(given, Given) for given in answers]
    found = checked(_known(data, Document), Document, f"{DAMAGED} Its data")
    try:
        lesson, id = read_lesson(found["assignment"]), read_id(found["id"])
    except LabError as error:
        raise LabError(f"{DAMAGED} {error}") from None
    questions = questions_of(lesson)
    if not is_assignment(lesson) or len(questions) != len(found["answers"]):
        raise LabError(f"{DAMAGED} It does not have one answer for each question.")
    return HandIn(id, dict(zip(questions, found["answers"], strict=True)), found["assignment"])


def _known(data: Any, shape: Any) -> Any:
    if not isinstance(data, dict):
        return data
    return {key: value for key, value in data.items() if key in shape.__annotations__}
