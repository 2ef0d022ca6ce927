"""A student's work, between their shelf and a hand-in."""

from qlab.course.assignments import handout_text, is_teachers_copy, questions_of
from qlab.course.handins import Given, HandIn
from qlab.lab.shelf import Shelf, no_progress


def handin_of(shelf: Shelf, name: str) -> HandIn:
    """Code is handed in as the editor shows it, even if it is not applied."""
    progress, answers = shelf.course.progress.get(name, no_progress()), {}
    for number in questions_of(shelf.lesson(name)):
        answer, given = progress.get("answers", {}).get(str(number), {}), Given()
        if file := shelf.files.get((answer.get("role", "agent"), answer.get("file", ""))):
            given = Given(text=file.shown, role=answer["role"], applied=file.draft is None)
        elif "values" in answer:
            given = Given(values=answer["values"])
        elif "text" in answer:
            given = Given(text=answer["text"])
        answers[number] = given
    return HandIn(progress.get("id", ""), answers, _students_copy(shelf, name))


def _students_copy(shelf: Shelf, name: str) -> str:
    """A teacher who tries their own assignment hands in no answers but those that they gave."""
    if not is_teachers_copy(lesson := shelf.lesson(name)):
        return shelf.lesson_text(name)
    steps = dict(enumerate(lesson["step"]))
    additions = {n: {"asks": "text"} for n, step in steps.items() if "answer" in step}
    additions |= {n: {"cases": ""} for n, step in steps.items() if "stub" in step}
    return handout_text(lesson, additions)
