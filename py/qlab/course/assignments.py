"""Assignments: their questions, the copy that students get, and how two versions correspond."""

import json
import tomllib
from contextlib import suppress
from typing import Any

from qlab.course.lessons import Lesson, Step, several
from qlab.wire.marks import QuestionKind

# What a student's copy keeps of a step. A key that is not listed here never reaches a student.
PUBLIC = (
    *("setup", "vary", "free", "text", "command", "show", "goal", "choices", "asks", "essay"),
    *("points", "stub", "cases"),
)
ASKED = ("text", "vary", "free", "goal", "choices", "stub")  # a change to these is a new version


def is_assignment(lesson: Lesson) -> bool:
    return any("points" in step for step in lesson["step"])


def is_teachers_copy(lesson: Lesson) -> bool:
    return is_assignment(lesson) and not lesson.get("handout")


def questions_of(lesson: Lesson) -> list[int]:
    """The numbers of the steps that have points. Steps count from 0."""
    return [number for number, step in enumerate(lesson["step"]) if "points" in step]


def kind_of(step: Step) -> QuestionKind:
    if step.get("essay"):
        return "essay"
    if "stub" in step:
        return "code"
    return "puzzle" if "free" in step else "answer"


def handout_text(lesson: Lesson, additions: dict[int, dict[str, str]]) -> str:
    """The students' file. It is written afresh, so it has none of the teacher's comments."""
    head = {key: value for key, value in lesson.items() if key != "step"} | {"handout": True}
    tables = [_lines(head)]
    for number, step in enumerate(lesson["step"]):
        whole = {**step, **additions.get(number, {})}
        tables.append("[[step]]\n" + _lines({key: whole[key] for key in PUBLIC if key in whole}))
    return "\n".join(tables)


def is_same_assignment(one: Lesson, other: Lesson) -> bool:
    return one["title"].casefold().split() == other["title"].casefold().split()


def counterparts(lesson: Lesson, other: Lesson) -> dict[int, int]:
    """For each question of a lesson that another version has too, its step in that version.

    Equal questions are paired first, then those with equal texts, stubs or goals. If the versions
    have as many questions of a kind left over, those are paired in order.
    """
    found: dict[int, int] = {}
    ours, theirs = lesson["step"], other["step"]

    def left(kind: str) -> tuple[list[int], list[int]]:
        mine = [n for n in questions_of(lesson) if n not in found and kind_of(ours[n]) == kind]
        free = [n for n in questions_of(other) if n not in found.values()]
        return mine, [n for n in free if kind_of(theirs[n]) == kind]

    for kind in dict.fromkeys(map(kind_of, ours)):
        for keys in (("setup", *ASKED), ("text",), ("stub",), ("goal",)):
            for number in left(kind)[0]:
                wanted = _asked(ours[number], keys)
                alike = [n for n in left(kind)[1] if _asked(theirs[n], keys) == wanted]
                if alike and any(wanted):
                    found[number] = alike[0]
        mine, free = left(kind)
        if len(mine) == len(free):
            found |= zip(mine, free, strict=True)
    return dict(sorted(found.items()))


def is_alike(step: Step, other: Step, keys: tuple[str, ...]) -> bool:
    return _asked(step, keys) == _asked(other, keys)


def _asked(step: Step, keys: tuple[str, ...]) -> list[Any]:
    values: list[Any] = [step.get(key, []) for key in keys]
    return [
        [text.split() for text in several(value)] if isinstance(value, str | list) else value
        for value in values
    ]


def _lines(table: dict[str, Any]) -> str:
    return "".join(f"{key} = {_toml(value)}\n" for key, value in table.items())


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{_toml(key)} = {_toml(x)}' for key, x in value.items())} }}"
    if isinstance(value, str) and {*value} & {"\n", "\\"}:
        literal = f"'''\n{value}'''"  # as a person would write it
        with suppress(tomllib.TOMLDecodeError):
            if tomllib.loads(f"text = {literal}") == {"text": value}:
                return literal
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
