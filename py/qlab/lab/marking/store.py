"""What the shelf keeps of a class: one small text for each file, mark and correction.

Two tabs' texts are joined key by key, and the later change is kept.
A key is the class, the kind of text, and what the text is about, separated by slashes.
"""

import json
from collections import defaultdict
from functools import lru_cache
from hashlib import sha256
from typing import Any, Literal, TypedDict, TypeVar

from qlab.course.handins import Given
from qlab.course.lessons import Lesson
from qlab.lab.shelf import Shelf
from qlab.text.errors import LabError
from qlab.wire.checking import checked
from qlab.wire.results import is_too_deep

T = TypeVar("T")
Kind = Literal["copy", "file", "unmarked", "results", "grade", "id", "removed"]


class Submission(TypedDict):
    """A hand-in, without its copy of the assignment, which is stored once for the class."""

    id: str
    file: str
    copy: str  # the digest of that copy
    answers: list[Given]
    is_saved_lab: bool


class Rejected(TypedDict):
    """A file that cannot be marked."""

    file: str
    reason: str
    content: str  # the digest of its bytes


class Result(TypedDict):
    """What the lab found of one answer."""

    passed: bool | None  # None if it could not be judged, through no fault of the student's
    mistake: str
    finding: str


class Grade(TypedDict):
    """What the teacher said of one answer."""

    points: float | None  # None leaves the lab's own mark
    out_of: float  # the question's points at that time
    comment: str


class Store:
    """The texts of one assignment's class. Every version of the assignment has the same ones."""

    def __init__(self, shelf: Shelf, lesson: Lesson) -> None:
        self._shelf, self._prefix = shelf, f"{digest(lesson['title'].casefold().split())}/"

    def get(self, kind: Kind, name: str) -> str:
        return self._shelf.marking.get(f"{self._prefix}{kind}/{name}", "")

    def put(self, kind: Kind, name: str, value: object) -> None:
        text = value if isinstance(value, str) else json.dumps(value)
        self._shelf.note_marking(f"{self._prefix}{kind}/{name}", text)

    def drop(self, kind: Kind, name: str) -> None:
        if self.get(kind, name):
            self._shelf.note_marking(f"{self._prefix}{kind}/{name}", None)

    def texts(self) -> defaultdict[str, dict[str, str]]:
        """By kind and name."""
        found: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for key, text in self._shelf.marking.items():
            if key.startswith(self._prefix):
                kind, _, name = key.removeprefix(self._prefix).partition("/")
                found[kind][name] = text
        return found

    def clear(self) -> None:
        for key in [key for key in self._shelf.marking if key.startswith(self._prefix)]:
            self._shelf.note_marking(key, None)


def forget_class(shelf: Shelf, lesson: Lesson) -> int:
    """Deletes the hand-ins and marks of an assignment. Returns how many hand-ins there were."""
    store = Store(shelf, lesson)
    count = len(store.texts()["file"])
    store.clear()
    return count


def digest(value: object) -> str:
    data = value if isinstance(value, bytes) else json.dumps(value, sort_keys=True).encode()
    return sha256(data).hexdigest()[:10]


def parsed(text: str, shape: type[T]) -> T | None:
    """None if the text is missing or damaged. Callers share the value, so they do not change it."""
    value: T | None = _parsed(text, shape)  # type: ignore[arg-type]
    return value


@lru_cache(maxsize=4096)
def _parsed(text: str, shape: Any) -> Any:
    try:
        return None if is_too_deep(text) else checked(json.loads(text), shape, "The marking")
    except (ValueError, LabError):
        return None
