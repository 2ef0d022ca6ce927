"""What the page needs to draw one of the book's figures. The bench keeps a figure in this form."""

from typing import NotRequired, TypedDict

from qlab.wire.pictures import Picture, Scene

MAX_PANELS, MAX_LINES = 12, 20
FAR = 1e12  # no x is this large, and a y that is larger is drawn as if it were here


class Line(TypedDict):
    label: str
    runs: int  # 0 if it is not a mean over runs
    x: str  # packed, as is the next
    y: str  # NaN where a run diverged


class Level(TypedDict):
    """A dashed line across a chart, at a value of y or of x."""

    label: str
    y: NotRequired[float]
    x: NotRequired[float]


class Axes(TypedDict):
    x: str
    y: str
    x_names: NotRequired[list[str]]  # of the places 1, 2, 3 and so on, where x is not a number
    x_range: NotRequired[list[float]]  # where the places have names
    y_range: NotRequired[list[float]]  # a line may run off it
    percent: NotRequired[bool]  # y is a share
    smooth: NotRequired[int]  # each point is drawn as the mean of this many
    named: NotRequired[bool]  # each line is named where it lies, and there is no key
    jagged: NotRequired[bool]  # its lines are drawn thin
    families: NotRequired[list[int]]  # for each line: those with the same number share a colour
    levels: NotRequired[list[Level]]


class Chart(TypedDict):
    axes: Axes
    lines: list[Line]


class StateRow(TypedDict):
    name: str
    value: float | None
    best: list[str]


class WorldPicture(TypedDict):
    scene: Scene
    picture: Picture


class Panel(TypedDict):
    """It has a chart or a world, unless it has not been made."""

    heading: str
    note: str  # on how much of it there is
    chart: NotRequired[Chart]
    world: NotRequired[WorldPicture]
    states: NotRequired[list[StateRow]]  # the numbers in the world's picture


class Figure(TypedDict):
    name: str  # as in `6.5` or `example 6.5`
    seed: int
    runs: int  # as `runs=` gives them; 0 if it has none
    title: str
    caption: str
    notes: list[str]
    commands: list[str]
    across: int  # panels in a row, where there is room
    panels: list[Panel]
    is_running: bool


def name_of(x: float, axes: Axes) -> str:
    """Nothing, if that place along the x axis goes by its number."""
    return dict(enumerate(axes.get("x_names", []), 1)).get(int(x), "")
