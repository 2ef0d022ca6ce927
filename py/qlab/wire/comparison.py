"""What the page needs to draw a comparison."""

from typing import Literal, TypedDict

from qlab.wire.pictures import Board

METRICS = ("return", "steps", "success", "value")


class Band(TypedDict):
    mean: str  # packed, as is the next
    half: str


class SeriesView(TypedDict):
    label: str
    error: str
    cells: list[str]
    bands: dict[str, Band]
    path: list[int]
    caption: str
    sweep: str
    point: list[float]  # the parameter if the agent has it, the final figure and its half-width


class Comparison(TypedDict):
    title: str
    x: str  # packed
    columns: list[str]
    series: list[SeriesView]
    optimal: float | None
    swept: str
    metric: Literal["return", "steps"]  # the one to show first, and against the parameter
    verdict: str
    board: Board | None  # for the paths, on a map
