"""A student's work, between their shelf and a hand-in."""

from qlab.course.assignments import handout_text, is_teachers_copy, questions_of
from qlab.course.handins import Given, HandIn
from qlab.course.lessons import free_in
from qlab.lab.core import Lab
from qlab.lab.lessons import stubs
from qlab.lab.progress import Answer, no_progress
from qlab.lab.shelf import File, Shelf, name_from


def handin_of(shelf: Shelf, name: str) -> HandIn:
    """Code is handed in as the editor shows it, even if it is not applied."""
    progress, answers = shelf.course.progress.get(name, no_progress()), {}
    for number in questions_of(shelf.lesson(name)):
        answer, given = progress.get("answers", {}).get(str(number), {}), Given()
        if file := shelf.file_holding(answer):
            given = Given(text=file.shown, role=answer["role"], applied=file.draft is None)
        elif "values" in answer:
            given = Given(values=answer["values"])
        elif "text" in answer:
            given = Given(text=answer["text"])
        answers[number] = given
    return HandIn(progress.get("id", ""), answers, _students_copy(shelf, name))


def take_up(lab: Lab, handin: HandIn) -> None:
    """Opens a hand-in's assignment with its answers. Other work on that assignment is kept."""
    shelf, course, lesson = lab.shelf, lab.shelf.course, handin.lesson
    copies = [f.name for f in shelf if f.kind == "lesson" and f.text == handin.assignment]
    name = next((name for name in copies if handin_of(shelf, name) == handin), "")
    course.lesson, course.step = name, 0
    if name:
        return
    name = next((name for name in copies if "id" not in course.progress.get(name, {})), "")
    course.lesson = name or shelf.unused_name("lesson", name_from(lesson["title"]) or "assignment")
    shelf.put(File("lesson", course.lesson, handin.assignment))
    course.note(id=handin.id)
    for number, given in handin.answers.items():
        step, text = lesson["step"][number], given.get("text", "")
        if "stub" in step and text:
            file = stubs.new_file(shelf, number, given.get("role", "agent"), text)
            if given.get("applied") and lab.host.trusts_code:
                shelf.put(file.with_text(text))
        elif "free" in step:
            values = {n: x for n, x in given.get("values", {}).items() if n in free_in(step)}
            course.note_answer(number, Answer(values=values) if values else {}, when=0)
        elif text:
            course.note_answer(number, Answer(text=text), when=0)


def _students_copy(shelf: Shelf, name: str) -> str:
    """A teacher who tries their own assignment hands in no answers but those that they gave."""
    if not is_teachers_copy(lesson := shelf.lesson(name)):
        return shelf.lesson_text(name)
    steps = dict(enumerate(lesson["step"]))
    additions = {n: {"asks": "text"} for n, step in steps.items() if "answer" in step}
    additions |= {n: {"cases": ""} for n, step in steps.items() if "stub" in step}
    return handout_text(lesson, additions)
