"""A student's own numbers: the seed and the `vary` values that their ID gives."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from hashlib import sha1
from typing import NamedTuple

from qlab.course.goals import Value
from qlab.course.ids import id_key
from qlab.course.lessons import Step, read_lesson, several
from qlab.lab.grammar import command_name
from qlab.lab.lessons.spare import CONFIGURING
from qlab.lab.shelf import Shelf
from qlab.running.settings import SETTINGS
from qlab.text.numbers import exact

CHOOSING = ("reset", "world", "map", "agent")  # these would undo a choice of world or agent
NAMED = ("world", "grid", "agent")  # these vary by name, and all else is a setting


class Variation(NamedTuple):
    seed: int
    values: tuple[tuple[str, Value], ...]


def variation_for(id: str, options: Mapping[str, list[Value]]) -> Variation:
    """Equal lists under one name give a student the same value in every question.

    Hand-ins depend on this, so it is part of the stored format.
    """

    def draw(name: str, count: int) -> int:
        digest = sha1(f"{name} {id_key(id)}".encode(), usedforsecurity=False).digest()
        return int.from_bytes(digest) % count

    values = tuple((name, found[draw(name, len(found))]) for name, found in options.items())
    return Variation(1 + draw("seed", int(SETTINGS["seed"].range.high)), values)


def steps_of(shelf: Shelf) -> list[Step]:
    """The open lesson's, with the student's own numbers in their set-ups."""
    course = shelf.course
    return own_steps(shelf.lesson_text(course.lesson), course.id) if course.lesson else []


@lru_cache(maxsize=8)
def own_steps(lesson: str, id: str) -> list[Step]:
    steps = read_lesson(lesson)["step"]
    if not any("vary" in step for step in steps):
        return steps
    return [
        step | {"setup": set_up_with(step, variation_for(id, step.get("vary", {})))}
        for step in steps
    ]


def set_up_with(step: Step, variation: Variation, free: Mapping[str, float] = {}) -> list[str]:
    """The values come after the commands that would replace them, and before any training."""
    values = {name: x for name, x in variation.values if name in step.get("vary", {})}
    texts = []
    for text in several(step.get("setup", [])):
        texts += [text, f"/seed {variation.seed}"] if command_name(text) == "reset" else [text]
    names = [f"/{name} {values.pop(name)}" for name in NAMED if name in values]
    settings = [f"/set {name} {_typed(value)}" for name, value in {**values, **free}.items()]
    return _inserted(settings, _inserted(names, texts, CHOOSING), CONFIGURING)


def _inserted(new: list[str], texts: list[str], after: Iterable[str]) -> list[str]:
    place = max((n for n, text in enumerate(texts, 1) if command_name(text) in after), default=0)
    return [*texts[:place], *new, *texts[place:]]


def _typed(value: Value) -> str:
    return value if isinstance(value, str) else exact(value)
