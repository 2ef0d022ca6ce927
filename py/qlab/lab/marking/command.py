"""/mark, from the files to the reply."""

from qlab.course.lessons import read_lesson
from qlab.lab.core import Lab
from qlab.lab.grammar import Reply, Slices
from qlab.lab.marking import replies
from qlab.lab.marking.gradebook import gradebook_of, store_of, teachers_copy
from qlab.lab.marking.intake import Intake
from qlab.lab.marking.marker import Marker
from qlab.lab.marking.store import forget_class
from qlab.text.errors import LabError, some_of
from qlab.text.numbers import counted
from qlab.wire.messages import Effect

AGAIN, DISMISS, FORGET = "again", "dismiss", "forget"


def mark(lab: Lab, typed: str) -> Slices:
    lesson, news = read_lesson(teachers_copy(lab.shelf)), []
    if typed.lower() == DISMISS:
        return _dismiss(lab)
    if typed.lower() == FORGET:
        count = counted(forget_class(lab.shelf, lesson), "hand-in")
        return Reply(f"Deleted {count} and all their marks from this lab.")
    path = "" if typed.lower() == AGAIN else typed.strip("\"'")
    if lab.file or lab.files or (path and lab.host.read):
        intake = Intake(lab, lesson)
        yield from intake.add(path)
        lab.commit()
        news = _of_intake(intake)
    elif path:
        raise LabError("The page cannot open a file by its name. Drop the hand-ins on the page.")
    yield from Marker(lab, again=typed.lower() == AGAIN).run()
    book = gradebook_of(lab.shelf)
    if book.is_empty and lab.host.read:
        news.append("/mark PATH takes a zip, a folder or one hand-in.")
    reply = replies.whole_class(lab, book, news)
    reply.effects.append(Effect(kind="tab", name="marks", data=""))
    if book.is_empty and not lab.host.read:
        reply.text += "\nChoose the hand-ins or their zip, or drop them on the page."
        reply.effects.append(Effect(kind="pick", name="", data=""))
    return reply


def _dismiss(lab: Lab) -> Reply:
    """As after the wrong zip. A hand-in that the teacher removed stays, with their marks."""
    store = store_of(lab.shelf)
    keys = store.texts()["unmarked"]
    for key in keys:
        store.drop("unmarked", key)
    return Reply(f"Dismissed {counted(len(keys), 'file')} that the lab could not mark.")


def _of_intake(intake: Intake) -> list[str]:
    lines = [f"Added {counted(intake.new, 'hand-in')}."]
    if intake.known:
        lines.append(f"The class already had {counted(intake.known, 'hand-in')} of these.")
    if intake.replaced:
        lines.append(f"New files replace these, which were not marked: {some_of(intake.replaced)}.")
    if intake.is_cut_short:
        lines.append("Stopped before all the files were read. Give them to /mark again.")
    return lines
