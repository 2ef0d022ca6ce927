"""Everything that passes between the page and a worker, as JSON.

The page checks what it receives against these shapes, because an agent's code can forge it.
"""

import re
from typing import Any, Literal, NotRequired, TypedDict

from qlab.wire.card import LessonView
from qlab.wire.comparison import Comparison
from qlab.wire.figure import Figure
from qlab.wire.marks import Marks, Work
from qlab.wire.patching import Splice
from qlab.wire.pictures import Picture, Scene, Walker

MAX_FILE = 60_000_000  # bytes in a file that the lab will open
MAX_COMMAND = 250_000  # characters, enough for an agent's file in quotes
MAX_ANSWER = 20_000  # characters in an essay
LINK_MARK = "#lab="  # starts a link that holds a saved lab; the others hold commands
ANY_LINK = re.compile(rf"{LINK_MARK}|(?i:#(?:run|show)(?:=|%3D))")
Downloads = Literal["allowed", "blocked", "unknown"]  # a sandboxed frame can block them


def split_command(text: str) -> tuple[str, str]:
    """A command's name, in lower case and without its slash, and the rest of the line."""
    text = text.strip().lstrip("\ufeff")
    # The words of a Markdown link come before its address.
    if ANY_LINK.search(text if text.startswith(("[", "<", ">")) else text.split(" ", 1)[0]):
        return "open", text
    match = re.match(r"[/\\]?\s*([^\W\d]*)\s*[=:]?\s*", text)
    assert match
    return match[1].lower(), text[match.end() :]


class Attachment(TypedDict):
    name: str
    data: str  # base64
    problem: NotRequired[str]  # why the page could not read it; it then has no data


class OtherShelf(TypedDict):
    texts: list[str]
    drafts: dict[str, str]
    saved: float  # the time


class Request(TypedDict):
    text: str
    file: NotRequired[Attachment]
    files: NotRequired[list[Attachment]]  # hand-ins for /mark
    name: NotRequired[str]  # the command that the text runs, however it is spelt; the page sets it
    gesture: NotRequired[str]  # requests of one drag or stroke share one undo entry
    drafts: NotRequired[dict[str, str]]  # what was typed in the editor and is not on the shelf yet
    # With these two it is no command: it brings the homework that other tabs have saved.
    tabs: NotRequired[list[OtherShelf]]
    typed: NotRequired[float]  # the time at which the drafts were saved
    card: NotRequired[str]  # the `place` of the lesson's card on which it was pressed
    downloads: NotRequired[Downloads]  # the page finds this out for a command that may write a file


class Effect(TypedDict):
    """Something for the host to do. `name` and `data` mean what each kind needs them to."""

    kind: Literal[
        "download", "picture", "link", "offer", "pick",
        "tab", "show", "everything", "present", "focus", "suggest",
    ]  # fmt: skip
    name: str
    data: str


class Answer(TypedDict):
    ok: bool
    text: str
    more_title: str
    more: str
    effects: list[Effect]
    line: int | None  # to mark
    in_world: bool  # that line is in the world's file, and not in the agent's
    fatal: bool


class Job(TypedDict):
    kind: Literal["trial", "check", "traits", "probe", "record", "observe"]
    group: int
    seed: int
    extra: NotRequired[dict[str, Any]]  # arguments that the other jobs of its group do not share


class JobResult(TypedDict, total=False):
    value: Any
    error: str
    fatal: bool  # the interpreter should be replaced
    not_run: bool  # the error is the host's fault, as when a worker did not start


class Keys(TypedDict):
    """Which pieces of text make up the bench, the shelf, and each step of undo and redo."""

    current: list[str]
    shelf: list[str]
    undo: list[str]
    redo: list[str]


class Patch(TypedDict):
    base: str  # the key of a piece that was sent earlier
    splices: list[Splice]


class Checkpoint(Keys):
    """The whole lab as pieces of text, by key. Only the new pieces travel."""

    put: dict[str, str]
    patch: dict[str, Patch]  # new pieces that are much like old ones
    drop: list[str]


class CellRow(TypedDict):
    action: str
    numbers: list[str]
    best: bool


class Cell(TypedDict):
    s: int
    title: str
    facts: dict[str, str]  # the numbers of the state itself, by name
    heads: list[str]  # of the numbers in a row
    rows: list[CellRow]
    note: str
    working: list[str]  # a planner's lines, with their numbers


class Knob(TypedDict):
    name: str
    label: str
    help: str
    low: float
    high: float
    kind: Literal["number", "whole", "switch"]
    restarts: bool


class Controls(TypedDict):
    grid: str
    world_label: str
    on_a_map: bool
    worlds: list[str]  # the user's own
    view: str
    views: list[str]  # those that suit the agent and the world, as are the curves
    curves: list[str]
    episodes: int
    agent: str
    agents: list[str]
    own_agents: list[str]  # those that are in no family of the menu
    kind: str  # of the agent
    has_v: bool  # it keeps V, in place of Q
    followed: str  # the policy that it values, if it is given one
    can_explore: bool
    unused: list[str]  # the settings that mean nothing to its kind
    edited: bool
    caption: str  # the settings, for a picture
    values: dict[str, float]
    now: dict[str, str]  # α and ε, once they have decayed
    parameters: list[Knob]  # the agent's
    world_parameters: list[Knob]
    variables: list[str]  # what a comparison can vary, for any agent
    actions: list[str]  # the first few of the world's, whose shares a comparison can plot
    playing: bool
    speed: float | None  # steps a second; None is full speed
    undo: str
    redo: str


class Curve(TypedDict):
    kind: str
    unit: Literal["episode", "sweep"]
    first: float  # the episode of the first point
    width: int  # episodes a point
    points: str  # packed, as are the next three
    mean: str
    missed: str
    changes: str  # on a planner's error curve, the largest change of each sweep
    line: float | None
    line_label: str
    summary: str


class Move(TypedDict):
    label: str
    name: str
    command: str


class Code(TypedDict):
    key: str  # of its draft
    file: str
    source: str
    original: str
    text: str  # what the editor shows: a draft, where it differs from `source`


class WorkVersion(TypedDict):
    name: str  # as /work takes it: `draft`, or a number
    summary: str


class WorkFile(TypedDict):
    file: str
    summary: str
    in_use: bool
    versions: list[WorkVersion]


class Progress(TypedDict):
    done: float
    text: str


class Frame(TypedDict, total=False):
    """What is on show. Only the parts that changed are sent."""

    scene: Scene
    picture: Picture
    walker: Walker
    cell: Cell
    controls: Controls
    curve: Curve
    lesson: LessonView
    moves: list[Move]  # the actions that the user can choose now
    code: Code
    world_code: Code | None
    comparison: Comparison | None
    figure: Figure | None  # the stage shows this in place of the comparison
    marks: Marks | None  # while a teacher's copy is open, as is the next
    marked: list[list[Work]] | None  # by row and question
    work: list[WorkFile]


class Jobs(TypedDict):
    batch: int  # its number, which each Report repeats
    groups: list[str]  # JSON, passed on unread
    jobs: list[Job]
    is_built_in: bool  # no job can hang, so none need be reported on its own
    is_isolated: bool  # each group gets a new worker, and each job has an Allowance


class Bundle(TypedDict):
    """From a pool to one of its workers."""

    jobs: dict[str, Job]  # by number, as are the groups
    groups: dict[str, str]  # those that it has not been sent before
    is_isolated: bool


class Report(TypedDict):
    """From a pool to the lab."""

    batch: int
    results: dict[str, str]  # as workers gave them, by number
    lost: dict[str, JobResult]  # the pool's own results, for jobs that got none from a worker
    finished: bool


class FromWorker(TypedDict, total=False):
    """Any message but `printed` is also a sign of life."""

    started: bool
    unusable: str  # why the checkpoint that it was given could not be read
    waiting: Literal["stdlib", "numpy", ""]  # for the page to send that bundle
    stopping: bool  # it has heard /stop, and will run no more of the agent's steps
    printed: str
    frame: Frame
    progress: Progress
    checkpoint: Checkpoint
    jobs: Jobs
    began: bool  # it has loaded what an isolated job needs, and now runs the user's code
    results: dict[str, str]  # by number: each a JobResult as JSON, passed on unread
    failure: Literal["", "error", "fatal"]  # of the last of those jobs
    answer: Answer
    notice: Answer  # /play has ended by itself
    crashed: str
    fault: str  # the worker's own code has failed, and it can do no more


class Start(TypedDict):
    address: str
    checkpoint: Checkpoint | None
    others: list[OtherShelf]  # of tabs that were open beside the one that saved the checkpoint
    without: Literal["", "code", "bench"]  # what to leave out, because it would not start


class ToWorker(TypedDict, total=False):
    start: Start
    request: Request
    stop: bool
    point: int | None
    warm: bool  # import NumPy ahead of need
    report: Report
