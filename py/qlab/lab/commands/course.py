"""Commands that open a lesson and move through it."""

from qlab.course.lessons import LESSONS, is_question, is_reading
from qlab.lab.core import Lab
from qlab.lab.files import name_of
from qlab.lab.grammar import Choice, Reply, Slices, Text, command
from qlab.lab.lessons import card, questions, staging, stubs, tutor
from qlab.lab.lessons.proofreading import proofread
from qlab.lab.progress import no_progress
from qlab.lab.shelf import LESSON_VERBS, File
from qlab.text.errors import LabError
from qlab.text.numbers import Range
from qlab.wire.messages import Effect

GROUP = "Lessons and help"
LESSON_TAB = Effect(kind="tab", name="lesson", data="")
NONE_OPEN = "No lesson is open. /lesson lists them."
IS_SET_UP = "The lab is set up for this step. /undo returns to the lab that you had."


@command(
    "lesson",
    GROUP,
    Text("name [step]"),
    help="Lists the lessons, or opens one where you left it. /lesson back looks at the last step "
    "again, /lesson setup sets the lab up for this step again, /lesson restart starts over, "
    "/lesson next opens the next lesson and /lesson close closes this one. In a teacher's "
    "lesson, /lesson keep goes on with a change that the step asked for.",
    examples=(*LESSONS, *LESSON_VERBS),
    aliases=("tour",),
)
def lesson(lab: Lab, text: str = "") -> Slices:
    shelf, course = lab.shelf, lab.shelf.course
    if not text:
        menu = card.menu(shelf)
        lines = [
            f"{i} {'✓' if e['done'] else ' '} /lesson {e['name']}: {e['title']}"
            for i, e in enumerate(menu)
        ]
        return Reply("\n".join(lines), {"lessons": menu}, effects=[LESSON_TAB])
    word, _, number = text.partition(" ")
    numbers = {str(i): name for i, name in enumerate(shelf.lessons)}
    name = Choice((*shelf.lessons, *LESSON_VERBS), numbers).read(word, "/lesson")
    if name in LESSON_VERBS and name != "next" and not course.lesson:
        raise LabError(NONE_OPEN)
    match name:
        case "back" if not course.step:
            raise LabError("This is the lesson's first step.")
        case "back":
            course.step -= 1
            return where(lab, questions.visit(lab) if shelf.in_assignment else [])
        case "close":
            course.lesson, course.step = "", 0
            return Reply("The lesson is closed. It will open again where you left it.")
        case "setup":
            return (yield from _set_up(lab, afresh=True))
        case "keep" if course.lesson in LESSONS or shelf.in_assignment:
            raise LabError("This lesson asks for no such change. /lesson setup sets the step up.")
        case "keep":
            if tutor.mismatch(lab):
                tutor.accept_changes(lab)
            return where(lab)
        case "restart":
            name, number = course.lesson, "1"
        case "next" if not (name := card.next_lesson(shelf)):
            raise LabError("You have finished every other lesson. /lesson lists them.")
    if number:
        steps = Range(1, len(shelf.lesson(name)["step"]), whole=True)
        start_at(lab, name, int(steps.read(number, "The step")) - 1)
        return (yield from _set_up(lab))
    return (yield from resume(lab, name))


@command(
    "next",
    GROUP,
    help="Moves on in the lesson, doing the current step for you if need be. If the lab is not as "
    "the step needs it, this sets the step up again instead.",
    aliases=("skip",),
)
def next_(lab: Lab) -> Slices:
    if not lab.shelf.course.lesson:
        raise LabError(NONE_OPEN)
    step, lines = tutor.current_step(lab), []
    if lab.shelf.in_assignment:  # it does no question for the student
        if questions.lacks_id(lab.shelf):
            raise LabError(questions.NEEDS_ID)
        lab.shelf.course.step += bool(step)
        return where(lab, questions.visit(lab))
    if step and not tutor.is_behind(lab):
        if tutor.mismatch(lab):
            return (yield from _set_up(lab))
        lines = yield from staging.skip(lab, step)
        if lab.stopping:
            return Reply("\n".join(lines))
        if is_question(step):
            lab.shelf.course.note(prediction="")
    notes = tutor.advance(lab) if step else []
    reply = where(lab, notes)
    reply.text = "\n".join([*lines, reply.text])
    return reply


def open_lesson(lab: Lab, path: str, text: str) -> Slices:
    proofread(text, lab.shelf.agents)
    name = name_of(path, "lesson")
    file = lab.shelf.add(File("lesson", name, text))
    reply = yield from resume(lab, file.name)
    if lab.shelf.has_teachers_copy_open:
        reply.text += "\nThis is the teacher's copy. /handout makes the one for students."
    if file.name != name:
        reply.text += f"\nThe name {name} is taken, so this lesson is called {file.name}."
    return reply


def resume(lab: Lab, name: str) -> Slices:
    """Opens a lesson where the student left it. A lab that is in the middle of it stays."""
    was_open = name == lab.shelf.course.lesson
    go_to_own_step(lab, name)
    is_kept = was_open and lab.shelf.course.step and not lab.shelf.in_assignment
    if is_kept and not tutor.mismatch(lab):
        return where(lab)
    return (yield from _set_up(lab))


def go_to_own_step(lab: Lab, name: str) -> None:
    """A finished lesson starts again. An assignment opens at the question last worked on."""
    course = lab.shelf.course
    was_open, course.lesson = course.lesson == name, name
    if not lab.shelf.in_assignment:
        course.step = course.here["reached"]
        if not tutor.current_step(lab):
            start_at(lab, name, 0)
    elif not was_open:
        course.step = max(
            range(len(lab.shelf.steps)), key=lambda n: course.answer(n).get("time", 0)
        )


def start_at(lab: Lab, name: str, step: int) -> None:
    course = lab.shelf.course
    course.lesson, course.step = name, step
    course.note(**no_progress() | {"reached": step, "finished": course.here["finished"]})


def where(lab: Lab, notes: list[str] | None = None) -> Reply:
    shelf, step, view = lab.shelf, tutor.current_step(lab), card.view(lab)
    lab.asked_for_lesson = True
    title, count = card.title(shelf, shelf.course.lesson), len(lab.shelf.steps)
    if shelf.in_assignment:
        text = "\n".join([_place_in_assignment(lab, title), *questions.other_copies(shelf)])
    elif step:
        text = f"{title}, step {view['count']}."
    elif name := card.next_lesson(shelf):
        text = f"✓ You have finished {title}. Next: /lesson {name}"
    else:
        text = f"✓ You have finished {title}. That was the whole course."
    commands = [b["command"] for b in view["actions"] if not b["command"].startswith("/answer ")]
    data = {
        "lesson": shelf.course.lesson,
        "step": min(shelf.course.step + 1, count),
        "steps": count,
        "matches": view["matches"],
        "commands": commands or (["/next"] if step and is_reading(step) else []),
    }
    # An exercise's set-up has opened its code, and the lesson stays in view above that.
    tab = Effect(kind="tab", name="code", data="") if step and "check" in step else LESSON_TAB
    if stubs.is_being_edited(lab):
        tab = Effect(kind="tab", name="code", data=shelf.course.answer(shelf.course.step)["role"])
    focus = Effect(kind="focus", name="", data="")
    return Reply("\n".join([text, *(notes or [])]), data, effects=[tab, focus])


def set_up(lab: Lab, afresh: bool = False) -> staging.Work:
    """For the current step. An assignment's gets the bench that it was left with, or a new one."""
    if lab.shelf.in_assignment:
        return questions.visit(lab, afresh)
    return (yield from staging.set_up(lab)) if tutor.current_step(lab) else []


def _set_up(lab: Lab, afresh: bool = False) -> Slices:
    state = lab.state
    notes = yield from set_up(lab, afresh)
    is_news = lab.state is not state if lab.shelf.in_assignment else tutor.current_step(lab)
    if is_news:
        notes.insert(0, "The set-up was stopped." if lab.stopping else IS_SET_UP)
    return where(lab, notes)


def _place_in_assignment(lab: Lab, title: str) -> str:
    shelf, step = lab.shelf, tutor.current_step(lab)
    count, label = (questions.label_of(shelf, n) for n in (len(shelf.steps), shelf.course.step))
    if questions.lacks_id(shelf):
        return f"{title} is open. {questions.NEEDS_ID}"
    if step and "points" in step:
        return f"{title}, question {label} of {count}."
    if step:
        return f"{title}, step {shelf.course.step + 1} of {len(shelf.steps)}."
    if shelf.has_teachers_copy_open:
        return f"That is all of {title}. /handout makes the copy for students."
    return f"That is all of {title}. /handin writes the file to upload."
