"""What the page needs to draw a world.

A `Scene` holds what learning never changes, so it is sent once. A `Picture` holds the rest.
"""

from typing import Literal, NotRequired, TypedDict

HIDDEN, ZERO = 255, 127  # shades run from 0 (most negative) through ZERO to 254
BEST, WRONG, UNSURE = 1, 2, 4  # the flags of an action
NO_ACTION = 255
FULL = 100  # the size of the arrow of a chance, or a trace, of 1

# The most that one picture holds.
MAX_ARMS = 200
MAX_NODES, MAX_CHOICES, MAX_EDGES = 20, 40, 60
MAX_BARS, MAX_LANES = 400, 100
MAX_PANELS, MAX_PLACES = 6, 100  # on show at once, and along a side
MAX_ROWS = 500

# The half of the colours that a scale uses. "negative" shades errors, which are above 0.
Signs = Literal["both", "positive", "negative", "below zero"]
Tint = Literal["value", "chance", "trace"]  # what the shades stand for


class Special(TypedDict):
    kind: Literal["goal", "trap", "cliff", "pay"]
    label: str


class Jump(TypedDict):
    s: int
    to: int
    label: str


class Board(TypedDict):
    title: str
    rows: list[str]
    look: str
    updraft: list[int]
    specials: dict[str, Special]
    moves: Literal[4, 8]
    exits: bool  # an ending is stood on, and has a value
    jumps: list[Jump]


class Arms(TypedDict):
    s: int
    names: list[str]
    spreads: list[float]  # the standard deviation of each action's reward
    truth: str  # what to call the right answers


class Node(TypedDict):
    name: str
    x: float  # from 0 to 1, as is y
    y: float
    ends: bool
    starts: bool


class Edge(TypedDict):
    to: int
    chance: str  # empty if it is certain
    reward: str  # empty if it is 0


class Choice(TypedDict):
    s: int
    name: str
    edges: list[Edge]
    at: list[float]  # x and y, as a node has. If it is empty, the drawing finds a place.


class Graph(TypedDict):
    nodes: list[Node]
    choices: list[Choice]  # in the order of their states


class Bars(TypedDict):
    order: str  # packed: the states, from left to right
    names: list[str]  # in that order
    endings: list[int]  # positions in that order
    lanes: list[str]  # the actions' names, from the bottom up
    is_amount: bool  # the actions are numbers


class Axis(TypedDict):
    title: str
    labels: list[str]


class Sign(TypedDict):
    panel: int
    cell: int  # -1 if the agent carries it
    text: str


class Panels(TypedDict):
    rows: Axis
    columns: Axis
    titles: list[str]
    at_once: int  # how many panels are on show
    panels: str  # packed: each state's panel, or -1 if it has no place
    cells: str  # packed: each state's cell, counted along the rows
    endings: list[int]
    actions: list[str]
    walls: list[list[int]]  # pairs of cells
    signs: list[Sign]


class Listing(TypedDict):
    states: int


class Scene(TypedDict):
    """It has one of the last six keys."""

    name: str  # for a screen reader, as is the help on keys
    move_keys: str
    keys: str
    look: str  # of the agent
    grid: NotRequired[Board]
    arms: NotRequired[Arms]
    graph: NotRequired[Graph]
    bars: NotRequired[Bars]
    panels: NotRequired[Panels]
    table: NotRequired[Listing]


class Entries(TypedDict):
    """Some actions of each state on show, one state after another."""

    counts: str  # packed: how many each state has
    codes: str  # packed: an action's number, its lane, or its place in the scene's actions
    flags: str  # base64
    numbers: str  # packed. It is empty unless the view shows each action, as are the next two.
    shades: str  # base64
    labels: list[str]


class Column(TypedDict):
    title: str
    texts: list[str]
    ranks: list[int]  # to sort by


class Sheet(TypedDict):
    columns: list[Column]  # the first names the state, and the second is shaded
    shown: int  # in any order, this many of the rows are the first of all the world's states
    agent: str  # a sentence on where it is


class Picture(TypedDict):
    view: str
    is_by_action: bool  # each action has a number
    legend: str
    best: str  # what a key calls the best action
    ticks: list[str]  # top to bottom
    sign: Signs
    tint: Tint
    summary: str
    shades: str  # base64: a byte for each state on show. In a map's q view, one for each move.
    labels: list[str]  # likewise; empty where there are too many to read

    # On a map, where every cell is on show.
    arrows: NotRequired[str]  # base64: a byte a cell, and a bit a move
    wrong: NotRequired[str]  # likewise
    sizes: NotRequired[str]  # base64: a byte a move, for its chance or its trace
    path: NotRequired[list[int]]
    outcome: NotRequired[str]

    # In any other world.
    states: NotRequired[str]  # packed: those on show
    numbers: NotRequired[str]  # packed
    entries: NotRequired[Entries]
    truths: NotRequired[str]  # packed: the right answer for each arm
    axis: NotRequired[str]  # what the bars are
    columns: NotRequired[int]  # of bars. If there are more states, neighbours share a column.
    firsts: NotRequired[str]  # base64: in panels, the code of each state's first best action
    sheet: NotRequired[Sheet]


class Step(TypedDict):
    s: int
    a: int
    moved: int
    entered: int
    action: str
    state: str
    reward: str
    table: Literal["Q", "V"]  # the one that it changed
    label: str  # that change, if the step is to be shown


class Walker(TypedDict):
    s: int | None  # a planner is nowhere
    steps: int
    last: Step | None
