"""How far a student is with each question of an assignment. Typed answers are never judged."""

from typing import NamedTuple

from qlab.course.answers import is_number
from qlab.course.assignments import kind_of, questions_of
from qlab.lab.core import Lab
from qlab.lab.lessons import questions, stubs
from qlab.wire.card import QuestionState


class Standing(NamedTuple):
    state: QuestionState
    words: str


BLANK = Standing("blank", "It is blank.")
CHECKED = {
    None: Standing("given", "This version of your code is not checked yet."),
    True: Standing("right", "Your code passes the public cases."),
    False: Standing("wrong", "Your code does not pass the public cases."),
}


def standings(lab: Lab) -> dict[int, Standing]:
    """By step."""
    lesson = lab.shelf.lesson(lab.shelf.course.lesson)
    return {number: standing_of(lab, number) for number in questions_of(lesson)}


def standing_of(lab: Lab, number: int) -> Standing:
    shelf = lab.shelf
    step, answer = shelf.steps[number], shelf.course.answer(number)
    match kind_of(step):
        case "code":
            file = stubs.file_of(shelf, number)
            if not file or file.shown.split() in ([], file.stub.split()):
                return BLANK
            return CHECKED[stubs.result_of(shelf, number)]
        case "puzzle":
            if not answer.get("values"):
                return BLANK
            if questions.is_solved(lab, questions.question_at(shelf, number), answer["values"]):
                return Standing("right", "The goal holds.")
            return Standing("wrong", "The goal does not hold.")
    if not answer.get("text", "").strip():
        return BLANK
    if step.get("asks") == "number" and not is_number(answer["text"]):
        return Standing("wrong", "It needs a number, and your answer is not one.")
    return Standing("given", "Your answer is recorded.")
