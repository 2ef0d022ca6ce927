"""/world chooses the world, and says what it is like."""

from qlab.lab.commands.agent_errors import reporting_agent_errors
from qlab.lab.commands.settings import RESTARTED
from qlab.lab.core import Lab
from qlab.lab.grammar import Choice, Reply, Text, command
from qlab.lab.shelf import RANDOM, File
from qlab.lab.state import State
from qlab.running.blueprints import WORLDS, CodedWorld, MapWorld, builtin, from_stored
from qlab.running.following import POLICIES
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
    help=f"Switches to {listed([*WORLDS, 'a world of your own'])}. Your settings are kept. /world "
    "random [size] makes a maze from the seed. /grid is another name for this command.",
    restarts=True,
    twin="grid",
    examples=(*WORLDS, RANDOM),
    in_setup=True,
)
def world(lab: Lab, text: str = "") -> Reply:
    state, shelf = lab.state, lab.shelf
    if not text:
        known = listed([*WORLDS, RANDOM, *lab.own_worlds])
        return Reply(
            f"The world is {state.world_label}. You can choose {known}.", {"grid": state.grid_name}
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
    before, usual_curve = state.values, state.usual_curve
    lab.changed()
    state.grid, state.map_name, state.from_map = grid, map_name, dict(blueprint.settings)
    followed, state.policies = state.followed, state.policies.without("greedy", "arrows")
    with reporting_agent_errors(state.agent, "Fix its code, or first choose another agent."):
        state.restart(blueprint)
        state.table()
    state.sweeps = 0
    state.settle_looks(usual_curve)
    after, lines = state.values, [_introduction(state)]
    rules = {} if state.is_on_a_map else blueprint.rules
    kept = {name: after[name] for name, rule in rules.items() if after[name] != rule.default}
    own = {name: after[name] for name in rules if name != "cap" and name not in kept}
    sets = blueprint.settings | own
    if sets and state.is_on_a_map:
        lines.append(f"This map sets {_in_words(sets)}.")
    elif sets:
        lines.append(f"This world sets {_in_words(sets)}.")
    if kept:
        lines.append(f"You set {_in_words(kept)}, and that still applies.")
    others = [name for name in MAIN if name in before.keys() & after.keys() - {*sets, *kept}]
    if reverted := {name: after[name] for name in others if after[name] != before[name]}:
        lines.append(f"The settings go back to {_in_words(reverted)}.")
    if state.run.follows and state.followed != followed:
        lines.append(f"{state.agent} now finds the value of {POLICIES[state.followed]}.")
    return Reply("\n".join([*lines, RESTARTED]), world_data(state), draws=True)


def route_note(state: State) -> str:
    """It is empty in a world that has no routes."""
    table = state.run.world
    if not table.has_routes:
        return ""
    if steps := shortest(table):
        text = f"The shortest route is {counted(steps, 'step')}."
        if steps > table.cap:
            return f"{text} That is more than the step cap of {table.cap:,}. /set cap raises it."
        return text
    if not table.can_end:
        return f"There is no goal, so each episode runs for {counted(table.cap, 'step')}."
    return "The goal is unreachable: no route leads from the start to a goal."


def world_data(state: State) -> dict[str, object]:
    table = state.run.world
    return {
        "world": state.place,
        "states": len(table.states),
        "map": list(table.rows) or None,
        "shortest": shortest(table),
    }


def _introduction(state: State) -> str:
    table, title = state.run.world, state.blueprint.title
    if state.is_on_a_map:
        size = "{}×{}".format(*table.shape)
        if title:
            return f"{state.place} is a grid of {size} cells: {title}. {route_note(state)}"
        return f"{state.place} is a grid of {size} cells. {route_note(state)}"
    states, endings = len(table.states), table.size - len(table.states)
    text = f"{state.world_label} has {counted(states, 'state')} and {counted(endings, 'ending')}."
    return f"{text} {title}." if title else text


def _in_words(values: dict[str, float]) -> str:
    return listed((f"{name} {short(value)}" for name, value in values.items()), "and")
