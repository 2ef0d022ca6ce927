"""What the lesson's card shows: a step's text and buttons, or how the lab differs from it."""

from qlab.course.lessons import LESSONS, Step, free_in, is_question, is_reading, parts_of
from qlab.course.markup import paragraph, paragraphs
from qlab.lab.core import Lab
from qlab.lab.grammar import command_name
from qlab.lab.lessons import tutor
from qlab.lab.lessons.differences import causes
from qlab.lab.lessons.facts import facts_of
from qlab.lab.lessons.labels import buttons_of
from qlab.lab.lessons.step_commands import suggested
from qlab.lab.shelf import Shelf
from qlab.text.errors import clipped
from qlab.wire.card import Button, LessonEntry, LessonView
from qlab.wire.parts import PARTS

DIFFERS = "The lab is not as this step needs it."
SET_UP = Button(label="Set this step up again", command="/lesson setup")
KEEP = Button(label="The step asked for this change", command="/lesson keep")
MAX_DIFFERENCES = 4


def title(shelf: Shelf, name: str) -> str:
    return LESSONS.get(name) or clipped(shelf.lesson(name)["title"], 60)


def menu(shelf: Shelf) -> list[LessonEntry]:
    finished = [name for name, progress in shelf.course.progress.items() if progress["finished"]]
    entries: dict[str, LessonEntry] = {}
    for name in shelf.lessons:
        shown = title(shelf, name)
        shown = f"{shown} ({name})" if shown in entries else shown
        entries[shown] = LessonEntry(name=name, title=shown, done=name in finished)
    return list(entries.values())


def next_lesson(shelf: Shelf) -> str:
    """The first unfinished one after the open one, or nothing if all the others are finished."""
    entries, names = menu(shelf), shelf.lessons
    after = names.index(shelf.course.lesson) + 1 if shelf.course.lesson else 0
    left = (e["name"] for e in entries[after:] + entries[:after] if not e["done"])
    return next((name for name in left if name != shelf.course.lesson), "")


def how_it_differs(lab: Lab) -> list[str]:
    return [difference.sentence for difference in causes(tutor.mismatch(lab))[:MAX_DIFFERENCES]]


def view(lab: Lab) -> LessonView:
    shelf, course = lab.shelf, lab.shelf.course
    step, count, differs = tutor.current_step(lab), len(lab.shelf.steps), how_it_differs(lab)
    card = LessonView(
        name=course.lesson,
        count=f"{course.step + 1} of {count}" if step else "",
        place=place(course.lesson, course.step, not differs),
        matches=not differs,
        paragraphs=[],
        actions=[],
        asks=False,
        moves=False,
        parts=_parts_so_far(shelf.steps, course.step),
        wanted=parts_of(step) if step and not differs else [],
        pinned=bool(step) and course.lesson != "tour",
        back=course.step > 0,
        forward="Next" if tutor.is_behind(lab) else "",
        lessons=menu(shelf),
        settings=free_in(step) if step else [],
        id=None,
        homework=None,
    )
    if shelf.in_assignment:
        from qlab.lab.lessons.question_card import fill_in

        fill_in(lab, card)
    elif differs:
        card["paragraphs"] = [paragraph(DIFFERS, bold=True), paragraph(" ".join(differs))]
        card["actions"] = [SET_UP] if course.lesson in LESSONS else [SET_UP, KEEP]
    elif step:
        is_open, commands = not tutor.is_behind(lab), suggested(step)
        choices = step.get("choices", []) if is_open else []
        card["paragraphs"] = paragraphs(step["text"], facts_of(lab))
        card["actions"] = buttons_of(step, with_choices=is_open)
        card["id"] = course.id if is_open and "vary" in step else None
        card["asks"] = is_open and is_question(step) and not choices
        card["moves"] = bool(commands) and set(map(command_name, commands)) == {"move"}
        if "next" in map(command_name, commands):
            card["forward"] = ""
        elif is_open and not is_reading(step):
            card["forward"] = "Skip"
        else:
            card["forward"] = "Finish" if course.step + 1 == count else "Next"
    elif course.lesson:
        card["paragraphs"] = [paragraph(f"You have finished {title(shelf, course.lesson)}.")]
        if name := next_lesson(shelf):
            card["actions"] = [
                Button(label=f"Next lesson: {title(shelf, name)}", command="/lesson next")
            ]
    return card


def place(lesson: str, step: int, matches: bool) -> str:
    return f"{lesson} {step} {matches}"


def _parts_so_far(steps: list[Step], number: int) -> list[str]:
    """A lesson that never says what to show may speak of any part."""
    if steps and not any("show" in step for step in steps):
        return list(PARTS)
    return list(dict.fromkeys(part for step in steps[: number + 1] for part in parts_of(step)))
