"""What each view shows in each cell of a map. The page paints this, and the terminal prints it."""

import math
from collections.abc import Sequence
from itertools import chain, compress, count
from operator import eq
from typing import Literal

from qlab.lab.state import State
from qlab.lab.views.reading import Reading, path_of
from qlab.running.mistakes import QTable
from qlab.text.numbers import counted, short, signed
from qlab.wire.packing import encoded
from qlab.wire.pictures import FULL, HIDDEN, Board, Jump, Picture, Scene, Special
from qlab.world.grid.map import Map, Payout
from qlab.world.grid.reading import read_map
from qlab.world.grid.rules import GridTable

MAX_LABELLED = 26  # cells a side
WITH_ARROWS = ("arrows", "q", "error", "sweeps", "evaluated", "chances")
MAX_JUMPS = 12  # more arrows than this would hide the grid


def grid_of(state: State) -> GridTable:
    assert isinstance(state.run.world, GridTable)
    return state.run.world


def scene_of(map: Map) -> Scene:
    moving = ["Arrow keys play a move."]
    if map.king:
        moving.append("Home, Page Up, End and Page Down play the diagonal moves.")
    if map.exits:
        moving.append("On an ending, Enter or Space exits.")
    return Scene(
        name="The grid",
        move_keys=" ".join(moving),
        keys="Shift and an arrow key reads a cell. While you edit the map, arrow keys choose a "
        "cell and Space paints it. The command /status gives the whole grid as text.",
        look=map.look,
        grid=board_of(map),
    )


def board_of_text(text: str) -> Board:
    return board_of(read_map(text))


def board_of(map: Map) -> Board:
    specials, jumps = {}, _jumps(map)
    drawn = jumps if len(jumps) <= MAX_JUMPS else []
    for letter, pay in map.payouts.items():
        if letter not in ".S":
            ending: Literal["goal", "trap"] = "goal" if letter in map.goals else "trap"
            specials[letter] = Special(
                kind=ending if pay.ends else "cliff" if letter == "C" else "pay",
                label="" if pay.jump and drawn else _pays(pay),
            )
    return Board(
        title=map.title,
        rows=list(map.rows),
        look=map.look,
        updraft=list(map.updraft),
        specials=specials,
        moves=8 if map.king else 4,
        exits=map.exits,
        jumps=drawn,
    )


def _pays(pay: Payout) -> str:
    return signed(pay.reward) + (f"±{short(pay.sd, 2)}" if pay.sd else "")


def _jumps(map: Map) -> list[Jump]:
    return [
        Jump(s=s, to=map.state(pay.jump), label=_pays(pay))
        for letter, pay in map.letters.items()
        if pay.jump
        for s, found in enumerate(map.cells)
        if found == letter
    ]


def picture_of(state: State, table: QTable, max_labelled: int = MAX_LABELLED) -> Picture:
    run, view, world, reading = state.run, state.view, grid_of(state), Reading(state, table)
    moves, rows = len(world.moves), reading.q
    if world.map.exits:  # an exit's one value stands for all the moves of its cell
        rows = [row if row[1:] else [*row] * moves for row in rows]
    numbers = [*chain.from_iterable(rows)] if view == "q" else reading.values
    actions = [q for s in world.states for q in rows[s]] if view == "q" else []
    rewards = [world.map.payouts[letter] for letter in set(world.map.cells) - {"#"}]
    values = [*map(reading.values.__getitem__, world.states)]
    scale = reading.scale(values, actions, [pay.reward for pay in rewards if pay.ends])
    shades = scale.shades(numbers)
    if view == "hidden":
        for s, seen in enumerate(run.seen):
            if not seen and s not in (world.start, run.s):
                shades[s] = HIDDEN
    labels: list[str] = []
    if view not in ("arrows", "path") and max(world.shape) <= max_labelled:
        is_chance = view == "chances"
        labels = reading.row_labels(chain(*rows)) if is_chance else reading.labels(numbers)
    picture = reading.picture(scale, shades, labels, _summary(state, reading))

    arrows = wrong = b""
    if view == "optimal":
        arrows = _bits(reading.policy)
    elif view in WITH_ARROWS or (view == "values" and run.kind == "planner"):
        arrows = _greedy_arrows(rows)
    if view == "error" and reading.right:
        wrong = bytes(own & ~right for own, right in zip(arrows, _bits(reading.right), strict=True))
    picture["arrows"], picture["wrong"] = encoded(arrows), encoded(wrong)
    picture["sizes"] = encoded(_sizes(reading, rows, moves, scale.limit))
    picture["path"], picture["outcome"] = _path(state, table) if view == "path" else ([], "")
    return picture


def _sizes(reading: Reading, rows: Sequence[Sequence[float]], moves: int, top: float) -> bytes:
    """Of each move's arrow, where it stands for a chance or a trace."""
    if reading.view == "traces" and reading.is_by_action:
        sizes = bytearray(moves * len(rows))
        for s in compress(count(), reading.values):
            for a, trace in enumerate(reading.row(s)):
                sizes[moves * s + a] = math.ceil(min(abs(trace) / top, 1) * FULL)
        return bytes(sizes)
    if reading.is_about_a_policy:
        chances = [*chain.from_iterable(rows)]
        known = {chance: round(min(max(chance, 0), 1) * FULL) for chance in set(chances)}
        return bytes(map(known.__getitem__, chances))
    return b""


def _path(state: State, table: QTable) -> tuple[list[int], str]:
    found, blank = path_of(state.run, table)
    if blank:
        return found.states[: found.states.index(blank[0]) + 1], "unknown"
    is_exit = found.outcome != "loop" and grid_of(state).map.exits  # that step stays in its cell
    return found.states[:-1] if is_exit else found.states, found.outcome


def _bits(moves: list[list[int]]) -> bytes:
    return bytes(sum(1 << a for a in chosen) for chosen in moves)


def _greedy_arrows(rows: Sequence[Sequence[float]]) -> bytes:
    """All cells at once, for speed: one large number holds a byte for each."""
    best = [*map(max, rows)]
    columns = enumerate(zip(*rows, strict=True))
    return sum(int.from_bytes(bytes(map(eq, q, best))) << a for a, q in columns).to_bytes(len(rows))


def _summary(state: State, reading: Reading) -> str:
    world = grid_of(state)
    [start] = reading.labels([reading.values[world.start]])
    name, cells = world.map.name, world.map.cells
    parts = [
        f"{len(world.map.rows)} rows by {world.map.columns} columns, {state.view} view",
        f"The start is {name(world.start)}, where {reading.words.measure} is {start}",
    ]
    if state.view != "hidden":
        for noun, letters in (
            ("goal", world.map.goals),
            ("trap", "X"),
            ("cliff", "C"),
            ("wall", "#"),
        ):
            if number := sum(map(cells.count, letters)):
                places = (
                    [name(s) for s, c in enumerate(cells) if c in letters] if number < 13 else []
                )
                parts.append(counted(number, noun) + (f" at {', '.join(places)}" if places else ""))
        for jump in _jumps(world.map)[:4]:
            parts.append(f"{name(jump['s'])} jumps to {name(jump['to'])} and pays {jump['label']}")
    if reading.agent is not None:
        parts.append(f"The agent is on {name(reading.agent)}")
    return ". ".join(parts) + "."
