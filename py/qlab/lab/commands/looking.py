"""Commands that show what has been learned. None of them draws a random number."""

from collections.abc import Callable
from typing import TypeVar

from qlab.lab.core import Lab
from qlab.lab.grammar import Choice, Reply, Text, command
from qlab.lab.lessons import tutor
from qlab.lab.state import CURVES, VIEWS
from qlab.lab.views.grid_text import grid_text
from qlab.lab.views.inspector import cell_of
from qlab.lab.views.picture import picture_of, unlearned
from qlab.running.settings import MAIN
from qlab.text.cells import ARROWS, MOVES
from qlab.text.errors import some_of
from qlab.text.numbers import counted, short
from qlab.world.grid.rules import World
from qlab.world.policy import Path, best_moves, greedy_path
from qlab.world.routes import shortest

GROUP = "Look"
T = TypeVar("T")
DESCRIPTIONS = {
    "values": "V(s), the best of each cell's four Q values",
    "arrows": "each cell's best move; several arrows are a tie",
    "path": "the greedy path from the start",
    "q": "all four Q values of each cell",
    "optimal": "the exact answer, V*(s) and its moves",
    "error": "each cell's largest distance from Q*; a cross and a red arrow mark a wrong move",
    "visits": "how often the agent has moved from each cell",
    "hidden": "only the cells visited so far",
    "sweeps": "value iteration, which /iterate advances",
}


@command("view", GROUP, Choice(VIEWS), help="Chooses what the grid shows.", in_setup=True)
def view(lab: Lab, name: str = "") -> Reply:
    state = lab.state
    state.view = name or state.view
    if state.view in ("optimal", "error", "sweeps"):
        picture_of(state, state.table())  # solves now, so that any wait is part of the command
    return Reply(
        f"The {state.view} view shows {DESCRIPTIONS[state.view]}.", {"view": state.view}, draws=True
    )


@command(
    "curve",
    GROUP,
    Choice(CURVES),
    help="Chooses what the curve shows: steps, return, or the start's value against V*.",
    in_setup=True,
)
def curve(lab: Lab, name: str = "") -> Reply:
    lab.state.curve = name or lab.state.curve
    shows = {
        "steps": "the steps in each episode",
        "return": "each episode's total reward, undiscounted",
        "value": "the learner's value of the start after each episode, against V*",
    }
    return Reply(f"The curve shows {shows[lab.state.curve]}.", {"curve": lab.state.curve})


@command(
    "policy",
    GROUP,
    help="Traces the greedy path from the start, without slips. With wind, it also gives the "
    "exact chance of reaching the goal.",
    in_setup=True,
)
def policy(lab: Lab) -> Reply:
    state, run = lab.state, lab.state.run
    world, table = run.world, state.table()
    path = greedy_path(world, table.__getitem__, run.tries)
    names = [world.map.name(s) for s in path.states]
    data: dict[str, object] = {"outcome": path.outcome, "steps": len(path.landings), "path": names}
    blank = [world.map.name(s) for s in unlearned(state, table, path)]
    lines = [_path_in_words(world, path)]
    if world.slip:
        from qlab.analysis.exact.solver import ending_chances

        goal, trap = ending_chances(world, lambda s: best_moves(table[s]), world.map.cap)
        data |= {"chance": goal, "trap_chance": trap}
        odds = (
            f"With the wind, this policy reaches the goal within {counted(world.map.cap, 'step')} "
            f"{goal:.1%} of the time, and a trap {trap:.1%} of the time."
        )
        if path.outcome == "loop" and goal >= 0.5:
            lines = [odds, "It counts on slips to carry it on, so its slip-free path is a loop."]
        else:
            lines.append(odds)
    lines += beyond_the_cap(world, path)
    tied = [s for s in dict.fromkeys(path.states[:-1]) if len(best_moves(table[s])) > 1]
    if blank:
        lines.append(f"The agent has learned nothing yet at {some_of(blank)}: all moves tie there.")
    elif tied:
        where = some_of([world.map.name(s) for s in tied])
        lines.append(f"Other moves tie for best at {where}, and the agent may pick those instead.")
    state.view = "path"
    return Reply("\n".join(lines), data, "The path, cell by cell", " → ".join(names), draws=True)


@command(
    "inspect",
    GROUP,
    Text("cell"),
    help="Shows a cell's four Q values and tries, as pointing at it does.",
    examples=("A1",),
)
def inspect(lab: Lab, name: str = "") -> Reply:
    state = lab.state
    cell = cell_of(state, state.table(), state.run.map.state(name) if name else state.run.s)
    lines = [
        f"{arrow} {move:<5} Q {row['q']}, "
        f"{cell['extra_title']} {row['extra']}{' (best)' * row['best']}"
        for arrow, move, row in zip(ARROWS, MOVES, cell["rows"], strict=False)
    ]
    return Reply("\n".join([f"Cell {cell['name']}", *lines, cell["note"]]).strip())


@command("status", GROUP, help="Shows the settings, the progress so far and the grid as text.")
def status(lab: Lab) -> Reply:
    state, run = lab.state, lab.state.run
    world, table, values = run.world, state.table(), state.values
    shown = [
        n
        for n, s in state.settable.items()
        if n in MAIN or values[n] != s.default or n in state.program.parameters
    ]
    course = lab.shelf.course
    text = (
        f"{state.label} on {state.place}, {state.view} view.\n"
        f"{', '.join(f'{name} {state.settable[name].show(values[name])}' for name in shown)}."
        f"{state.in_use_note}\n"
        f"{counted(len(run.history), 'episode')} and {counted(run.steps, 'step')} so far. "
        f"The agent is on {world.map.name(run.s)} "
        f"and values the start at {short(max(table[world.start]))}."
    )
    data = {
        "map": list(world.map.rows),
        "settings": {"grid": state.grid_name, "agent": state.agent} | values,
        "current": {"alpha": float(run.agent.alpha), "epsilon": float(run.agent.epsilon)},
        "view": state.view,
        "edited": state.is_edited,
        "agents": lab.agents,
        "lesson": {
            "name": course.lesson or None,
            "step": min(course.step + 1, len(lab.shelf.steps)),
            "matches": not tutor.mismatch(lab),
        },
        "cell": world.map.name(run.s),
        "steps": run.steps,
        "episodes": len(run.history),
        "shortest": shortest(world),
        "q": as_grid(world, table.__getitem__),
        "tries": as_grid(world, lambda s: run.tries[s].copy()),
        "lengths": run.history.lengths.tolist(),
        "returns": run.history.returns.tolist(),
    }
    return Reply(text, data, "The grid as text", grid_text(state))


def as_grid(world: World, value: Callable[[int], T]) -> list[list[T | None]]:
    """Rows, top first, with None where the agent cannot stand."""
    cells = [value(s) if world.landings[s] else None for s in range(world.size)]
    return [cells[s : s + world.map.columns] for s in range(0, world.size, world.map.columns)]


def beyond_the_cap(world: World, path: Path) -> list[str]:
    """A warning, if an episode is over before the path is."""
    if path.outcome == "loop" or len(path.landings) <= world.map.cap:
        return []
    return [
        f"The cap ends an episode after {counted(world.map.cap, 'step')}, before the end of this "
        f"path of {len(path.landings):,}. /set cap raises it."
    ]


def _path_in_words(world: World, path: Path) -> str:
    steps, best = len(path.landings), shortest(world)
    end = world.map.name(path.states[-1])
    lead = "Without slips, the greedy path" if world.slip else "The greedy path"
    if path.outcome == "loop":
        return f"{lead} loops: after {counted(steps, 'step')} it is back at {end}."
    if path.outcome == "trap":
        return f"{lead} ends in the trap at {end} after {counted(steps, 'step')}."
    against = ", the shortest there is" if steps == best else f"; the shortest route is {best}"
    return f"{lead} reaches the goal in {counted(steps, 'step')}{against}."
