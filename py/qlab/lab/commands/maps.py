"""Commands that load and paint a map."""

import re
from dataclasses import replace

from qlab.lab.commands.following import switch_policy
from qlab.lab.commands.settings import RESTARTED
from qlab.lab.commands.worlds import GROUP, enter, route_note, world_data
from qlab.lab.core import Lab
from qlab.lab.files import unquoted
from qlab.lab.grammar import Reply, Text, command
from qlab.lab.lessons import tutor
from qlab.lab.shelf import CUSTOM, DRAWN, File, name_from
from qlab.running.blueprints import MapWorld
from qlab.text.cells import MAX_SIDE
from qlab.text.errors import LabError, clipped
from qlab.world.grid.map import KIND_NAMES, SIDE, Map
from qlab.world.grid.reading import read_map
from qlab.world.policy import packed_moves, unpacked_moves

ARROW_USAGE = "/arrow takes cells and their moves, as in /arrow A1:C1 right."


@command(
    "map",
    GROUP,
    Text("rows", long=True),
    help="Loads a map, with / between its lines, as in /map S..#/...G/step: -1. /map alone shows "
    "the current map.",
    restarts=True,
    examples=("S..#/...G",),
    in_setup=True,
)
def map_(lab: Lab, text: str = "") -> Reply:
    if not text:
        tutor.refuse_to_reveal(lab)
        found = map_of(lab)
        return Reply(found.text.strip(), {"map": list(found.rows)})
    quoted = unquoted(text)
    return load_map(lab, text if quoted is None else quoted)


@command(
    "cell",
    GROUP,
    Text("cells kind", long=True),
    help="Paints cells as floor, wall, start, goal, trap or cliff, as in /cell C3 wall or /cell "
    "B2:B5 D1 trap. What has been learned is kept.",
    required=True,
    examples=("C3 wall",),
    aliases=("paint",),
    in_setup=True,
)
def cell(lab: Lab, text: str) -> Reply:
    state, run, old = lab.state, lab.state.run, map_of(lab)
    *places, kind = text.replace(",", " ").split() or [""]
    if not places:
        raise LabError("/cell takes a cell and what it becomes, as in /cell C3 wall.")
    states = list(dict.fromkeys(s for place in places for s in _states(old, place)))
    letter = old.letter(kind)
    blueprint = _drawn(lab, old, old.painted(states, letter, len(run.history), run.steps))
    table = blueprint.table(run.settings)
    kind = KIND_NAMES.get(letter, letter)
    lab.changed(f"/cell {' '.join(places)} {kind}")
    if is_kept := table.widths == run.world.widths:
        state.blueprint = blueprint
        run.repaint(table)
    else:  # an exit has one action, so its row of the table has another length
        state.restart(blueprint)
    if len(states) == 1:
        headline = f"{old.name(states[0])} is now {kind}."
    else:
        headline = f"{len(states):,} cells are now {kind}."
    if is_kept:
        text = f"{headline} The table is kept. {route_note(state)}"
    else:
        text = f"{headline} {route_note(state)}\n{RESTARTED}"
    return Reply(text, world_data(state), draws=True)


@command(
    "resize",
    GROUP,
    Text("rows columns"),
    help="Adds or removes rows at the bottom and columns on the right, up to "
    f"{MAX_SIDE}×{MAX_SIDE}.",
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
    old = map_of(lab)
    lab.state.restart(_drawn(lab, old, old.resized(height, width)))
    lab.changed()
    return Reply(
        f"The grid is now {height}×{width}. {route_note(lab.state)}\n{RESTARTED}",
        world_data(lab.state),
        draws=True,
    )


@command(
    "arrow",
    GROUP,
    Text("cells moves", long=True),
    help="Paints a policy whose value a predictor will learn, as in /arrow A1:C1 right or /arrow "
    "B2 up right. A cell with no arrow, or with /arrow B2 any, moves at random.",
    restarts=True,
    examples=("A1 right",),
    in_setup=True,
)
def arrow(lab: Lab, text: str = "") -> Reply:
    if not text:
        raise LabError(f"{ARROW_USAGE} Did you mean /view arrows?")
    state, world, drawn = lab.state, lab.state.run.world, map_of(lab)
    if not state.run.follows:
        raise LabError(
            f"Arrows give the agent a policy to follow, but {state.agent} finds its own policy. "
            "Choose /agent td or /agent policy-evaluation first."
        )
    words = text.replace(",", " ").split()
    places = [word for word in words if any(map(str.isdigit, word))]
    moves = [word for word in words if word not in places]
    if not (places and moves):
        raise LabError(ARROW_USAGE)
    states = {s for place in places for s in _states(drawn, place) if world.actions[s][1:]}
    if not states:
        raise LabError("The agent has no moves to choose from there, so an arrow has no use.")
    is_any = moves[0].lower() in ("any", "random", "none")
    chosen = [] if is_any else [world.action(min(states), move) for move in moves]
    old = unpacked_moves(world, state.policies.arrows) or (lambda s: [])
    arrows = packed_moves(world, (chosen if s in states else old(s) for s in range(world.size)))
    if state.view not in ("chances", "evaluated"):  # a planner's arrows view has its greedy moves
        state.view = "chances" if state.run.kind == "planner" else "arrows"
    return switch_policy(lab, replace(state.policies, followed="arrows", arrows=arrows))


def load_map(lab: Lab, text: str, name: str = "") -> Reply:
    found = read_map(text)
    if not lab.for_lesson:
        name = name or name_from(found.title) or DRAWN
        name = lab.shelf.add(File("map", name, found.text, CUSTOM)).name
    return enter(lab, CUSTOM, MapWorld(found), name)


def map_of(lab: Lab) -> Map:
    if not isinstance(lab.state.blueprint, MapWorld):
        raise LabError(
            f"{lab.state.place} is not a grid, so it has no map and no cells. "
            "/code world shows its code, and /world small goes to a grid."
        )
    return lab.state.blueprint.map


def _drawn(lab: Lab, old: Map, new: Map) -> MapWorld:
    """For a changed map that is about to go on the bench: it is now the user's own."""
    state = lab.state
    if new == old:
        return MapWorld(new)
    if lab.for_lesson:
        state.map_name = ""
    elif not state.map_name:
        state.map_name = lab.shelf.unused_name("map", DRAWN)
    return MapWorld(new if state.grid == CUSTOM else replace(new, title=""))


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
