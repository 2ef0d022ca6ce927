"""The lab that a question is about. It is built from the assignment alone, on a spare lab.

A student's card and the teacher's marking both read it, so they cannot disagree.
"""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from qlab.course.assignments import ASKED, is_alike, kind_of
from qlab.course.goals import Condition, Facts, Value
from qlab.course.lessons import Step, goal_of, read_lesson, several
from qlab.course.markup import paragraphs
from qlab.lab.core import Lab
from qlab.lab.grammar import command_name, parse
from qlab.lab.lessons.differences import shown
from qlab.lab.lessons.facts import Configuration, configuration, facts_of
from qlab.lab.lessons.step_commands import allowed_in_set_up, suggested
from qlab.lab.lessons.variations import Variation, set_up_with, variation_for
from qlab.text.errors import listed
from qlab.wire.prose import Node


class Question(NamedTuple):
    """A step of an assignment, as one student has it."""

    lesson: str  # the assignment's text
    number: int
    variation: Variation

    @property
    def step(self) -> Step:
        return read_lesson(self.lesson)["step"][self.number]


class Reference(NamedTuple):
    facts: Facts
    configuration: Configuration


def question_for(id: str, lesson: str, number: int) -> Question:
    return Question(lesson, number, variation_for(id, options_of(lesson, number)))


def steps_up_to(lesson: str, number: int) -> list[Step]:
    """The steps whose set-ups make this one's lab: those since the last /reset."""
    steps = read_lesson(lesson)["step"][: number + 1]
    names = [[*map(command_name, several(step.get("setup", [])))] for step in steps]
    return steps[max((n for n, found in enumerate(names) if "reset" in found), default=0) :]


def is_unchanged(lesson: str, number: int, other: str, other_number: int) -> bool:
    """Whether two versions ask the same. A set-up that the question builds on is part of it."""
    ours, theirs = steps_up_to(lesson, number), steps_up_to(other, other_number)
    if not is_alike(ours[-1], theirs[-1], ASKED):
        return False
    ours, theirs = ([s for s in steps if s.keys() & {"setup", "vary"}] for steps in (ours, theirs))
    is_same_lab = len(ours) == len(theirs) and all(
        is_alike(*pair, ("setup", "vary")) for pair in zip(ours, theirs, strict=True)
    )
    return is_same_lab or kind_of(read_lesson(lesson)["step"][number]) in ("code", "essay")


def options_of(lesson: str, number: int) -> dict[str, list[Value]]:
    steps = steps_up_to(lesson, number)
    return {name: values for step in steps for name, values in step.get("vary", {}).items()}


def text_for_the_class(lesson: str, number: int) -> list[Node]:
    """A value that varies is shown with all its options. Any other fact is left out."""
    options = options_of(lesson, number)

    def fact(name: str) -> str:
        return listed(map(shown, options[name])) if name in options else "…"

    return paragraphs(read_lesson(lesson)["step"][number]["text"], fact)


def commands_for(question: Question, free: Mapping[str, float] = {}) -> list[str]:
    *earlier, last = steps_up_to(question.lesson, question.number)
    texts = [text for step in earlier for text in set_up_with(step, question.variation)]
    texts += set_up_with(last, question.variation, free)
    is_seeded = texts and command_name(texts[0]) == "reset"
    return allowed_in_set_up(texts if is_seeded else [f"/seed {question.variation.seed}", *texts])


def working_of(step: Step) -> list[str]:
    """The commands after which a typed answer's fact is read."""
    texts = [text for text in suggested(step) if parse(text)[0].in_setup]
    return texts + allowed_in_set_up(several(step.get("solution", [])))


def built(commands: Sequence[str]) -> Lab:
    """Its shelf is empty, so the user's files cannot change its numbers."""
    spare = Lab()
    spare.shelf.course.lesson, spare.for_lesson = "", True
    for text in commands:
        spare.run_at_once(text)
    return spare


def reference(user: Lab, commands: Sequence[str]) -> Reference:
    """The spare lab runs without disturbing the user's."""
    with user.state.program.undisturbed():
        found = _reference(tuple(commands))

    def fact(name: str) -> Value:
        with user.state.program.undisturbed():
            return found.facts(name)

    return found._replace(facts=fact)


@lru_cache(maxsize=16)
def _reference(commands: tuple[str, ...]) -> Reference:
    spare = built(commands)
    return Reference(cache(facts_of(spare)), configuration(spare))


def unmet(user: Lab, question: Question, free: Mapping[str, float]) -> dict[Condition, Value]:
    """The parts of a puzzle's goal that do not hold with these values, with what the lab has."""
    facts = reference(user, commands_for(question, free)).facts
    return {c: facts(c.name) for c in goal_of(question.step) if not c.holds(facts)}
