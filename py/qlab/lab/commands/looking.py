"""Commands that show what has been learned. None of them draws a random number."""

from collections.abc import Iterable
from functools import partial

from qlab.analysis.captions import unused_settings
from qlab.lab.availability import CURVES, VIEWS, why_no_curve
from qlab.lab.core import Lab
from qlab.lab.grammar import Choice, Reply, Text, command
from qlab.lab.lessons import tutor
from qlab.lab.state import State
from qlab.lab.views.data import by_action, by_state
from qlab.lab.views.inspector import cell_of, working_of
from qlab.lab.views.policy import listed_actions, traced_path
from qlab.lab.views.stage import stage_parts, stage_text
from qlab.lab.views.wording import words_of
from qlab.running.episode import Run
from qlab.running.following import POLICIES
from qlab.running.mistakes import QTable
from qlab.running.settings import MAIN, RULES, SETTINGS
from qlab.running.sweeping import Sweeping
from qlab.text.errors import LabError
from qlab.text.numbers import as_data, counted, short
from qlab.world.routes import shortest

GROUP = "Look"
LEARNER_CURVES = {
    "steps": "The curve shows the steps in each episode.",
    "return": "The curve shows each episode's total reward, with no discount.",
    "value": "The curve shows the learner's value of the start after each episode, beside {exact}.",
    "error": "The curve shows the RMS error from {exact} after each episode.",
}
PLANNER_CURVES = {
    "value": "The curve shows the planner's value of the start after each sweep, beside {exact}.",
    "error": "The curve shows each sweep's largest change, and the largest distance from {exact}.",
}


@command("view", GROUP, Choice(VIEWS), help="Chooses what the picture shows.", in_setup=True)
def view(lab: Lab, name: str = "") -> Reply:
    state = lab.state
    if reason := state.why_no_view(name):
        raise LabError(reason)
    state.view = name or state.view
    if state.view in ("optimal", "error", "sweeps", "evaluated"):
        stage_parts(lab, lab.table())  # solves now, so that any wait is part of the command
    return Reply(
        f"The {state.view} view shows {words_of(state).description}.",
        {"view": state.view},
        draws=True,
    )


@command(
    "curve",
    GROUP,
    Choice(CURVES),
    help="Chooses what the curve shows: steps, return, the value of the start beside its exact "
    "value, or the error of a predictor or a planner.",
    in_setup=True,
)
def curve(lab: Lab, name: str = "") -> Reply:
    if reason := why_no_curve(name, lab.state.run, lab.state.agent):
        raise LabError(reason)
    run, lab.state.curve = lab.state.run, name or lab.state.curve
    sentences = PLANNER_CURVES if run.kind == "planner" else LEARNER_CURVES
    text = sentences[lab.state.curve].format(exact=run.exact_name)
    return Reply(text, {"curve": lab.state.curve})


@command(
    "policy",
    GROUP,
    help="Shows the greedy path from the start, without slips. With wind, it also gives the exact "
    "chance of reaching the goal. In a world that is not a grid, it lists the best actions and "
    "gives their exact value. For a policy with chances, it takes the most likely actions, and "
    "gives the exact value of the policy with its chances.",
    in_setup=True,
)
def policy(lab: Lab) -> Reply:
    state = lab.state
    reply = traced_path(state) if state.run.world.has_routes else listed_actions(state)
    state.view = "path" if state.run.world.has_routes else "arrows"
    return reply


@command(
    "inspect",
    GROUP,
    Text("state"),
    help="Shows a state's values, chances, tries and traces, as pointing at it does. For a "
    "planner, it shows the lines of the last sweep with their numbers.",
    examples=("A1",),
)
def inspect(lab: Lab, name: str = "") -> Reply:
    state, run = lab.state, lab.state.run
    cell = cell_of(state, lab.table(), run.world.state(name) if name else run.s)
    width = max((len(row["action"]) for row in cell["rows"]), default=0)
    best = " (best)" if run.has_q or state.view == "optimal" else " (most likely)"
    lines = [cell["title"], _pairs(cell["facts"].items())]
    for row in cell["rows"]:
        numbers = _pairs(zip(cell["heads"], row["numbers"], strict=True))
        lines.append(f"{row['action']:<{width}} {numbers}{best if row['best'] else ''}")
    reply = Reply("\n".join(filter(None, [*lines, cell["note"]])))
    if isinstance(run, Sweeping) and (working := working_of(run, cell["s"])):
        reply.more_title, reply.more = "The lines that ran there", "\n".join(working)
    return reply


def _pairs(pairs: Iterable[tuple[str, str]]) -> str:
    return ", ".join(f"{name} {number}" for name, number in pairs)


@command("status", GROUP, help="Shows the settings, the progress so far and the picture as text.")
def status(lab: Lab) -> Reply:
    state, run = lab.state, lab.state.run
    world, table, values = run.world, lab.table(), state.values
    shown = [
        n
        for n, s in state.settable.items()
        if n in MAIN or values[n] != s.default or n not in (*SETTINGS, *RULES)
        if n not in unused_settings(run)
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
    }
    picture, tables = stage_text(state, table), partial(_tables, run, table)
    return Reply(text, data, "The picture as text", picture, tables=tables)


def _tables(run: Run, table: QTable) -> dict[str, object]:
    world = run.world
    data = {
        "q": by_action(world, table) if run.has_q else None,
        "tries": by_action(world, run.tries),
        "lengths": run.history.lengths.tolist(),
        "returns": run.history.returns.tolist(),
    }
    if run.has_v:
        data["v"] = by_state(world, run.state_values().__getitem__)
    if run.has_chances and not run.has_q:
        data["chances"] = by_action(world, table)
    return data


def _so_far(state: State) -> str:
    run, start = state.run, short(state.run.start_value())
    if run.kind == "planner":
        text = f"{counted(run.steps, 'sweep')} so far. The planner's value of the start is {start}."
    else:
        text = (
            f"{counted(len(run.history), 'episode')} and {counted(run.steps, 'step')} so far. The "
            f"agent is on {run.world.name(run.s)}. Its value of the start is {start}."
        )
    if run.follows:
        return f"{text} It finds the value of {POLICIES[state.followed]}."
    return text
