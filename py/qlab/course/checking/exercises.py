"""An exercise is data: a stub, a reference agent, and variants of it that each make one mistake.

A variant is the reference's text with `old` replaced by `new`, and then the pairs in `more`.
Where `new` has the word CONSTANT, the checker tries each of `constants` there or, if none is
listed, calculates the number that fits.
"""

import tomllib
from functools import cache, lru_cache
from typing import Any, Literal, NotRequired, TypedDict

from qlab.agents.base import ACTIONS, Agent
from qlab.text.bundled import bundled
from qlab.text.directions import MOVES
from qlab.text.numbers import short
from qlab.wire.checking import checked

EXERCISES = ("epsilon-greedy", "q-learning", "sarsa", "value-iteration", "td", "n-step-sarsa")
Subject = Literal["updates", "moves", "sweeps"]


class Mistake(TypedDict):
    says: str  # {constant} is the number, and {move} the move that has that number
    old: str
    new: str
    more: NotRequired[dict[str, str]]
    constants: NotRequired[list[float]]
    within: NotRequired[float]  # how far off it may be, as a share of the numbers that were used
    of: NotRequired[Subject]  # by default, what the exercise judges


class Exercise(TypedDict):
    judges: Subject
    stub: str
    solution: str
    mistake: list[Mistake]
    base: NotRequired[Literal["Predictor", "Planner"]]  # of the student's class, if not Agent
    also: NotRequired[list[str]]  # files of mistakes that exercises share
    moves: NotRequired[str]  # the exercise by which its moves are judged as well
    any_exploration: NotRequired[bool]
    may_wait: NotRequired[bool]
    n: NotRequired[list[int]]  # the values to give to a Parameter n: the rewards in each target
    cap: NotRequired[int]  # it is also tested on episodes that are stopped after so many steps


@cache
def read_exercise(name: str) -> Exercise:
    found = _toml(name)
    for shared in found.get("also", []):
        found["mistake"] += _toml(shared)["mistake"]
    return checked(found, Exercise, f"The exercise {name}")


def mistakes_of(exercise: Exercise, subject: Subject) -> list[Mistake]:
    return [m for m in exercise["mistake"] if m.get("of", exercise["judges"]) == subject]


def edits_of(mistake: Mistake) -> dict[str, str]:
    return {mistake["old"]: mistake["new"]} | mistake.get("more", {})


def edited(source: str, mistake: Mistake) -> str:
    for old, new in edits_of(mistake).items():
        source = source.replace(old, new)
    return source


def variant(solution: str, mistake: Mistake | None = None, constant: float = 0) -> Agent:
    """With no mistake, the reference itself."""
    namespace: dict[str, Any] = {"CONSTANT": constant}
    exec(_compiled(edited(solution, mistake) if mistake else solution), namespace)
    agent: Agent = namespace["Solution"]()
    return agent


def in_words(mistake: Mistake, constant: float) -> str:
    move = MOVES[int(constant)] if constant in ACTIONS else ""
    return mistake["says"].format(constant=short(constant), move=move)


@lru_cache(maxsize=256)
def _compiled(source: str) -> Any:
    return compile(source, "<the reference>", "exec")


def _toml(name: str) -> dict[str, Any]:
    return tomllib.loads(bundled(f"course/exercises/{name}.toml"))
