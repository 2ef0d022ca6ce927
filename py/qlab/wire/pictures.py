"""What the page needs to draw a world."""

from typing import Literal, TypedDict

HIDDEN, ZERO = 255, 127  # shades run from 0 (most negative) through ZERO to 254


class Special(TypedDict):
    kind: Literal["goal", "trap", "cliff", "pay"]
    label: str


class Board(TypedDict):
    title: str
    rows: list[str]
    look: str
    updraft: list[int]
    specials: dict[str, Special]


class Picture(TypedDict):
    view: str
    legend: str
    ticks: list[str]  # top to bottom
    sign: Literal["both", "positive", "negative"]
    shades: str  # base64: a byte a cell, or four in the q view
    labels: list[str]  # likewise; empty on a grid too large to read them
    arrows: str  # base64, a byte a cell: bits 0–3 are moves, bits 4–7 mark them wrong
    path: list[int]
    outcome: str
    summary: str


class Step(TypedDict):
    s: int
    a: int
    moved: int
    entered: int
    label: str


class Walker(TypedDict):
    s: int
    steps: int
    last: Step | None
