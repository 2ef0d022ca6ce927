"""Commands that choose, load and paint the map."""

import json
import re

from qlab.lab.commands.settings import RESTARTED
from qlab.lab.core import Lab
from qlab.lab.grammar import Choice, Reply, Text, command
from qlab.lab.lessons import tutor
from qlab.lab.shelf import CUSTOM, DRAWN, RANDOM, File, name_from
from qlab.running.settings import MAIN
from qlab.text.cells import MAX_SIDE
from qlab.text.errors import LabError, clipped, listed
from qlab.text.numbers import Range, counted, short
from qlab.world.grid.builtin import GRIDS, builtin_map, random_maze
from qlab.world.grid.map import KIND_NAMES, SIDE, Map
from qlab.world.grid.reading import read_map
from qlab.world.routes import shortest

GROUP = "Worlds"
MAZE_SIDE = Range(3, MAX_SIDE, whole=True)


@command(
    "grid",
    GROUP,
    Text("name"),
    help=f"Switches to {listed([*GRIDS, 'a map of your own'])}; your settings stay. "
    "/grid random [size] makes a maze from the seed.",
    restarts=True,
    examples=(*GRIDS, "random"),
    in_setup=True,
)
def grid(lab: Lab, text: str = "") -> Reply:
    state, names = lab.state, (*GRIDS, RANDOM, *lab.shelf.names("map"))
    if not text:
        return Reply(
            f"The grid is {state.place}. There is {listed(names, 'and')}.",
            {"grid": state.grid_name},
        )
    word, _, size = text.partition(" ")
    if word.lower() == RANDOM:
        side = int(MAZE_SIDE.read(size or "11", "/grid random"))
        return _enter(lab, RANDOM, random_maze(side, int(state.run.settings["seed"])))
    name = Choice(names).read(text, "/grid")
    if name == RANDOM:
        return grid(lab, name)
    if file := lab.shelf.files.get(("map", name)):
        return _enter(lab, file.base, read_map(file.text), name)
    return _enter(lab, name, builtin_map(name))


@command(
    "map",
    GROUP,
    Text("rows", long=True),
    help="Loads a map, with / between its lines, as in /map S..#/...G/step: -1. Alone, it shows "
    "the current one.",
    restarts=True,
    examples=("S..#/...G",),
    in_setup=True,
)
def map_(lab: Lab, text: str = "") -> Reply:
    if not text:
        tutor.refuse_to_reveal(lab)
        return Reply(lab.state.run.map.text.strip(), {"map": list(lab.state.run.map.rows)})
    quoted = unquoted(text)
    return load_map(lab, text if quoted is None else quoted)


@command(
    "cell",
    GROUP,
    Text("cells kind", long=True),
    help="Paints cells as floor, wall, start, goal, trap or cliff, as in /cell C3 wall or "
    "/cell B2:B5 D1 trap. What has been learned stays.",
    required=True,
    examples=("C3 wall",),
    aliases=("paint",),
    in_setup=True,
)
def cell(lab: Lab, text: str) -> Reply:
    run = lab.state.run
    *places, kind = text.replace(",", " ").split() or [""]
    if not places:
        raise LabError("/cell takes a cell and what it becomes, as in /cell C3 wall.")
    states = list(dict.fromkeys(s for place in places for s in _states(run.map, place)))
    letter = run.map.letter(kind)
    run.repaint(lab.drawn(run.map.painted(states, letter, len(run.history))))
    kind = KIND_NAMES.get(letter, letter)
    lab.changed(f"/cell {' '.join(places)} {kind}")
    subject = f"{run.map.name(states[0])} is" if len(states) == 1 else f"{len(states):,} cells are"
    return Reply(f"{subject} now {kind}; the table stays. {_route(lab)}", _data(lab), draws=True)


@command(
    "resize",
    GROUP,
    Text("rows columns"),
    help=f"Adds or cuts rows at the bottom and columns on the right, up to {MAX_SIDE}×{MAX_SIDE}.",
    required=True,
    restarts=True,
    examples=("7 7",),
    in_setup=True,
)
def resize(lab: Lab, text: str) -> Reply:
    sides = re.split(r"\s*(?:[x×,*]|by)\s*|\s+", text.lower())
    if len(sides) != 2:
        raise LabError(f'/resize takes rows and columns, as in /resize 6 9, not "{clipped(text)}".')
    height, width = (int(SIDE.read(side, "/resize")) for side in sides)
    lab.state.restart(lab.drawn(lab.state.run.map.resized(height, width)))
    lab.changed()
    return Reply(
        f"The grid is now {height}×{width}. {_route(lab)}\n{RESTARTED}", _data(lab), draws=True
    )


def load_map(lab: Lab, text: str, name: str = "") -> Reply:
    found = read_map(text)
    if not lab.for_lesson:
        name = name or name_from(found.title) or DRAWN
        name = lab.shelf.add(File("map", name, found.text, CUSTOM)).name
    return _enter(lab, CUSTOM, found, name)


def unquoted(text: str) -> str | None:
    """A script carries a whole file on one line as a JSON string."""
    try:
        return str(json.loads(text)) if text.startswith('"') else None
    except ValueError:
        return None


def _enter(lab: Lab, grid: str, map: Map, name: str = "") -> Reply:
    """`name` is the map's on the shelf, if it is there."""
    state = lab.state
    before = state.run.settings
    lab.changed()
    state.grid, state.map_name, state.from_map, state.sweeps = grid, name, dict(map.settings), 0
    state.restart(map)
    after = state.run.settings
    title = f": {map.title}" if map.title else ""
    lines = [f"{state.place}, {len(map.rows)}×{map.columns}{title}. {_route(lab)}"]
    if map.settings:
        lines.append(
            f"This map sets {listed((f'{k} {short(v)}' for k, v in map.settings.items()), 'and')}."
        )
    if reverted := [k for k in MAIN if k not in map.settings and before[k] != after[k]]:
        lines.append(f"Back to {listed((f'{k} {short(after[k])}' for k in reverted), 'and')}.")
    return Reply("\n".join([*lines, RESTARTED]), _data(lab), draws=True)


def _states(map: Map, place: str) -> list[int]:
    """One cell, or a rectangle such as B2:D5."""
    first, _, last = place.partition(":")
    rows, columns = zip(
        *(divmod(map.state(name), map.columns) for name in (first, last or first)), strict=True
    )
    return [
        row * map.columns + column
        for row in range(min(rows), max(rows) + 1)
        for column in range(min(columns), max(columns) + 1)
    ]


def _route(lab: Lab) -> str:
    world = lab.state.run.world
    if not (steps := shortest(world)):
        return "The goal is unreachable: no route leads from the start to one."
    capped = (
        f", more than the cap of {world.map.cap:,}: see /set cap" if steps > world.map.cap else ""
    )
    return f"The shortest route is {counted(steps, 'step')}{capped}."


def _data(lab: Lab) -> dict[str, object]:
    world = lab.state.run.world
    return {"map": list(world.map.rows), "shortest": shortest(world)}
