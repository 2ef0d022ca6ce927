"""Runs a lesson's commands in the student's place: to set a step up, or to skip it."""

import math
from collections.abc import Generator, Iterator, Set
from contextlib import contextmanager

from qlab.analysis.jobs import Batch
from qlab.course.goals import Condition
from qlab.course.lessons import Step, goal_of
from qlab.lab.core import Lab
from qlab.lab.grammar import command_name, parse
from qlab.lab.lessons import stubs
from qlab.lab.lessons.differences import differences, has_comparison
from qlab.lab.lessons.facts import facts_of
from qlab.lab.lessons.needs import Plan
from qlab.lab.lessons.plans import COUNTS, RESULTS, plan_of
from qlab.lab.lessons.step_commands import set_up_of
from qlab.lab.lessons.variations import steps_of
from qlab.running.user_file import Role
from qlab.text.errors import listed
from qlab.text.numbers import exact
from qlab.wire.messages import Progress

Work = Generator[Progress | Batch, None, list[str]]  # it returns lines for the reply
LOOKS = ("compare", "why")  # Skip runs these too
TRAINS = ("episode", "explore", "step", "iterate")
ENDINGS = ("goals", "traps")
ROUNDS = 10  # of training, to reach a goal in the student's place


def set_up(lab: Lab) -> Work:
    """Puts the lab where the student would have it on reaching the current step."""
    steps, number = steps_of(lab.shelf), lab.shelf.course.step
    plans = [plan_of(lab, n) for n in range(number + 1)]
    first = max((n for n, plan in enumerate(plans) if plan.resets), default=0)
    lab.changed()
    notes = _unapply_edits(lab, {file for plan in plans[first:] for file in plan.needs.originals})
    with _for_lesson(lab):
        for n in range(first, number + 1):
            yield from _run_all(lab, set_up_of(steps[n]))
            if "stub" in steps[n]:
                notes += stubs.start(lab, n)
            if n < number:
                yield from _run_all(lab, _as_the_student_did(lab, plans[n]))
                yield from _reach_goal(lab, steps[n], plans[n])
        if (needs := plans[number].needs).comparison and not has_comparison(lab, needs):
            notes += yield from _run_all(lab, [f"/compare {needs.comparison}"])
    if not lab.stopping:
        _waive_the_rest(lab)
    return notes


def enter(lab: Lab) -> list[str]:
    """Runs the set-up of a step that has just been reached. Returns lines for the reply."""
    notes, run, number = [], lab.state.run, lab.shelf.course.step
    step = steps_of(lab.shelf)[number]
    if (texts := set_up_of(step)) or "stub" in step:
        lab.separate("the lesson's set-up")
    needed = plan_of(lab, number).needs.originals
    notes += _unapply_edits(
        lab, needed if texts else needed - {code[:2] for code in lab.state.code.values()}
    )
    with _for_lesson(lab):
        for text in texts:
            lab.run_at_once(text)
    if "stub" in step:
        notes += stubs.start(lab, number)
    _waive_the_rest(lab)
    if lab.state.run is not run:
        notes.insert(0, "The lesson has set the lab up for its next step, with a blank table.")
    return notes


def skip(lab: Lab, step: Step) -> Work:
    """Does the step in the student's place, as far as the lab can."""
    number = lab.shelf.course.step
    if "stub" in step and not stubs.result_of(lab.shelf, number):
        notes = stubs.start(lab, number, str(step["solution"]))
        return notes or ["The editor now has the lesson's solution. My work keeps your code."]
    plan, facts = plan_of(lab, number), facts_of(lab)
    if "done" not in step and (goal := goal_of(step)) and all(c.holds(facts) for c in goal):
        return []
    texts = [
        text for text, _ in plan.solution if parse(text)[0].in_setup or command_name(text) in LOOKS
    ]
    with _for_lesson(lab, not lab.state.map_name):  # it may paint on the student's own map
        lines = yield from _run_all(lab, texts)
        return (yield from _reach_goal(lab, step, plan)) or lines


@contextmanager
def _for_lesson(lab: Lab, is_so: bool = True) -> Iterator[None]:
    lab.for_lesson = is_so
    try:
        yield
    finally:
        lab.for_lesson = False


def _run_all(lab: Lab, texts: list[str]) -> Work:
    lines = []
    for text in texts:
        if not lab.stopping:
            lines.append(f"{text}\n{(yield from lab.execute(text)).text}")
    return lines


def _reach_goal(lab: Lab, step: Step, plan: Plan) -> Work:
    """Trains further, if the step's own commands have not been enough."""
    own = [text for text, _ in plan.solution if command_name(text) in TRAINS]
    lines: list[str] = []
    is_by_episode = not own and any(c.name in ENDINGS for c in goal_of(step))
    for _ in range(10 * ROUNDS if is_by_episode else ROUNDS):
        facts = facts_of(lab)
        unmet = [
            c
            for c in goal_of(step)
            if c.name in (*COUNTS, *RESULTS, "sweeps") and not c.holds(facts)
        ]
        texts = _training_for(unmet[0], facts(unmet[0].name), own) if unmet else []
        if not texts or lab.stopping:
            break
        lines = yield from _run_all(lab, texts)
    return lines


def _training_for(goal: Condition, now: float | str, own: list[str]) -> list[str]:
    command = {"episodes": "/episode", "steps": "/step", "sweeps": "/iterate"}.get(goal.name)
    if goal.name in ENDINGS and not own:
        command = "/episode"  # each has one ending at most, so this stops exactly at the goal
    if not command or isinstance(now, str) or isinstance(goal.value, str):
        return own or ["/iterate 100" if goal.name == "settled" else "/episode 10"]
    missing = math.ceil(goal.value - now) + (goal.sign == ">")
    return [f"{command} {min(missing, 10_000)}"] if missing > 0 else []


def _as_the_student_did(lab: Lab, plan: Plan) -> list[str]:
    """A step's commands, with the student's own values where it let them choose."""
    here = lab.shelf.course.here
    own = {
        name: f"/set {name} {exact(x)}"
        for name, x in here["chosen"].items()
        if name in lab.state.settable
    }
    if here["map"] in lab.shelf.names("map"):
        own = {"map": f"/world {here['map']}"} | own
    own = {name: text for name, text in own.items() if name in plan.choices}
    rest = [
        text for text, sets in plan.solution if parse(text)[0].in_setup and not sets & own.keys()
    ]
    return [*own.values(), *rest]


def _unapply_edits(lab: Lab, files: Set[tuple[Role, str]]) -> list[str]:
    """What a lesson says of a built-in agent or world is true only of its original code."""
    named = (lab.shelf.code(*file) for file in sorted(files - {("agent", lab.host.own_agent)}))
    edited = [file for file in named if file.text != file.original]
    for file in edited:
        lab.shelf.put(file.unapplied(file.original))
    if not edited:
        return []
    return [
        f"The lesson uses the original code of {listed((file.name for file in edited), 'and')}. "
        "Your edit is kept in My work, and is not applied."
    ]


def _waive_the_rest(lab: Lab) -> None:
    """A need that the lab itself cannot meet must not stop the student."""
    course = lab.shelf.course
    unmet = [f"{course.step} {d.key}" for d in differences(lab, plan_of(lab, course.step).needs)]
    others = [key for key in course.here["waived"] if not key.startswith(f"{course.step} ")]
    if others + unmet != course.here["waived"]:
        course.note(waived=others + unmet)
