"""/share: a link with the bench, the files that it runs, and the open lesson."""

import re
from collections.abc import Iterator

from qlab.course.lessons import LESSONS
from qlab.errors import listed
from qlab.lab import card, tutor
from qlab.lab.commands.code import with_draft_note
from qlab.lab.commands.files import GROUP, files_line
from qlab.lab.core import Lab
from qlab.lab.grammar import Choice, Reply, command
from qlab.lab.saving import snapshot
from qlab.lab.saving.links import PARTS, make_link
from qlab.lab.saving.saved import LinkNote
from qlab.lab.saving.snapshot import Snapshot
from qlab.lab.shelf import STUBS, Course, File, Shelf
from qlab.messages import Effect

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
    address, state, course = lab.host.address, lab.state, lab.shelf.course
    step = None if tutor.mismatch(lab) else course.step
    note = LinkNote(left_out=[], here=bool(here), step=step)
    bench = snapshot.take(state, generators=False)[0]
    # The tour is open in every new lab, and a lesson that the lab has left is not what is on show.
    is_on_show = course.lesson not in LESSONS or (step is not None and course.lesson != "tour")
    lesson = course.lesson if here or is_on_show else ""
    if lesson and not here and step is not None and _is_answer(lab):
        stub = lab.shelf.agent(state.agent).base
        bench = snapshot.with_head(snapshot.untrained(bench), agent=stub, source=None)
        note["left_out"].append("answer")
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
    if set(note["left_out"]) - {"answer"}:
        effects.append(Effect(kind="offer", name="Save a file", data="/save"))
    lines = [f"Here is the link, {len(link):,} characters long.", *_about(lab, lesson, note)]
    lines.append(files_line(shelf))  # last, where a short log shows it beside the link
    data = {"link": link, "files": [file.file_name for file in shelf]}
    return with_draft_note(lab, Reply("\n".join(lines), data, effects=effects))


def _about(lab: Lab, lesson: str, note: LinkNote) -> Iterator[str]:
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
    if "answer" in note["left_out"]:
        yield "It leaves out your answer to the exercise."
    if too_large := [PARTS[part] for part in note["left_out"] if part != "answer"]:
        parts = listed(too_large, "and")
        yield f"To stay short, it leaves out {parts}. /save writes a file with everything."
    if lab.unsaved:
        yield lab.unsaved_note()


def files_run_by(bench: Snapshot, shelf: Shelf) -> Shelf:
    """The bench's agent and map as it runs them, with no draft and no earlier version."""
    head, found = snapshot.head_in(bench), Shelf(course=Course(""))
    base = shelf.agent(head["agent"]).base
    found.put(File("agent", head["agent"], head["source"], base))
    if head["map_name"]:
        found.put(File("map", head["map_name"], head["map"], head["grid"]))
    return found


def _is_answer(lab: Lab) -> bool:
    """The bench runs an answer to one of the open lesson's exercises."""
    is_exercise = any("check" in step for step in lab.shelf.steps)
    return is_exercise and lab.state.is_edited and lab.shelf.agent(lab.state.agent).base in STUBS
