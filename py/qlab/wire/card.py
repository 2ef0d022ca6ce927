"""The lesson's card, as the page shows it."""

from typing import Literal, TypedDict

from qlab.wire.prose import Node


class LessonEntry(TypedDict):
    name: str
    title: str
    done: bool


class Button(TypedDict):
    label: str
    command: str


QuestionState = Literal["blank", "given", "right", "wrong"]


class QuestionTab(TypedDict):
    label: str
    state: QuestionState
    words: str  # that state, in a sentence
    is_open: bool


class Homework(TypedDict):
    """What an assignment adds to the card."""

    tabs: list[QuestionTab]
    last: str  # the label of the tab after the questions
    box: Literal["", "line", "essay"]  # to type the answer in
    key: str  # of the box's draft
    text: str  # in the box
    status: str


class LessonView(TypedDict):
    """The lesson's card."""

    name: str  # empty when no lesson is open
    count: str  # as in "2 of 7"
    place: str  # differs whenever the card's buttons do
    matches: bool  # the lab is as the step needs it; if not, the paragraphs say how it differs
    paragraphs: list[Node]
    actions: list[Button]
    asks: bool  # for a typed answer
    moves: bool  # the student plays this step with the arrow keys
    parts: list[str]  # of the page: those that the lesson has brought in so far
    wanted: list[str]  # those that this step speaks of
    pinned: bool  # it stays in view above the editor
    back: bool
    forward: str  # the label of the button that moves on, if there is one
    lessons: list[LessonEntry]
    settings: list[str]  # those that a puzzle lets the student change
    id: str | None  # the student's, if the card has a box for it
    homework: Homework | None
