"""Leads a student through a lesson: what is on show, and when a step is complete."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from qlab.analysis.explain import explain_step
from qlab.analysis.policy import greedy_path
from qlab.course import lessons
from qlab.course.lessons import (
    LESSONS,
    PLACEHOLDER,
    Facts,
    Lesson,
    Step,
    is_question,
    is_reading,
    several,
)
from qlab.course.markup import paragraphs
from qlab.errors import LabError, clipped
from qlab.figures import short
from qlab.history import TIME_OUT
from qlab.lab.grammar import Reply, parse
from qlab.lab.state import Course
from qlab.messages import LessonEntry, LessonView
from qlab.world.routes import shortest

if TYPE_CHECKING:
    from qlab.lab.core import Lab

LOOKS = ("compare", "why")
QUICK = ("reset", "grid", "map", "cell", "resize", "set", "agent")


def lesson_of(course: Course, name: str = "") -> Lesson:
    name = name or course.lesson
    if name in course.custom:
        return lessons.read_lesson(course.custom[name])
    return lessons.builtin_lesson(name)


def current_step(course: Course) -> Step:
    return lesson_of(course)["step"][course.step]


def is_behind(course: Course) -> bool:
    """The student is looking back at a step that is already complete."""
    return course.step < course.reached.get(course.lesson, 0)


def check_commands(lesson: Lesson, scratch: "Lab") -> None:
    """Tries a lesson's commands on a spare lab, apart from those that take time."""

    def check(step: Step) -> None:
        for text in _set_up_of(step) + several(step.get("command", [])):
            if parse(text)[0].name in QUICK:
                scratch.run_at_once(text)
        if "done" in step:
            parse(step["done"])

    lessons.for_each_step(lesson, check)


def open_at(lab: "Lab", name: str, number: int) -> None:
    """Puts the lab where a student would have it on reaching that step."""
    steps = lesson_of(lab.state.course, name)["step"][: number + 1]
    first = max((i for i, step in enumerate(steps) if "/reset" in step.get("setup", [])), default=0)
    for step in steps[first:]:
        _set_up(lab, step)
        for text in commands_to_skip(step) if step is not steps[-1] else []:
            if parse(text)[0].in_setup:
                lab.run_at_once(text)
    course = lab.state.course
    course.lesson, course.step, course.reached[name] = name, number, number
    course.prediction = ""


def resume_at(course: Course, name: str) -> int:
    """Where the student left off, or the comparison that that step discusses."""
    steps = lesson_of(course, name)["step"]
    number = course.reached.get(name, 0) % len(steps)
    return (
        number - 1
        if number and steps[number - 1].get("done", "").startswith("/compare")
        else number
    )


def commands_to_skip(step: Step) -> list[str]:
    """What the lab may do in the student's place."""
    suggested = [] if is_reading(step) else several(step.get("command", []))
    return [text for text in suggested if parse(text)[0].in_setup or parse(text)[0].name in LOOKS]


def advance(lab: "Lab") -> None:
    course = lab.state.course
    steps, is_new = lesson_of(course)["step"], not is_behind(course)
    if is_new:
        course.reached[course.lesson] = course.step + 1
    if course.step + 1 < len(steps):
        course.step += 1
        if is_new:
            _set_up(lab, steps[course.step])


def after_command(lab: "Lab", text: str, reply: Reply) -> None:
    if parse(text)[0].name not in ("lesson", "next", "answer", "open", "undo", "help", "glossary"):
        run = lab.state.run
        _follow(lab, text, reply.data)
        if lab.state.run is not run:
            reply.text += "\nThe lesson's next step has set the lab up afresh."


def after_play(lab: "Lab") -> None:
    _follow(lab, "/play", {})


def _follow(lab: "Lab", text: str, data: dict[str, Any]) -> None:
    """Moves on by one step at most, so that no text goes by unread."""
    course = lab.state.course
    steps, step = lesson_of(course)["step"], current_step(course)
    if is_behind(course):
        return
    if course.step == 0 and is_reading(step) and len(steps) > 1 and "setup" not in steps[1]:
        if _completes(lab, steps[1], text, data):  # the student dived straight in
            advance(lab)
            advance(lab)
    elif _completes(lab, step, text, data):
        advance(lab)


def _completes(lab: "Lab", step: Step, text: str, data: dict[str, Any]) -> bool:
    if is_reading(step) or is_question(step):
        return False
    if "check" in step and (data.get("exercise"), data.get("passed")) != (step["check"], True):
        return False
    if "done" in step:
        (wanted, argument), (typed, given) = parse(step["done"]), parse(text)
        if typed is not wanted or (argument and argument != given):
            return False
    return lessons.goal_is_met(step, facts_of(lab))


def _set_up(lab: "Lab", step: Step) -> None:
    for text in _set_up_of(step):
        lab.run_at_once(text)


def _set_up_of(step: Step) -> list[str]:
    """Checked on every use, because a lesson can also arrive inside a link or a saved lab."""
    commands = several(step.get("setup", []))
    for text in commands:
        if not parse(text)[0].in_setup:
            raise LabError(f'"{clipped(text)}" cannot be part of a set-up.')
    return commands


def facts_of(lab: "Lab") -> Facts:
    """The lab's state under the names that lessons use. Each is worked out only if asked for."""
    state, run = lab.state, lab.state.run
    world, history = run.world, run.history

    @cache
    def next_step() -> dict[str, Any]:
        with lab.rehearsal() as copy:
            return explain_step(
                copy.run, copy.program, lambda w: copy.run.play(1, watch=w), ""
            ).data

    def optimal() -> str:
        from qlab.analysis.solver import solve

        optimum = solve(world, run.settings["gamma"]).optimum
        return "yes" if optimum.is_met(world, run.agent.values) else "no"

    worked_out: dict[str, Callable[[], float | str]] = {
        "episodes": lambda: len(history),
        "steps": lambda: run.steps,
        "goals": lambda: history.count(run.map.goals),
        "traps": lambda: history.kept - history.count(run.map.goals + TIME_OUT),
        "walls": lambda: world.map.cells.count("#"),
        "shortest": lambda: shortest(world) or 0,
        "outcome": lambda: greedy_path(world, run.agent.values, run.tries).outcome,
        "path_steps": lambda: len(greedy_path(world, run.agent.values, run.tries).landings),
        "start_value": lambda: max(run.agent.values(world.start)),
        "optimal": optimal,
        "prediction": lambda: state.course.prediction or "nothing",
    }

    def fact(name: str) -> Any:
        if name in worked_out:
            return worked_out[name]()
        if name.startswith("next_"):
            return next_step()[name.removeprefix("next_")]
        return state.values[name] if name in state.values else getattr(state, name)

    return fact


def filled(text: str, facts: Facts) -> str:
    """Puts the student's own numbers into a lesson's text."""

    def shown(name: str) -> str:
        value = facts(name)
        return value if isinstance(value, str) else short(value)

    return PLACEHOLDER.sub(lambda match: shown(match[1]), text)


def menu(course: Course) -> list[LessonEntry]:
    titles = LESSONS | {
        name: clipped(lesson_of(course, name)["title"], 60) for name in course.custom
    }
    return [
        LessonEntry(
            name=name,
            title=title,
            done=name in course.reached
            and course.reached[name] >= len(lesson_of(course, name)["step"]),
        )
        for name, title in titles.items()
    ]


def view(lab: "Lab") -> LessonView:
    course = lab.state.course
    step, count = current_step(course), len(lesson_of(course)["step"])
    is_open = not is_behind(course)
    forward = "Skip" if is_open and not is_reading(step) else "Next"
    return LessonView(
        name=course.lesson,
        step=course.step + 1,
        steps=count,
        paragraphs=paragraphs(filled(step["text"], facts_of(lab))),
        commands=several(step.get("command", [])),
        choices=step.get("choices", []) if is_open else [],
        asks=is_open and is_question(step) and "choices" not in step,
        pinned=course.lesson != "tour" and course.reached.get(course.lesson, 0) < count,
        forward="Finish" if forward == "Next" and course.step + 1 == count else forward,
        lessons=menu(course),
    )
