"""What the page needs to draw a comparison."""

from typing import TypedDict

from qlab.wire.pictures import Board

SWEEP = "sweep"  # the chart against a parameter. Each other chart is named after its measure.


class Band(TypedDict):
    mean: str  # packed, as is the next. A lost point is NaN.
    half: str


class SeriesView(TypedDict):
    label: str
    error: str  # why it failed, or how it diverged
    cells: list[str]
    bands: dict[str, Band]  # by measure
    path: list[int]
    caption: str
    sweep: str  # its line in the chart against a parameter
    point: list[float]  # the parameter if it has one, then any averaged measure and its half-width


class ChartView(TypedDict):
    button: str
    x_label: str
    y_label: str
    is_share: bool
    verdict: str


class Comparison(TypedDict):
    title: str
    x: str  # packed
    columns: list[str]
    series: list[SeriesView]
    charts: dict[str, ChartView]
    optimal: float | None
    usual: float  # a size of value that makes sense in this world
    swept: str
    measure: str  # the one that the reply is about, and that is drawn against the parameter
    metric: str  # the chart to show first
    board: Board | None  # for the paths, on a map
