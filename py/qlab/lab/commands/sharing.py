"""/share: a link with the bench, its files and the open lesson, or the HTML of a frame."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from qlab.course.lessons import LESSONS
from qlab.lab.commands.agents import with_draft_note
from qlab.lab.commands.files import GROUP, files_line
from qlab.lab.core import Lab
from qlab.lab.files import script_file
from qlab.lab.grammar import Choice, Reply, command
from qlab.lab.lessons import card, tutor
from qlab.lab.lessons.plans import plan_of
from qlab.lab.progress import Course
from qlab.lab.saving import snapshot
from qlab.lab.saving.links import MAX_LESSON_LINK, MAX_LINK, left_out_of, make_link
from qlab.lab.saving.saved import LinkNote
from qlab.lab.saving.snapshot import Snapshot
from qlab.lab.shelf import File, Shelf
from qlab.text.errors import LabError
from qlab.wire.messages import Effect
from qlab.wire.scripts import script_in

ONE_FILE = "q-learning-lab.html"
LOOPBACK = r"https?://(localhost|127\.|\[::1\]|0\.0\.0\.0)"
NOT_REACHABLE = (
    "Others cannot reach this copy of the lab, "
    "but they can paste the link into the command box of any copy."
)
MAX_REPLAYED = 100_000  # steps, which a frame with a #run= link trains each time that it loads
SANDBOX = (
    "allow-scripts",
    "allow-same-origin",  # to fetch the lab's files, and to store work
    "allow-downloads",
    "allow-popups",  # for "Open in its own tab"
    "allow-popups-to-escape-sandbox",  # so that the new tab is an ordinary one
)


class Shared(NamedTuple):
    link: str
    files: list[str]
    notes: list[str]  # for the reply
    offers: list[Effect]


@command(
    "share",
    GROUP,
    Choice(
        ("here", "frame"),
        {"position": "here", "step": "here", "iframe": "frame", "embed": "frame", "html": "frame"},
    ),
    help="Makes a link that shows someone else your experiment, with only the files that it runs. "
    "A lesson opens at its first step, or where they left it; /share here opens it at your step. "
    "/share frame gives the HTML that shows the lab inside another page.",
    aliases=("link",),
)
def share(lab: Lab, how: str = "") -> Reply:
    from qlab.lab.homework.private import is_bench_private

    if is_bench_private(lab):
        raise LabError(
            "A link would give away the teacher's answers. With the assignment open, /handout "
            "makes the link for students. To share an experiment, /lesson close and /reset first."
        )
    return with_draft_note(lab, _frame(lab) if how == "frame" else _link(lab, how == "here"))


def _link(lab: Lab, here: bool) -> Reply:
    shared = _saved_link(lab, here)
    effects = [Effect(kind="link", name="Copy the link", data=shared.link), *shared.offers]
    if not here:
        effects.append(Effect(kind="offer", name="Show it in a web page", data="/share frame"))
    lines = [f"Here is the link, {len(shared.link):,} characters long.", *shared.notes]
    if _is_private(lab):
        lines.append(NOT_REACHABLE)
    data = {"link": shared.link, "files": shared.files}
    return Reply("\n".join(lines), data, effects=effects)


def link_to_lesson(lab: Lab, file: File) -> tuple[str, list[str]]:
    """A link with nothing of this lab in it, and lines about it for the reply."""
    with lab.state.program.undisturbed():
        bench = snapshot.untrained(snapshot.take(Lab().state)[0])
    shelf = Shelf({("lesson", file.name): file}, Course(file.name))
    note = LinkNote(left_out=[], here=False, at_start=False)
    link = make_link(_address(lab), bench, shelf, note, MAX_LESSON_LINK)
    notes = [NOT_REACHABLE] if _is_private(lab) else []
    if len(link) > MAX_LINK:
        notes.append(f"The link has {len(link):,} characters, and some mail programs may cut it.")
    return link, notes


def _frame(lab: Lab) -> Reply:
    from html import escape

    shared, state = _command_link(lab) or _saved_link(lab, here=False), lab.state
    lesson = _lesson_on_show(lab)
    subject = card.title(lab.shelf, lesson) if lesson else f"{state.label} on {state.world_label}"
    html = (
        f'<iframe src="{escape(shared.link)}" title="Q-Learning Lab: {escape(subject)}" '
        f'width="900" height="520" sandbox="{" ".join(SANDBOX)}"></iframe>'
    )
    lines = [
        "Paste this HTML into a web page. It shows the lab in a frame of 900×520.",
        *shared.notes,
    ]
    if _is_private(lab):
        lines.append(
            "Others cannot reach this copy of the lab. "
            "Change the address before the # to the address of a published copy."
        )
    data = {"html": html, "link": shared.link, "files": shared.files}
    effects = [Effect(kind="link", name="Copy the HTML", data=html)]
    return Reply("\n".join(lines), data, effects=effects)


def _command_link(lab: Lab) -> Shared | None:
    """A #run= link, if the bench's script can make the bench again in a short time."""
    from qlab.lab.saving import command_links
    from qlab.wire.parts import FIRST_SCREEN

    if _lesson_on_show(lab) or lab.state.run.steps > MAX_REPLAYED:
        return None
    script = script_in(script_file(lab.state).decode())
    parts = [part for part in FIRST_SCREEN if part != "lesson"]
    if not (fragment := command_links.write(command_links.CommandLink(script, parts))):
        return None
    notes = ["The frame runs the commands after run=, and shows the parts after show=."]
    if lab.state.comparison:
        notes.append("It leaves out the comparison.")
    return Shared(_address(lab) + fragment, [], notes, [])


def _saved_link(lab: Lab, here: bool) -> Shared:
    course = lab.shelf.course
    lesson = course.lesson if here else _lesson_on_show(lab)
    note = LinkNote(left_out=[], here=here, at_start=bool(lesson) and _is_at_start(lab))
    # The link does not need a bench that the receiver's set-up would replace.
    is_blank = bool(lesson) and not (here or note["at_start"])
    is_blank = is_blank and (lab.shelf.in_assignment or plan_of(lab, 0).resets)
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
    link, offers = make_link(_address(lab), bench, shelf, note), []
    if lesson and not here:
        offers.append(Effect(kind="offer", name="Share my step", data="/share here"))
    if note["left_out"]:
        offers.append(Effect(kind="offer", name="Save a file", data="/save"))
    # The files come first, because a small screen shows only a reply's beginning.
    notes = [files_line(shelf), *_about(lab, lesson, note, is_blank)]
    return Shared(link, [file.file_name for file in shelf], notes, offers)


def _lesson_on_show(lab: Lab) -> str:
    """Not the tour, which is open in every new lab, or a lesson that the lab does not match."""
    lesson = lab.shelf.course.lesson
    return "" if lesson == "tour" or (lesson in LESSONS and tutor.mismatch(lab)) else lesson


def _address(lab: Lab) -> str:
    """A path on this disk is private, and nobody else can use it."""
    return lab.host.address if lab.host.address.startswith("http") else ONE_FILE


def _is_private(lab: Lab) -> bool:
    return _address(lab) == ONE_FILE or bool(re.match(LOOPBACK, lab.host.address))


def _about(lab: Lab, lesson: str, note: LinkNote, is_blank: bool) -> Iterator[str]:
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
    has_code = any(step.keys() & {"check", "stub"} for step in lab.shelf.steps)
    return not has_code and tutor.suits_first_step(lab)
