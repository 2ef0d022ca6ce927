"""Lesson files: reading them, and saying where a mistake in one is."""

import operator
import re
import tomllib
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NotRequired, TypedDict

from qlab.analysis.checks import EXERCISES
from qlab.bundled import bundled
from qlab.course.glossary import look_up
from qlab.course.markup import paragraphs
from qlab.errors import LabError, clipped, listed, suggestion
from qlab.figures import Range
from qlab.shapes import checked

# The titles are here too, so that the menu costs start-up no parsing.
LESSONS = {
    "tour": "First steps",
    "be-the-agent": "Be the agent",
    "on-paper": "One update on paper",
    "explore": "Explore or exploit",
    "wind": "Wind, risk and the exact answer",
    "rewards": "Rewards gone wrong",
    "cliff": "The cliff",
    "planning": "Planning",
    "network": "From table to network",
    "write-it": "Write it yourself",
}
MAX_LESSON, MAX_TEXT, MAX_STEPS = 50_000, 3000, 60
NUMBER_FACTS = (
    *("episodes", "steps", "goals", "traps", "walls", "shortest", "path_steps", "start_value"),
    *("alpha", "gamma", "epsilon", "slip", "seed", "q0", "alpha_decay", "epsilon_decay"),
    *("step", "goal", "trap", "cliff", "cap", "sweeps"),
    *("next_reward", "next_old", "next_future", "next_new"),
)
WORD_FACTS = (
    *("grid", "agent", "view", "curve", "outcome", "optimal", "prediction"),
    *("next_s", "next_action", "next_s2"),
)
COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    "!=": operator.ne,
    "==": operator.eq,
    "=": operator.eq,
    ">": operator.gt,
    "<": operator.lt,
}
PLACEHOLDER = re.compile(r"\{(\w+)\}")
ANY_NUMBER = Range(-1e12, 1e12)
Facts = Callable[[str], float | str]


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


class Lesson(TypedDict):
    title: str
    step: list[Step]


def builtin_lesson(name: str) -> Lesson:
    return read_lesson(bundled(f"course/lessons/{name}.toml"))


@lru_cache(maxsize=16)
def read_lesson(text: str) -> Lesson:
    if len(text) > MAX_LESSON:
        raise LabError(f"A lesson can have up to {MAX_LESSON:,} characters.")
    try:
        lesson = checked(tomllib.loads(text), Lesson, "The lesson")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        quotes = ' Use straight quotes (") around values.' if re.search("= *[“‘„]", text) else ""
        raise LabError(f"The lesson is not valid TOML: {error}.{quotes}") from None
    if not 1 <= len(lesson["step"]) <= MAX_STEPS:
        raise LabError(f"A lesson has from 1 to {MAX_STEPS} steps.")
    for_each_step(lesson, _check_step)
    return lesson


def for_each_step(lesson: Lesson, check: Callable[[Step], None]) -> None:
    for number, step in enumerate(lesson["step"], 1):
        try:
            check(step)
        except LabError as error:
            raise LabError(f"The lesson, step {number}: {error}") from None


def several(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def is_question(step: Step) -> bool:
    return "answer" in step or "choices" in step


def is_reading(step: Step) -> bool:
    """Nothing completes such a step but moving on."""
    return not is_question(step) and not step.keys() & {"done", "goal", "check"}


def goal_is_met(step: Step, facts: Facts) -> bool:
    conditions = map(_condition, several(step.get("goal", [])))
    return all(compare(facts(name), value) for name, compare, value in conditions)


def _condition(text: str) -> tuple[str, Callable[[Any, Any], bool], float | str]:
    match = re.fullmatch(rf"\s*(\w+)\s*({'|'.join(COMPARISONS)})\s*(\S+)\s*", text)
    if not match:
        raise LabError(f'A goal reads like "episodes >= 20", not "{clipped(text)}".')
    name, sign, value = match.groups()
    _check_fact(name)
    if name in NUMBER_FACTS:
        return name, COMPARISONS[sign], ANY_NUMBER.read(value, name)
    if sign not in ("=", "==", "!="):
        raise LabError(f"{name} is a word, so compare it with = or !=.")
    return name, COMPARISONS[sign], value.strip("'\"").lower()


def _check_fact(name: str) -> None:
    if name not in (facts := NUMBER_FACTS + WORD_FACTS):
        raise LabError(f'The lab has no fact called "{clipped(name)}".{suggestion(name, facts)}')


def _check_step(step: Step) -> None:
    if len(step["text"]) > MAX_TEXT:
        raise LabError(f"A step's text can have up to {MAX_TEXT:,} characters.")
    for name in PLACEHOLDER.findall(f"{step['text']} {step.get('hint')} {step.get('answer')}"):
        _check_fact(name)
    for span in (span for part in paragraphs(step["text"]) for span in part):
        if span["kind"] == "term":
            look_up(span["target"])
    for goal in several(step.get("goal", [])):
        _condition(goal)
    if "check" in step and step["check"] not in EXERCISES:
        raise LabError(f"check is {listed(EXERCISES)}.")
    if "choices" in step and not step["choices"]:
        raise LabError("choices is empty.")
    if "choices" in step and "answer" in step and step["answer"] not in step["choices"]:
        raise LabError("The answer is not one of the choices.")
    if is_question(step) + ("check" in step) + ("done" in step) > 1:
        raise LabError("A step ends with one of a question, a check or a command done.")
