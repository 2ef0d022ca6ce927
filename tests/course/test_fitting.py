"""A phone shows the picture, a step's text, its buttons and the reply together."""

from itertools import pairwise

import pytest

from qlab.course.lessons import LESSONS, builtin_text, parts_of, read_lesson
from qlab.course.markup import plain

MAX_TEXT, MAX_HINT, MAX_CHOICE = 300, 130, 55


def steps_of(name):
    return read_lesson(builtin_text(name))["step"]


def shown(text):
    """With a long number for each fact. test_lessons.py measures the texts with their real facts."""
    return plain(text, lambda name: "-0.01234")


@pytest.mark.parametrize("name", LESSONS)
def test_each_step_is_short(name):
    for number, step in enumerate(steps_of(name), 1):
        assert len(shown(step["text"])) <= MAX_TEXT, number
        assert len(shown(step["text"]).splitlines()) <= 2, number
        assert len(shown(step.get("hint", ""))) <= MAX_HINT, number
        assert all(len(choice) <= MAX_CHOICE for choice in step.get("choices", [])), number


@pytest.mark.parametrize("name", LESSONS)
def test_the_chart_is_shown_in_the_step_after_each_comparison_and_in_no_other(name):
    steps = steps_of(name)
    assert parts_of(steps[0]) not in ([], ["chart"])
    for before, step in pairwise(steps):
        assert ("chart" in parts_of(step)) == before.get("done", "").startswith("/compare")
