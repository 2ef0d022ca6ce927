"""/world chooses the world, and says what it is like."""

from qlab.lab.commands.settings import RESTARTED
from qlab.lab.core import Lab
from qlab.lab.grammar import Choice, Reply, Text, command
from qlab.lab.shelf import RANDOM, File
from qlab.lab.state import MAP_VIEWS, VIEWS, State
from qlab.running.blueprints import WORLDS, CodedWorld, MapWorld, builtin, from_stored
from qlab.running.settings import MAIN
from qlab.text.cells import MAX_SIDE
from qlab.text.errors import listed
from qlab.text.numbers import Range, counted, short
from qlab.world.grid.builtin import random_maze
from qlab.world.routes import shortest

GROUP = "Worlds"
MAZE_SIDE = Range(3, MAX_SIDE, whole=True)


@command(
    "world",
    GROUP,
    Text("name"),
    help=f"Switches to {listed([*WORLDS, 'a world of your own'])}; your settings stay. "
    "/world random [size] makes a maze from the seed. /grid is another name for this command.",
    restarts=True,
    twin="grid",
    examples=(*WORLDS, RANDOM),
    in_setup=True,
)
def world(lab: Lab, text: str = "") -> Reply:
    state, shelf = lab.state, lab.shelf
    if not text:
        known = listed([*WORLDS, RANDOM, *lab.own_worlds], "and")
        return Reply(
            f"The world is {state.world_label}. There is {known}.", {"grid": state.grid_name}
        )
    word, _, size = text.partition(" ")
    name = RANDOM if word.lower() == RANDOM else Choice(shelf.worlds).read(text, "/world")
    if name == RANDOM:
        side = int(MAZE_SIDE.read(size or "11", "/world random"))
        return enter(lab, RANDOM, MapWorld(random_maze(side, int(state.run.settings["seed"]))))
    if file := shelf.files.get(("map", name)):
        return enter(lab, file.base, from_stored({"map": file.text}), name)
    if name in WORLDS and isinstance(blueprint := builtin(name), MapWorld):
        return enter(lab, name, blueprint)
    return enter_file(lab, shelf.code("world", name))


def enter_file(lab: Lab, file: File, chosen: dict[str, float] | None = None) -> Reply:
    """Keeps a world's file on the shelf, and starts it on the bench."""
    reply = enter(lab, file.name, CodedWorld(file.text, chosen or {}))
    lab.shelf.put(file)
    return reply


def enter(lab: Lab, grid: str, blueprint: MapWorld | CodedWorld, map_name: str = "") -> Reply:
    """`map_name` is a map's name on the shelf, if it is there."""
    state = lab.state
    before, was_on_a_map = state.values, state.is_on_a_map
    lab.changed()
    state.grid, state.map_name, state.from_map = grid, map_name, dict(blueprint.settings)
    state.restart(blueprint)
    state.sweeps = 0
    if state.is_on_a_map != was_on_a_map:
        _suit_the_looks(state)
    after, title = state.values, f": {blueprint.title}" if blueprint.title else ""
    lines = [f"{state.world_label}, {_size(state)}{title}. {route_note(state)}".strip()]
    own = {name: x for name, x in blueprint.values.items() if name != "cap"}
    if sets := blueprint.settings | ({} if state.is_on_a_map else own):
        kind = "map" if state.is_on_a_map else "world"
        lines.append(f"This {kind} sets {_in_words(sets)}.")
    others = [name for name in MAIN if name in before.keys() & after.keys() - sets.keys()]
    if reverted := {name: after[name] for name in others if after[name] != before[name]}:
        lines.append(f"Back to {_in_words(reverted)}.")
    return Reply("\n".join([*lines, RESTARTED]), world_data(state), draws=True)


def route_note(state: State) -> str:
    """Nothing, in a world that has no routes."""
    table = state.run.world
    if not table.has_routes:
        return ""
    if steps := shortest(table):
        text = f"The shortest route is {counted(steps, 'step')}"
        if steps > table.cap:
            return f"{text}, more than the cap of {table.cap:,}: see /set cap."
        return f"{text}."
    if not table.can_end:
        return f"There is no goal, so each episode runs for {counted(table.cap, 'step')}."
    return "The goal is unreachable: no route leads from the start to one."


def world_data(state: State) -> dict[str, object]:
    table = state.run.world
    return {
        "world": state.place,
        "states": len(table.states),
        "map": list(table.rows) or None,
        "shortest": shortest(table),
    }


def _size(state: State) -> str:
    table = state.run.world
    if state.is_on_a_map:
        return "{}×{}".format(*table.shape)
    endings = table.size - len(table.states)
    return f"{counted(len(table.states), 'state')} and {counted(endings, 'ending')}"


def _suit_the_looks(state: State) -> None:
    """On a map the number of steps shows progress. In most other worlds only the return does."""
    old, new = ("return", "steps") if state.is_on_a_map else ("steps", "return")
    if state.curve == old:
        state.curve = new
    if state.view in MAP_VIEWS:
        state.view = VIEWS[0]


def _in_words(values: dict[str, float]) -> str:
    return listed((f"{name} {short(value)}" for name, value in values.items()), "and")
