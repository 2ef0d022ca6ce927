"""Whether what a student typed is the answer to a step's question."""

import math
import re

from qlab.course.goals import ANY_NUMBER, Facts, Value
from qlab.course.lessons import Step
from qlab.course.markup import PLACEHOLDER
from qlab.text.errors import LabError, listed
from qlab.text.numbers import exact

TOLERANCE = 0.0051


def chosen(text: str, choices: list[str]) -> str:
    """A choice by its words, its first words, or its letter."""
    typed = _words(text) or text
    letters = dict(zip("abcdefghij", choices, strict=False))
    found = [choice for choice in choices if _words(choice) == typed]
    found = found or ([letters[typed]] if typed in letters else [])
    found = found or [choice for choice in choices if choice.casefold().startswith(typed)]
    if len(found) != 1:
        raise LabError(
            f"Choose {listed(f'({letter}) {choice}' for letter, choice in letters.items())}."
        )
    return found[0]


def right_answer(step: Step, facts: Facts) -> str:
    def shown(value: Value) -> str:
        return value if isinstance(value, str) else exact(value)

    return PLACEHOLDER.sub(lambda match: shown(facts(match[1])), shown(step["answer"]))


def is_number(text: str) -> bool:
    """A unit may follow it."""
    try:
        _quantity(text)
    except LabError:
        return False
    return True


def is_right(text: str, step: Step, facts: Facts) -> bool:
    if "choices" in step:
        return text == step["answer"]
    right = right_answer(step, facts)
    if _words(text) == _words(right):
        return True
    if not is_number(right):
        return False
    (number, unit), (given, given_unit) = _quantity(right), _quantity(text)
    if unit and given_unit and unit != given_unit:
        return False
    return math.isclose(given, number, abs_tol=abs(step.get("tolerance", TOLERANCE)))


def _quantity(text: str) -> tuple[float, str]:
    """`12 steps.` gives 12 and `step`."""
    match = re.fullmatch(r"(.*?)((?: [^\W\d_]+)*)", _words(text))
    assert match
    return ANY_NUMBER.read(match[1], "The answer"), match[2].removesuffix("s")


def _words(text: str) -> str:
    return " ".join(text.casefold().split()).removesuffix(".")
