"""The keys of a lesson's file, and which of them go together."""

from typing import Literal, NotRequired, TypedDict

from qlab.course.checking.exercises import read_exercise
from qlab.text.errors import LabError, clipped

MAX_POINTS, MAX_VALUES = 1000, 50


class Step(TypedDict):
    text: str
    setup: NotRequired[str | list[str]]  # run when the step is entered
    command: NotRequired[str | list[str]]  # suggested
    done: NotRequired[str]
    goal: NotRequired[str | list[str]]
    choices: NotRequired[list[str]]
    answer: NotRequired[str | float]
    tolerance: NotRequired[float]
    hint: NotRequired[str]
    check: NotRequired[str]
    any_lab: NotRequired[bool]  # the step needs nothing of the set-ups and goals so far
    show: NotRequired[str | list[str]]  # parts of the page
    points: NotRequired[float]  # they make the lesson an assignment
    vary: NotRequired[dict[str, list[float | str]]]  # the student's ID chooses one of each
    free: NotRequired[str | list[str]]  # the only settings that the student may change
    stub: NotRequired[str]
    solution: NotRequired[str | list[str]]  # code, if there is a stub, and otherwise commands
    essay: NotRequired[bool]
    asks: NotRequired[Literal["number", "text"]]  # in a handout, in place of the answer
    cases: NotRequired[str]  # in a handout, in place of the solution's code


class Lesson(TypedDict):
    title: str
    explain: NotRequired[Literal["formula", "words"]]  # how a reply tells an update
    handout: NotRequired[bool]  # it is the students' copy of an assignment
    step: list[Step]


def check_keys(step: Step, lesson: Lesson) -> None:
    is_handout = lesson.get("handout", False)
    if wrong := step.keys() & (
        {"answer", "solution", "check"} if is_handout else {"asks", "cases"}
    ):
        raise LabError(f"/handout writes a student's copy. Remove handout and {min(wrong)}.")
    for name, values in step.get("vary", {}).items():
        if not 1 <= len(values) <= MAX_VALUES:
            raise LabError(f"vary needs from 1 to {MAX_VALUES} values for {clipped(name)}.")
    if "free" in step and not (step["free"] and "goal" in step):
        raise LabError("free makes a puzzle, so it needs a setting and a goal.")
    if "stub" in step and not isinstance(step.get("cases" if is_handout else "solution"), str):
        raise LabError("A stub needs a solution: the same file, finished, as one text.")
    kinds = ("answer", "choices", "asks"), ("free",), ("stub", "check"), ("essay",)
    if sum(any(step.get(key, False) is not False for key in keys) for keys in kinds) > 1:
        raise LabError("A step has only one of a question, free, code and an essay.")
    if any("points" in other for other in lesson["step"]):
        _check_in_assignment(step, is_handout)
        if not lesson["title"].strip():
            raise LabError("An assignment needs a title, which says what hand-ins belong to it.")
    elif step.get("essay") or is_handout:
        raise LabError("An essay or a handout is part of an assignment, so it needs points.")


def _check_in_assignment(step: Step, is_handout: bool) -> None:
    if "done" in step or ("goal" in step and "free" not in step):
        raise LabError(
            "A mark cannot depend on what a student did in their own lab, so an assignment has "
            "no done, and a goal needs free: the settings that the student may change."
        )
    asking = step.keys() & {"answer", "asks", "choices", "free", "stub", "check", "solution"}
    if "points" not in step:
        if asking or step.get("essay"):
            raise LabError("Each question of an assignment needs points. They can be 0.")
    elif not 0 <= step["points"] <= MAX_POINTS:
        raise LabError(f"points is a number from 0 to {MAX_POINTS:,}.")
    elif not (asking - {"choices", "solution"} or step.get("essay")):
        raise LabError("A step with points needs an answer, free, a stub or essay = true.")
    elif "free" in step and "solution" not in step and not is_handout:
        raise LabError("A puzzle with points needs a solution: commands that reach its goal.")


def with_exercises(lesson: Lesson) -> Lesson:
    """For points, one of the lab's exercises is checked as a teacher's own is."""
    for step in lesson["step"]:
        if "points" in step and "check" in step:
            exercise = read_exercise(step.pop("check"))
            step["stub"], step["solution"] = exercise["stub"], exercise["solution"]
    return lesson
