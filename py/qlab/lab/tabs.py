"""Takes another tab's homework into this one, so that no hand-in or gradebook is out of date."""

from dataclasses import replace

from qlab.course.assignments import is_assignment
from qlab.course.ids import id_key
from qlab.lab.progress import Answer, Progress
from qlab.lab.shelf import Shelf


def catch_up(shelf: Shelf, other: Shelf) -> None:
    """Of each answer and each mark, the later one is kept."""
    for key, when in other.marked_at.items():
        if when > shelf.marked_at.get(key, 0):
            shelf.note_marking(key, other.marking.get(key), when)
    for name in {*shelf.names("lesson")} & {*other.names("lesson")} & other.course.progress.keys():
        if shelf.lesson_text(name) == other.lesson_text(name) and is_assignment(shelf.lesson(name)):
            _take_answers(shelf, name, other, other.course.progress[name])


def _take_answers(shelf: Shelf, name: str, other: Shelf, theirs: Progress) -> None:
    course = replace(shelf.course, lesson=name)  # it shares the progress
    if "id" not in theirs or (course.id and id_key(course.id) != id_key(theirs["id"])):
        return
    course.note(id=course.id or theirs["id"])
    for step, answer in theirs.get("answers", {}).items():
        own = course.here.get("answers", {})
        if answer.get("time", 0) > own.get(step, {}).get("time", 0):
            course.note(answers=own | {step: _in_own_file(shelf, own.get(step, {}), other, answer)})


def _in_own_file(shelf: Shelf, own: Answer, other: Shelf, answer: Answer) -> Answer:
    """Their code goes in the editor. This tab's is kept as an earlier version."""
    if not (theirs := other.file_holding(answer)):
        return answer
    if file := shelf.file_holding(own):
        shelf.put(file.with_draft(theirs.shown))
    return answer | {"file": (file or shelf.add(theirs)).name}
