"""Whether what a student typed is the answer to a step's question."""

import math
import re
from contextlib import suppress

from qlab.course.goals import ANY_NUMBER, Facts
from qlab.course.lessons import Step
from qlab.course.markup import PLACEHOLDER
from qlab.text.errors import LabError, listed
from qlab.text.numbers import ONE_OVER_N, exact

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


def is_right(text: str, step: Step, facts: Facts) -> bool:
    right = step["answer"]
    if "choices" in step:
        return text == right
    if isinstance(right, str) and (match := PLACEHOLDER.fullmatch(right)):
        right = facts(match[1])
    if right == ONE_OVER_N:
        right = exact(ONE_OVER_N)
    number, unit = None if isinstance(right, str) else right, ""
    if isinstance(right, str):
        if _words(text) == _words(right):
            return True
        with suppress(LabError):
            number, unit = _quantity(right)
    if number is None:
        return False
    given, given_unit = _quantity(text)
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
