"""Runs the commands of a #run= link on a new lab, whose bench then replaces the user's."""

from qlab.lab.core import Lab
from qlab.lab.grammar import Reply, Slices
from qlab.lab.lessons import card, tutor
from qlab.lab.progress import Course, no_progress
from qlab.lab.saving.command_links import CommandLink, failure
from qlab.text.errors import CodeError, LabError, clipped
from qlab.wire.messages import Progress


def open_demo(lab: Lab, link: CommandLink) -> Slices:
    """The new lab has an empty shelf, so the user's files cannot change the numbers."""
    demo = Lab()
    demo.shelf.course.lesson, demo.for_lesson = "", True
    course = lab.shelf.course
    closed = "" if course == Course() else course.lesson
    course.lesson, course.step = "", 0
    lab.state, lab.playback = demo.state, None  # the page draws it as it trains
    lab.changed()
    reply = yield from _run_all(lab, demo, link.commands)
    lab.playback, lab.last_step = demo.playback, demo.last_step
    has_begun_tour = course.progress.get("tour", no_progress())["reached"] > 0
    if "lesson" in link.parts and not has_begun_tour:
        course.lesson = "tour"
        if tutor.mismatch(lab):
            tutor.accept_changes(lab)
    if closed not in ("", course.lesson):
        title = card.title(lab.shelf, closed)
        reply.text += f"\nThe lesson {title} is closed. /lesson {closed} opens it again."
    return reply


def _run_all(lab: Lab, demo: Lab, commands: list[str]) -> Slices:
    """The reply is the last command's, with the effects of all of them."""
    reply, effects = Reply("The lab is ready. The link has no commands to run.", draws=True), []
    for number, text in enumerate(commands, 1):
        try:
            reply = yield from _run(lab, demo, text)
        except CodeError as error:
            raise error.reworded(failure(number, text, error)) from None
        except LabError as error:
            raise LabError(failure(number, text, error)) from None
        effects += [effect for effect in reply.effects if effect not in effects]
        if lab.stopping:
            reply.text += f'\nThe link was stopped at command {number}, "{clipped(text)}".'
            break
    reply.effects = effects
    return reply


def _run(lab: Lab, demo: Lab, text: str) -> Slices:
    """The host asks the user's lab to stop, so this passes the request on."""
    yield Progress(done=0, text=clipped(text))
    slices = demo.execute(text)
    while True:
        demo.stopping = lab.stopping
        try:
            news = next(slices)
        except StopIteration as end:
            reply: Reply = end.value
            return reply
        yield news
