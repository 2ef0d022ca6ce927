"""The marks of a class, as the page shows them."""

from typing import Literal, NotRequired, TypedDict

from qlab.wire.prose import Node

QuestionKind = Literal["answer", "puzzle", "code", "essay"]


class Column(TypedDict):
    kind: QuestionKind
    points: float
    text: str  # the question, as plain text
    paragraphs: list[Node]  # and as the card shows it


class Mark(TypedDict):
    points: float | None  # None until it is marked
    is_changed: bool  # the teacher gave it
    comment: str


class Row(TypedDict):
    key: str  # /grade takes it in place of the ID, which two files may share
    id: str
    file: str
    notes: list[str]  # such as that it is of an older version
    marks: list[Mark]
    total: float


class Unmarked(TypedDict):
    file: str
    reason: str
    key: NotRequired[str]  # of a hand-in that the teacher removed, which /grade can restore


class Group(TypedDict):
    """Students who made the same mistake, or who have the same code."""

    question: int  # from 1
    text: str
    keys: list[str]  # of their rows


class Marks(TypedDict):
    title: str
    columns: list[Column]
    rows: list[Row]
    unmarked: list[Unmarked]
    mistakes: list[Group]  # the commonest first
    identical: list[Group]


class Work(TypedDict):
    """One student's answer to one question. It is large, and does not change with the mark."""

    given: str  # the typed answer, the puzzle's values, the code or the essay
    finding: str
