"""Lesson files: reading them, and saying where a mistake in one is."""

import re
import tomllib
from collections.abc import Callable
from functools import lru_cache

from qlab.course.checking.exercises import EXERCISES
from qlab.course.goals import Condition, check_fact, read_condition
from qlab.course.keys import Lesson as Lesson
from qlab.course.keys import Step as Step
from qlab.course.keys import check_keys, with_exercises
from qlab.course.markup import PLACEHOLDER, check_facts, check_terms
from qlab.text.bundled import bundled
from qlab.text.errors import LabError, listed
from qlab.wire.checking import checked
from qlab.wire.parts import parts_in

# The titles are here too, so that start-up parses no lesson for the menu.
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
    "your-world": "A world of your own",
    "two-planners": "Policy iteration or value iteration",
    "td-or-mc": "TD or Monte Carlo",
}
MAX_LESSON, MAX_TEXT, MAX_STEPS = 50_000, 3000, 60
BACKSLASHES = (
    "Between double quotes, a backslash starts a special character. "
    "Put the text between single quotes, or write two backslashes."
)
TRY_AGAIN = "Try again."  # the hint of a step that has none


def builtin_text(name: str) -> str:
    return bundled(f"course/lessons/{name}.toml")


@lru_cache(maxsize=64)
def read_lesson(text: str) -> Lesson:
    if len(text) > MAX_LESSON:
        raise LabError(f"A lesson can have up to {MAX_LESSON:,} characters.")
    try:
        lesson = checked(tomllib.loads(text), Lesson, "The lesson")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise LabError(
            f"The lesson is not valid TOML: {error}.{_likely_cause(text, str(error))}"
        ) from None
    if not 1 <= len(lesson["step"]) <= MAX_STEPS:
        raise LabError(f"A lesson has from 1 to {MAX_STEPS} steps.")
    for_each_step(lesson, _check_step)
    for_each_step(lesson, lambda step: check_keys(step, lesson))
    return with_exercises(lesson)


def _likely_cause(text: str, error: str) -> str:
    """What a chat, a web page or a word processor did to the line that TOML stopped at."""
    place = re.search(r"line (\d+), column (\d+)", error)
    number, column = map(int, place.groups()) if place else (1, 1)
    line = text.split("\n")[number - 1]
    character = line[column - 1 : column]
    if line.lstrip().startswith("```"):
        return " Delete the lines that start with ```. They are not part of the lesson."
    if not character.isascii() and not character.isprintable():
        return (
            f" Line {number} has a no-break space or another invisible character "
            f"(U+{ord(character):04X}) at column {column}. Replace each one with an ordinary space."
        )
    if "\\" in error or "hex" in error:
        return f" {BACKSLASHES}"
    if re.search("[“”‘’„]", line if place else text):
        return ' Use straight quotes (") around values.'
    return ""


def for_each_step(lesson: Lesson, check: Callable[[Step], None]) -> None:
    for number, step in enumerate(lesson["step"], 1):
        try:
            check(step)
        except LabError as error:
            raise LabError(f"The lesson, step {number}: {error}") from None


def several(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def is_question(step: Step) -> bool:
    return bool(step.keys() & {"answer", "choices", "asks"})


def is_reading(step: Step) -> bool:
    """Nothing completes such a step but moving on."""
    return not is_question(step) and not step.keys() & {"done", "goal", "check", "stub", "points"}


def goal_of(step: Step) -> list[Condition]:
    """A question ends with its answer, so a goal beside one has no effect."""
    return [] if is_question(step) else list(map(read_condition, several(step.get("goal", []))))


def free_in(step: Step) -> list[str]:
    return several(step.get("free", []))


def parts_of(step: Step) -> list[str]:
    return parts_in(",".join(several(step.get("show", []))))


def check_markup(step: Step) -> None:
    """For a lesson that is being opened. It needs the parser, which start-up must not wait for."""
    check_facts(step["text"])
    check_facts(step.get("hint", TRY_AGAIN))
    check_terms(step["text"])


def _check_step(step: Step) -> None:
    if len(step["text"]) > MAX_TEXT:
        raise LabError(f"A step's text can have up to {MAX_TEXT:,} characters.")
    for name in PLACEHOLDER.findall(str(step.get("answer"))):
        check_fact(name)
    for goal in several(step.get("goal", [])):
        read_condition(goal)
    parts_of(step)
    if "check" in step and step["check"] not in EXERCISES:
        raise LabError(f"check is {listed(EXERCISES)}.")
    if "choices" in step and not step["choices"]:
        raise LabError("choices is empty.")
    if "choices" in step and "answer" in step and step["answer"] not in step["choices"]:
        raise LabError("The answer is not one of the choices.")
    if is_question(step) + len(step.keys() & {"check", "stub", "done"}) > 1:
        raise LabError("A step ends with one of a question, a check, a stub or a command done.")
