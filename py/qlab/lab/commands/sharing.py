"""/share: a link with the bench, the files that it runs, and the open lesson."""

import re
from collections.abc import Iterator

from qlab.course.lessons import LESSONS
from qlab.lab.commands.agents import with_draft_note
from qlab.lab.commands.files import GROUP, files_line
from qlab.lab.core import Lab
from qlab.lab.grammar import Choice, Reply, command
from qlab.lab.lessons import card, tutor
from qlab.lab.lessons.plans import plan_of
from qlab.lab.saving import snapshot
from qlab.lab.saving.links import left_out_of, make_link
from qlab.lab.saving.saved import LinkNote
from qlab.lab.saving.snapshot import Snapshot
from qlab.lab.shelf import Course, File, Shelf
from qlab.wire.messages import Effect

ONE_FILE = "q-learning-lab.html"
LOOPBACK = r"https?://(localhost|127\.|\[::1\]|0\.0\.0\.0)"


@command(
    "share",
    GROUP,
    Choice(("here",), {"position": "here", "step": "here"}),
    help="Makes a link that shows someone else your experiment, with only the files that it runs. "
    "A lesson opens at its first step, or where they left it; /share here opens it at your step.",
    aliases=("link",),
)
def share(lab: Lab, here: str = "") -> Reply:
    address, course, matches = lab.host.address, lab.shelf.course, not tutor.mismatch(lab)
    # The tour is open in every new lab, and a lesson that the lab has left is not what is on show.
    is_on_show = course.lesson not in LESSONS or (matches and course.lesson != "tour")
    lesson = course.lesson if here or is_on_show else ""
    note = LinkNote(left_out=[], here=bool(here), at_start=bool(lesson) and _is_at_start(lab))
    # Where the receiver's set-up would replace the bench, the link has no need of it.
    is_blank = bool(lesson) and not (here or note["at_start"]) and plan_of(lab, 0).resets
    with lab.state.program.undisturbed():
        bench = snapshot.take(Lab().state if is_blank else lab.state, generators=False)[0]
    shelf = files_run_by(bench, lab.shelf)
    shelf.course = Course(lesson)
    if own := lab.shelf.files.get(("lesson", lesson)):
        shelf.put(own)
    if lesson and here:
        shelf.course.step = course.step
        shelf.course.note(
            reached=course.step, prediction=course.here["prediction"], waived=course.here["waived"]
        )
    # A path on this disk is of no use to anyone else, and is nobody's business.
    link = make_link(address if address.startswith("http") else ONE_FILE, bench, shelf, note)

    effects = [Effect(kind="link", name="", data=link)]
    if lesson and not here:
        effects.append(Effect(kind="offer", name="Share my step", data="/share here"))
    if note["left_out"]:
        effects.append(Effect(kind="offer", name="Save a file", data="/save"))
    lines = [
        f"Here is the link, {len(link):,} characters long.",
        *_about(lab, lesson, note, is_blank),
    ]
    lines.append(files_line(shelf))  # last, where a short log shows it beside the link
    data = {"link": link, "files": [file.file_name for file in shelf]}
    return with_draft_note(lab, Reply("\n".join(lines), data, effects=effects))


def _about(lab: Lab, lesson: str, note: LinkNote, is_blank: bool) -> Iterator[str]:
    address = lab.host.address
    if not address.startswith("http") or re.match(LOOPBACK, address):
        yield (
            "Others cannot reach this copy of the lab, "
            "but they can paste the link into the command box of any copy."
        )
    if lesson and note["here"]:
        yield f"It opens {card.title(lab.shelf, lesson)} at your step."
    elif lesson:
        yield (
            f"It opens {card.title(lab.shelf, lesson)} at the first step, or where the receiver "
            "left it. /share here makes a link to your own step, with your lab as it is."
        )
    elif (left := lab.shelf.course.lesson) not in ("", "tour"):
        title = card.title(lab.shelf, left)
        yield f"It leaves out the lesson {title}, because the lab is not as its step needs it."
    if is_blank:
        yield "It leaves out your experiment and your code."
    if note["left_out"]:
        parts = left_out_of(note)
        yield f"To stay short, it leaves out {parts}. /save writes a file with everything."
    if lab.unsaved:
        yield lab.unsaved_note()


def files_run_by(bench: Snapshot, shelf: Shelf) -> Shelf:
    """The bench's agent and world as it runs them, with no draft and no earlier version."""
    head, found = snapshot.head_in(bench), Shelf(course=Course(""))
    for role, name, source in snapshot.code_in(bench).values():
        found.put(File(role, name, source, shelf.code(role, name).base))
    if head["map_name"]:
        found.put(File("map", head["map_name"], head["map"], head["grid"]))
    return found


def _is_at_start(lab: Lab) -> bool:
    """The bench suits the lesson's first step, and cannot hold the answer to an exercise."""
    return all("check" not in step for step in lab.shelf.steps) and tutor.suits_first_step(lab)
