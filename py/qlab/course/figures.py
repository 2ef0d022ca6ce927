"""Sutton and Barto's figures. Each is a file of ordinary commands, and holds no result."""

import re
import tomllib
from functools import cache
from typing import Literal, NotRequired, TypedDict

from qlab.text.bundled import bundled
from qlab.text.errors import LabError, clipped, listed
from qlab.wire.checking import checked
from qlab.wire.figure import Axes

FIGURES = (
    *("2.2", "2.3", "2.4", "3.2", "3.5", "4.1", "4.3", "5.1", "5.2", "example 6.2"),
    *("example 6.5", "example 6.6", "6.3", "6.5", "7.2", "8.2", "8.4", "8.5", "12.6"),
)
EXAMPLE = "example "
Summary = Literal["late", "last", "lowest", "highest"]


class Stage(TypedDict):
    """Some commands, after which the states' values are one line of a chart."""

    label: str
    commands: list[str]


class PanelRecipe(TypedDict):
    """With no axes it is the world's picture. With axes it is a /compare line, or has stages."""

    heading: str
    commands: NotRequired[list[str]]
    stage: NotRequired[list[Stage]]
    darkest: NotRequired[float]  # the size of value with the darkest shade, so that panels agree
    axes: NotRequired[Axes]
    key: NotRequired[list[str]]  # a name for each line of the comparison
    summary: NotRequired[Summary]  # the number that the reply gives for each line


class Recipe(TypedDict):
    title: str
    caption: str
    runs: NotRequired[int]  # it replaces {runs} in the commands
    book_runs: NotRequired[int]
    across: NotRequired[int]
    setup: list[str]
    panel: list[PanelRecipe]


@cache
def recipe_of(name: str) -> Recipe:
    text = bundled(f"course/figures/{name.replace(' ', '-')}.toml")
    return checked(tomllib.loads(text), Recipe, full_name(name))


def full_name(name: str) -> str:
    return name.capitalize() if name.startswith(EXAMPLE) else f"Figure {name}"


def title_of(name: str) -> str:
    return f"{full_name(name)}: {recipe_of(name)['title']}"


def find(typed: str) -> str:
    """A number alone is the figure's, or else the example's."""
    pattern = r"(?:(e[a-z]*)|f[a-z]*)?[\s.:_-]*(\d{1,3})(?:\s*[.,:_ -]\s*(\d{1,3}))?\.?"
    match = re.fullmatch(pattern, typed.lower().strip("\"' "))
    if not match:
        raise LabError(
            f'/figure takes a number, not "{clipped(typed)}". Try /figure 6.5 or '
            "/figure example 6.5. /figure lists them."
        )
    is_example, chapter, place = match[1], int(match[2]), int(match[3] or 0)
    number = f"{chapter}.{place}" if match[3] else str(chapter)
    for name in [EXAMPLE + number] if is_example else [number, EXAMPLE + number]:
        if name in FIGURES:
            return name

    def distance(name: str) -> tuple[int, int]:
        other_chapter, other_place = map(int, name.removeprefix(EXAMPLE).split("."))
        return abs(other_chapter - chapter), abs(other_place - place)

    near = (f"/figure {name}" for name in sorted(FIGURES, key=distance)[:3])
    raise LabError(
        f"The lab has no {full_name(EXAMPLE + number if is_example else number)}. "
        f"The nearest are {listed(near, 'and')}. /figure lists them all."
    )
