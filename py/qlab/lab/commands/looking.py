"""Commands that show what has been learned. None of them draws a random number."""

from qlab.lab.availability import CURVES, VIEWS, why_no_curve
from qlab.lab.core import Lab
from qlab.lab.grammar import Choice, Reply, Text, command
from qlab.lab.lessons import tutor
from qlab.lab.state import State
from qlab.lab.views.data import by_action, by_state, finite
from qlab.lab.views.inspector import cell_of
from qlab.lab.views.stage import stage_parts, stage_text
from qlab.lab.views.wording import words_of
from qlab.running.following import POLICIES
from qlab.running.mistakes import QTable
from qlab.running.settings import MAIN, RULES, SETTINGS
from qlab.text.errors import LabError, some_of
from qlab.text.numbers import as_data, counted, short
from qlab.world.policy import best_moves
from qlab.world.routes import Path, greedy_path, shortest
from qlab.world.table import Table

GROUP = "Look"
LISTED_STATES, FOLDED_STATES = 8, 1000


@command("view", GROUP, Choice(VIEWS), help="Chooses what the picture shows.", in_setup=True)
def view(lab: Lab, name: str = "") -> Reply:
    state = lab.state
    if reason := state.why_no_view(name):
        raise LabError(reason)
    state.view = name or state.view
    if state.view in ("optimal", "error", "sweeps", "evaluated"):
        stage_parts(lab, state.table())  # solves now, so that any wait is part of the command
    return Reply(
        f"The {state.view} view shows {words_of(state).description}.",
        {"view": state.view},
        draws=True,
    )


@command(
    "curve",
    GROUP,
    Choice(CURVES),
    help="Chooses what the curve shows: steps, return, or the start's value against V*.",
    in_setup=True,
)
def curve(lab: Lab, name: str = "") -> Reply:
    if reason := why_no_curve(name, lab.state.run, lab.state.agent):
        raise LabError(reason)
    lab.state.curve = name or lab.state.curve
    shows = {
        "steps": "the steps in each episode",
        "return": "each episode's total reward, undiscounted",
        "value": "the learner's value of the start after each episode, against V*",
        "error": "the distance from the exact values",
    }
    return Reply(f"The curve shows {shows[lab.state.curve]}.", {"curve": lab.state.curve})


@command(
    "policy",
    GROUP,
    help="Traces the greedy path from the start, without slips. With wind, it also gives the "
    "exact chance of reaching the goal. In a world that is not a grid, it lists the best actions "
    "and gives their exact value.",
    in_setup=True,
)
def policy(lab: Lab) -> Reply:
    state, run = lab.state, lab.state.run
    world, table = run.world, state.table()
    if not world.has_routes:
        return _best_actions(lab, table)
    path = greedy_path(world, table.__getitem__, run.tries)
    names = [world.name(s) for s in path.states]
    data: dict[str, object] = {"outcome": path.outcome, "steps": len(path.steps), "path": names}
    blank = [world.name(s) for s in path.unlearned(table, run.tries)]
    lines = [_path_in_words(world, path)]
    if world.slip:
        from qlab.world.exact.solver import ending_chances

        goal, trap = ending_chances(world, lambda s: best_moves(table[s]), world.cap)
        data |= {"chance": goal, "trap_chance": trap}
        odds = (
            f"With the wind, this policy reaches the goal within {counted(world.cap, 'step')} "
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
        where = some_of([world.name(s) for s in tied])
        lines.append(f"Other moves tie for best at {where}, and the agent may pick those instead.")
    state.view = "path"
    return Reply("\n".join(lines), data, "The path, cell by cell", " → ".join(names), draws=True)


@command(
    "inspect",
    GROUP,
    Text("state"),
    help="Shows a state's Q values and tries, as pointing at it does.",
    examples=("A1",),
)
def inspect(lab: Lab, name: str = "") -> Reply:
    state = lab.state
    cell = cell_of(state, state.table(), state.run.world.state(name) if name else state.run.s)
    width = max((len(row["action"]) for row in cell["rows"]), default=0)
    lines = [
        f"{row['action']:<{width}} Q {row['q']}, "
        f"{cell['extra_title']} {row['extra']}{' (best)' if row['best'] else ''}"
        for row in cell["rows"]
    ]
    return Reply("\n".join([cell["title"], *lines, cell["note"]]).strip())


@command("status", GROUP, help="Shows the settings, the progress so far and the picture as text.")
def status(lab: Lab) -> Reply:
    state, run = lab.state, lab.state.run
    world, table, values = run.world, state.table(), state.values
    shown = [
        n
        for n, s in state.settable.items()
        if n in MAIN or values[n] != s.default or n not in (*SETTINGS, *RULES)
    ]
    course = lab.shelf.course
    text = (
        f"{state.label} on {state.world_label}, {state.view} view.\n"
        f"{', '.join(f'{name} {state.settable[name].show(values[name])}' for name in shown)}."
        f"{state.in_use_note}\n"
        f"{_so_far(state)}"
    )
    data = {
        "map": list(world.rows) or None,
        "settings": {"grid": state.grid_name, "agent": state.agent} | as_data(values),
        "kind": run.kind,
        "follow": state.followed,
        "current": {"alpha": float(run.agent.alpha), "epsilon": float(run.agent.epsilon)},
        "view": state.view,
        "edited": state.is_edited,
        "agents": lab.agents,
        "lesson": {
            "name": course.lesson or None,
            "step": min(course.step + 1, len(lab.shelf.steps)),
            "matches": not tutor.mismatch(lab),
        },
        "cell": world.names[run.s],
        "steps": run.steps,
        "episodes": len(run.history),
        "shortest": shortest(world),
        "q": by_action(world, table) if run.has_q else None,
        "tries": by_action(world, run.tries),
        "lengths": run.history.lengths.tolist(),
        "returns": run.history.returns.tolist(),
    }
    if run.has_v:
        data["v"] = by_state(world, run.state_values().__getitem__)
    if run.has_chances and not run.has_q:
        data["chances"] = by_action(world, table)
    return Reply(text, data, "The picture as text", stage_text(state))


def _so_far(state: State) -> str:
    run, start = state.run, short(state.run.start_value())
    if run.kind == "planner":
        text = f"{counted(run.steps, 'sweep')} so far. The planner values the start at {start}."
    else:
        text = (
            f"{counted(len(run.history), 'episode')} and {counted(run.steps, 'step')} so far. "
            f"The agent is on {run.world.name(run.s)} and values the start at {start}."
        )
    return f"{text} It values {POLICIES[state.followed]}." if run.follows else text


def _best_actions(lab: Lab, table: QTable) -> Reply:
    from qlab.world.exact.solver import policy_value

    state, world = lab.state, lab.state.run.world
    best = {s: best_moves(table[s]) for s in world.states}
    value = policy_value(world, state.run.settings["gamma"], best.__getitem__)
    lines = [f"From the start, the exact value of the greedy policy is {short(value)}."]
    listing = [
        f"{world.name(s)}: {some_of([world.action_name(s, a) for a in best[s]])}"
        + (" (a tie)" if best[s][1:] else "")
        for s in world.states[:FOLDED_STATES]
    ]
    if ties := sum(len(moves) > 1 for moves in best.values()):
        lines.append(f"In {counted(ties, 'state')}, it picks among tied actions at random.")
    state.view = "arrows"
    policy = by_state(world, lambda s: [world.actions[s][a] for a in best.get(s, ())])
    data = {"policy": policy, "start_value": finite(value)}
    if len(best) <= LISTED_STATES:
        return Reply("\n".join(lines + listing), data, draws=True)
    title = f"The best actions in the first {FOLDED_STATES:,} states"
    title = title if len(best) > FOLDED_STATES else "The best action in each state"
    return Reply("\n".join(lines), data, title, "\n".join(listing), draws=True, folds=True)


def beyond_the_cap(world: Table, path: Path) -> list[str]:
    """A warning, if an episode is over before the path is."""
    if path.outcome == "loop" or len(path.steps) <= world.cap:
        return []
    return [
        f"The cap ends an episode after {counted(world.cap, 'step')}, before the end of this "
        f"path of {len(path.steps):,}. /set cap raises it."
    ]


def _path_in_words(world: Table, path: Path) -> str:
    steps, best = len(path.steps), shortest(world)
    end = world.name(path.states[-1])
    lead = "Without slips, the greedy path" if world.slip else "The greedy path"
    if path.outcome == "loop":
        return f"{lead} loops: after {counted(steps, 'step')} it is back at {end}."
    if path.outcome == "trap":
        return f"{lead} ends in the trap at {end} after {counted(steps, 'step')}."
    against = ", the shortest there is" if steps == best else f"; the shortest route is {best}"
    return f"{lead} reaches the goal in {counted(steps, 'step')}{against}."
