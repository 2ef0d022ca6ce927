"""What the lesson's card shows of an assignment."""

from qlab.course.assignments import kind_of
from qlab.course.markup import paragraph, paragraphs
from qlab.lab.core import Lab
from qlab.lab.lessons import questions
from qlab.lab.lessons.labels import buttons_of
from qlab.lab.lessons.references import Question
from qlab.lab.lessons.standing import Standing, standings
from qlab.lab.shelf import ANSWER_FOLDER
from qlab.text.numbers import exact
from qlab.wire.card import Button, Homework, LessonView, QuestionTab
from qlab.wire.prose import Node

ASKS_FOR_ID = (
    "Type your student ID, exactly as your course knows it. Your questions depend on it, and it "
    "goes in the file that you hand in."
)
FOR_THE_TEACHER = (
    "Hand out proves your solutions, then makes a file and a link without them. To mark, drop the "
    "hand-ins or their zip on the page. An ID shows the questions as that student has them."
)
HAND_IN = "Hand in saves one file. Upload that file to your course's site."
SET_UP = Button(label="Set this step up again", command="/lesson setup")
OPEN_ANSWER = Button(label="Open my answer", command="/lesson setup")


def fill_in(lab: Lab, card: LessonView) -> None:
    shelf, course = lab.shelf, lab.shelf.course
    if questions.lacks_id(shelf):
        card |= {"paragraphs": [paragraph(ASKS_FOR_ID)], "id": "", "forward": "", "back": False}
        card["count"], card["place"] = "", f"{card['place']} without an ID"
        return
    found = standings(lab)
    tabs = [
        QuestionTab(label=str(label), state=state, words=words, is_open=number == course.step)
        for label, (number, (state, words)) in enumerate(found.items(), 1)
    ]
    last = "Hand out" if shelf.has_teachers_copy_open else "Hand in"
    card["homework"] = homework = Homework(tabs=tabs, last=last, box="", key="", text="", status="")
    card["count"] = f"ID {course.id}" if course.id else "Teacher's copy"
    if question := questions.current(shelf):
        _show_step(lab, question, card)
        if standing := found.get(question.number):
            _show_answer(lab, question, standing, homework)
    else:
        _show_summary(lab, found, card)


def _show_step(lab: Lab, question: Question, card: LessonView) -> None:
    """The text has the question's own numbers, whatever the student has done to the lab."""
    step, facts = question.step, questions.reference_of(lab, question).facts
    card["paragraphs"] = paragraphs(step["text"], facts)
    card["actions"] = buttons_of(step, with_choices=True)
    card["forward"] = "Next"
    if not card["matches"]:
        answers = [b for b in card["actions"] if b["command"].startswith("/answer ")]
        card["actions"] = [*answers, OPEN_ANSWER if "stub" in step else SET_UP]


def _show_answer(lab: Lab, question: Question, standing: Standing, homework: Homework) -> None:
    step, course = question.step, lab.shelf.course
    kind, text = kind_of(step), course.answer(question.number).get("text", "")
    words = "" if standing.state == "blank" else standing.words
    if kind == "puzzle":
        words = questions.puzzle_status(lab, question)
    elif "choices" in step:
        words = f"Your answer: {text}" if text else ""
    elif kind != "code":
        homework["box"] = "essay" if kind == "essay" else "line"
        homework["key"], homework["text"] = ANSWER_FOLDER + course.place, text
    points = "1 point." if step["points"] == 1 else f"{exact(step['points'])} points."
    homework["status"] = " ".join(filter(None, [points, *questions.changes(lab), words]))


def _show_summary(lab: Lab, found: dict[int, Standing], card: LessonView) -> None:
    card["id"], card["forward"] = lab.shelf.course.id, ""
    if lab.shelf.has_teachers_copy_open:
        card["paragraphs"] = [
            paragraph("This is the teacher's copy.", bold=True),
            paragraph(FOR_THE_TEACHER),
        ]
        card["actions"] = [
            Button(label="Hand out", command="/handout"),
            Button(label="Mark", command="/mark"),
        ]
    else:
        items = [Node(kind="item", inside=[standing.words]) for standing in found.values()]
        card["paragraphs"] = [paragraph(HAND_IN), Node(kind="numbers", inside=[*items], value="1")]
        card["actions"] = [Button(label="Hand in", command="/handin")]
