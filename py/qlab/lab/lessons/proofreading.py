"""Finds the mistakes in a teacher's lesson that would stop or confuse a student."""

import math
import re
from collections.abc import Sequence

from qlab.course import lessons
from qlab.course.goals import ANY_NUMBER, WORD_FACTS, Condition, Value
from qlab.course.lessons import (
    BACKSLASHES,
    Step,
    free_in,
    goal_of,
    read_lesson,
    several,
)
from qlab.course.markup import commands_in
from qlab.lab.availability import CURVES, VIEWS
from qlab.lab.core import Lab
from qlab.lab.grammar import command_name, parse
from qlab.lab.lessons.spare import CONFIGURING
from qlab.lab.lessons.step_commands import allowed_in_set_up, set_up_of, suggested
from qlab.lab.lessons.variations import Variation, set_up_with
from qlab.lab.shelf import BLANK_WORLD, CUSTOM, GIVEN, RANDOM, name_from
from qlab.lab.state import MAX_SWEEPS
from qlab.running.blueprints import WORLDS
from qlab.running.following import POLICIES
from qlab.running.settings import RULES, SETTINGS
from qlab.text.directions import MOVES
from qlab.text.errors import LabError, clipped, listed, suggestion
from qlab.text.numbers import Range
from qlab.wire.messages import split_command
from qlab.wire.pulse import pulse
from qlab.world.table import MAX_STATES, Table

COUNT = Range(0, 1e12, whole=True)
RANGES = (
    {name: setting.range for name, setting in (SETTINGS | RULES).items()}
    | dict.fromkeys(("episodes", "steps", "goals", "traps", "backups"), COUNT)
    | dict.fromkeys(
        ("walls", "shortest", "path_steps", "best_steps"), Range(0, MAX_STATES, whole=True)
    )
    | {"sweeps": Range(0, MAX_SWEEPS, whole=True), "rms": Range(0, 1e12)}
)
WORDS = {
    "grid": (*WORLDS, BLANK_WORLD, RANDOM, CUSTOM),
    "view": VIEWS,
    "curve": CURVES,
    "outcome": ("goal", "trap", "loop"),
    "optimal": ("yes", "no"),
    "settled": ("yes", "no"),
    "follow": tuple(POLICIES),
}
CELL = r"(a[a-x]|[a-z])([1-4]?[1-9]|[1-5]0)"
ESCAPES = {"\t": "t", "\b": "b", "\f": "f", "\r": "r"}
# A \n is usually meant, but not in these symbols. The second group could be a line break and a
# word, so it counts only before the end of a formula.
STARTS_WITH_N = re.compile(
    r"\\(?=n(?:u|abla|eq|otin|leq|geq)(?![^\W\d_]))"
    r"|\\(?=n(?:e|eg|i|ot|mid)(?![^\W\d_])[^$\n]*\S\$(?!\w))"
)


def proofread(text: str, own_agents: list[str]) -> None:
    """Tries the commands on a spare lab, apart from those that take time."""
    lesson, spare = read_lesson(text), Lab()
    # Read again with no typed tabs, so that any tab which is left came from a backslash.
    marked = STARTS_WITH_N.sub(r"\\f", text.replace("\t", " "))
    lessons.for_each_step(read_lesson(marked), _check_backslashes)
    lessons.for_each_step(lesson, lessons.check_markup)
    offered = [t for step in lesson["step"] for t in suggested(step) + commands_in(step["text"])]
    made = [name_from(split_command(t)[1]) for t in offered if command_name(t) == "new"]
    agents = [*GIVEN["agent"], *own_agents, "my-agent", *made]

    def configure(lines: list[str]) -> None:
        for line in lines:
            pulse()
            if parse(line)[0].name in (*CONFIGURING, "new"):
                spare.run_at_once(line)

    def check(step: Step) -> None:
        set_up_of(step)
        options = step.get("vary", {})
        first = {name: values[0] for name, values in options.items()}
        others = [first | {name: x} for name, values in options.items() for x in values[1:]]
        for values in (*others, first):
            configure(set_up_with(step, Variation(1, (*values.items(),))))
        _check_free(step, spare)
        configure(suggested(step))
        if "stub" not in step and not step.get("essay"):  # an essay may have a model answer
            allowed_in_set_up(several(step.get("solution", [])))
        if "done" in step:
            parse(step["done"])
        _check_goal(goal_of(step), agents, spare.state.run.world)

    lessons.for_each_step(lesson, check)


def _check_free(step: Step, spare: Lab) -> None:
    settable = spare.state.settable
    for name in free_in(step):
        if name not in settable:
            hint = suggestion(name, settable) or f" They are {listed(settable, 'and')}."
            raise LabError(f'free takes the names of settings, not "{clipped(name)}".{hint}')
        if name in step.get("vary", {}):
            raise LabError(f"{name} cannot be both in free and in vary.")


def _check_backslashes(step: Step) -> None:
    texts = [
        step["text"],
        step.get("hint", ""),
        str(step.get("answer", "")),
        *step.get("choices", []),
    ]
    if found := re.search(r"\f(n[a-z]+)|([\t\b\f\r])([a-z]+)", "\n".join(texts)):
        word = found[1] or ESCAPES[found[2]] + found[3]
        raise LabError(f"\\{clipped(word)} would lose its first letter. {BACKSLASHES}")


def _check_goal(goal: list[Condition], agents: list[str], world: Table) -> None:
    for name in dict.fromkeys(condition.name for condition in goal):
        conditions = [condition for condition in goal if condition.name == name]
        possible = _values_to_try(name, conditions, agents, world)
        if not any(all(c.allows(value) for c in conditions) for value in possible):
            said = listed((f'"{clipped(str(c))}"' for c in conditions), "and")
            raise LabError(f"The goal {said} can never hold.{_advice(conditions[0], agents)}")


def _values_to_try(
    name: str, conditions: list[Condition], agents: list[str], world: Table
) -> Sequence[Value]:
    """If any value meets all the conditions, one of these does."""
    if name == "best_end":
        return [*world.names, "tie", "none"]
    if name in ("next_s", "next_s2"):
        cells = [c.value for c in conditions if re.fullmatch(CELL, str(c.value))]
        return [*world.names, *cells]  # the student may have gone to another map
    if name == "next_action":
        return [*MOVES, *{action for actions in set(world.actions) for action in actions}]
    if name in WORD_FACTS:
        return (
            agents if name == "agent" else WORDS.get(name) or ["", *(c.value for c in conditions)]
        )
    limits = RANGES.get(name, ANY_NUMBER)
    near = [limits.low, limits.high]
    for value in (float(condition.value) for condition in conditions):
        if limits.whole:
            near += [value // 1 + by for by in (-1, 0, 1)]
        else:
            near += [math.nextafter(value, -math.inf), value, math.nextafter(value, math.inf)]
    return [value for value in near if value in limits]


def _advice(condition: Condition, agents: list[str]) -> str:
    name, _, value = condition
    words = agents if name == "agent" else WORDS.get(name)
    if words and value not in words:
        return suggestion(str(value), words) or f" {name} is {listed(words)}."
    return f" {name} is {RANGES[name]}." if name in RANGES else ""
