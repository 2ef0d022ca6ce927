"""Leads a student through a lesson: decides when a step is complete, and moves on."""

from typing import Any

from qlab.course.lessons import Step, free_in, goal_of, is_question, is_reading
from qlab.lab.core import Lab
from qlab.lab.grammar import Reply, command_name, parse
from qlab.lab.lessons import questions, staging, stubs
from qlab.lab.lessons.differences import Difference, differences
from qlab.lab.lessons.facts import Configuration, configuration, facts_of
from qlab.lab.lessons.plans import plan_of
from qlab.lab.lessons.scores import note_own_score
from qlab.lab.lessons.step_commands import SHOWING
from qlab.text.errors import LabError, listed

MOVING = ("lesson", "next", "answer", "open", "undo", "redo", "question", "id")
UNFOLLOWED = (*MOVING, "help", "glossary", "work")
STILL_HIDDEN = "The map stays hidden until you finish this step. /next skips the step."


def current_step(lab: Lab) -> Step | None:
    """There is none when no lesson is open, or when the open one has just been finished."""
    steps, number = lab.shelf.steps, lab.shelf.course.step
    return steps[number] if number < len(steps) else None


def explains_in_words(lab: Lab) -> bool:
    name = lab.shelf.course.lesson
    return bool(name) and lab.shelf.lesson(name).get("explain") == "words"


def is_behind(lab: Lab) -> bool:
    """The student is looking back at a step that is already complete."""
    course = lab.shelf.course
    return course.step < course.here["reached"]


def mismatch(lab: Lab) -> list[Difference]:
    """Empty when the lab is as the current step needs it."""
    if not current_step(lab):
        return []
    if lab.shelf.in_assignment:
        return [Difference("question", "", sentence) for sentence in questions.changes(lab)]
    course = lab.shelf.course
    found = differences(lab, plan_of(lab, course.step).needs)
    waived = set(course.here["waived"])
    return [d for d in found if not waived & {f"{course.step} {d.key}", f"{course.step} {d.fact}"}]


def suits_first_step(lab: Lab) -> bool:
    """The lab is as the current step needs it, and that step needs what the first one does."""
    if not current_step(lab) or lab.shelf.in_assignment or mismatch(lab):
        return False
    return plan_of(lab, lab.shelf.course.step).needs == plan_of(lab, 0).needs


def accept_changes(lab: Lab) -> None:
    """A teacher's text can ask for a change in words, which only the student can tell."""
    course = lab.shelf.course
    facts = [difference.fact for difference in mismatch(lab)]
    training = map(str, plan_of(lab, course.step).needs.training)  # the change may blank the table
    keys = (f"{course.step} {fact}" for fact in (*facts, *training, "strayed"))
    course.note(waived=list(dict.fromkeys([*course.here["waived"], *keys])))


def before_training(lab: Lab) -> None:
    """Putting a setting back does not put back what was learned with it."""
    if not (lab.for_lesson or lab.state.strayed):
        names = configuration(lab).keys()
        lab.state.strayed = any(difference.fact in names for difference in mismatch(lab))


def refuse_to_reveal(lab: Lab) -> None:
    """For a command that would show the map."""
    if not current_step(lab) or is_behind(lab):
        return
    hides = plan_of(lab, lab.shelf.course.step).needs.hidden
    if hides and all(difference.fact != "map" for difference in mismatch(lab)):
        raise LabError(STILL_HIDDEN)


def advance(lab: Lab, by_student: bool = False) -> list[str]:
    """Moves on by one step. Returns what the student should know of the next one's set-up."""
    course, is_new = lab.shelf.course, not is_behind(lab)
    if is_new:
        _note_choices(lab)
        note_own_score(lab, lab.shelf.steps[course.step], by_student)
        course.note(reached=course.step + 1)
    course.step += 1
    if not (step := current_step(lab)):
        course.note(finished=True)
    if not step or not is_new:
        return []
    return staging.enter(lab)


def locked_by_a_puzzle(lab: Lab) -> Configuration:
    """What no command may change now. It includes the free settings, to tell a new try by."""
    step = current_step(lab)
    is_open = bool(questions.current(lab.shelf)) or not is_behind(lab)
    return configuration(lab) if step and "free" in step and is_open and not mismatch(lab) else {}


def after_command(lab: Lab, text: str, reply: Reply, locked: Configuration) -> None:
    name, lines = command_name(text), [reply.text]
    if name in ("undo", "redo"):
        questions.follow_the_bench(lab)
    if not questions.is_on_the_bench(lab):
        lab.state.question = ""
    is_new_try = bool(locked) and name not in MOVING and _is_new_try(lab, locked)
    questions.note_values(lab)
    if is_new_try and (question := questions.current(lab.shelf)):
        lines.insert(0, questions.puzzle_status(lab, question))
    if name not in UNFOLLOWED or reply.data.get("passed"):
        # A planner has no hidden view, so choosing one shows the map too.
        if lab.state.view != "hidden" and name in (*SHOWING, "agent", "arrow"):
            refuse_to_reveal(lab)
        step = lab.shelf.course.step
        lines += _follow(lab, text, reply.data)
        if locked and lab.shelf.course.step != step:
            lines.insert(0, "✓ The goal holds.")
    reply.text = "\n".join(lines)


def _is_new_try(lab: Lab, before: Configuration) -> bool:
    """Whether a puzzle's free settings have changed. A change to anything else is refused."""
    step, now = current_step(lab), configuration(lab)
    if not step or "free" not in step:  # the command has closed the lesson
        return False
    if any(before.get(name) != now.get(name) for name in {*before, *now} - {*free_in(step)}):
        raise LabError(
            f"This puzzle lets you change only {listed(free_in(step), 'and')}. All else is locked."
        )
    return before != now


def after_play(lab: Lab) -> bool:
    """Returns whether the lesson has moved on."""
    step = lab.shelf.course.step
    _follow(lab, "/play", {})
    return lab.shelf.course.step != step


def _follow(lab: Lab, text: str, data: dict[str, Any]) -> list[str]:
    """Moves on by one step at most, so that the student sees every text."""
    step, steps = current_step(lab), lab.shelf.steps
    if not step or is_behind(lab) or mismatch(lab):
        return []
    _note_choices(lab)
    if lab.shelf.course.step == 0 and is_reading(step) and steps[1:] and "setup" not in steps[1]:
        if _completes(lab, steps[1], text, data):  # the student began without pressing Next
            return advance(lab) + advance(lab, by_student=True)
    elif _completes(lab, step, text, data):
        return advance(lab, by_student=True)
    return []


def _completes(lab: Lab, step: Step, text: str, data: dict[str, Any]) -> bool:
    if is_reading(step) or is_question(step):
        return False
    if "stub" in step and not stubs.result_of(lab.shelf, lab.shelf.course.step):
        return False
    if "check" in step:
        passed = (data.get("exercise"), data.get("passed")) == (step["check"], True)
        if not (passed and lab.state.is_edited):
            return False
    if "done" in step:
        (wanted, argument), (typed, given) = parse(step["done"]), parse(text)
        if typed is not wanted or (argument and argument != given):
            return False
    facts = facts_of(lab)
    return all(condition.holds(facts) for condition in goal_of(step))


def _note_choices(lab: Lab) -> None:
    course, state = lab.shelf.course, lab.state
    if chosen := plan_of(lab, course.step).chosen:
        values = {name: value for name, value in state.values.items() if name in chosen}
        course.note(chosen=course.here["chosen"] | values)
        if "map" in chosen:
            course.note(map=state.map_name)
