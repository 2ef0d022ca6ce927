"""The lab under the names that lessons use."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from qlab.analysis.explain.step import explain_step
from qlab.course.goals import Facts, Value
from qlab.lab.core import Lab
from qlab.lab.lessons.scores import agent_score, own_score, own_score_in_words
from qlab.lab.shelf import BLANK_WORLD, STUBS
from qlab.running.history import TIME_OUT
from qlab.running.loading import ON_THE_AGENT
from qlab.running.settings import SETTINGS
from qlab.running.sweeping import SETTLED
from qlab.world.routes import end_of, greedy_path, shortest, steps_to_end

if TYPE_CHECKING:
    from qlab.world.exact.solver import Solution

OWN = "an agent of your own"
OWN_WORLD = "a world of your own"
NO_STEP = {"s": "none", "action": "none", "s2": "none"}  # a planner's; its numbers are 0
Configuration = dict[str, Value]


def configuration(lab: Lab) -> Configuration:
    """All that decides what training does: the world, the agent, its policy and the settings."""
    state, values = lab.state, lab.state.values
    file = lab.shelf.agent(state.agent)
    is_original = file.base in STUBS or state.source == file.original
    agent = (file.base if is_original else edited(file.base)) if file.base else OWN
    if not state.program.is_builtin:  # defaults that the user's code gives itself are ignored
        defaults = {name: setting.default for name, setting in SETTINGS.items()}
        values |= {n: x for n, x in (defaults | state.chosen(state.agent)).items() if n in values}
    if "epsilon_min" in state.program.parameters:  # the file's own, and not the lab's setting
        del values["epsilon_min"]
    follow = state.followed if state.program.is_builtin else state.policies.followed or "random"
    arrows = state.policies.arrows if follow == "arrows" else ""
    rest = {"agent": agent, "follow": follow, "arrows": arrows}
    if state.is_on_a_map:
        return {**values, "grid": state.grid, "map": state.blueprint.layout, **rest}
    world = state.world_label
    if lab.file_of("world").base in ("", BLANK_WORLD):  # the values that it sets are ignored
        world, its_own = OWN_WORLD, {*state.blueprint.rules, *ON_THE_AGENT}
        values = {name: value for name, value in values.items() if name not in its_own}
    return {**values, "grid": world, "map": world, **rest}


def edited(agent: str) -> str:
    return f"{agent} (edited)"


def facts_of(lab: Lab) -> Facts:
    """Each is calculated only when it is asked for."""
    state, run = lab.state, lab.state.run
    world, history, plans = run.world, run.history, run.kind == "planner"
    changes = history.returns  # a planner's history holds each sweep's largest change there

    @cache
    def next_step() -> dict[str, Any]:
        if plans:
            return NO_STEP
        with lab.rehearsal() as copy:
            return explain_step(copy.run, lambda w: copy.run.play(1, watch=w), "").data

    def solved() -> "Solution":
        from qlab.world.exact.solver import solve

        return solve(world, run.settings["gamma"])

    worked_out: dict[str, Callable[[], Value]] = {
        "episodes": lambda: len(history),
        "steps": lambda: run.steps,
        "goals": lambda: history.count(world.goals),
        "traps": lambda: 0 if plans else history.kept - history.count(world.goals + TIME_OUT),
        "sweeps": lambda: run.steps if plans else state.sweeps,
        "backups": lambda: sum(history.lengths) if plans else 0,
        "settled": lambda: "yes" if plans and changes and changes[-1] <= SETTLED else "no",
        "follow": lambda: state.followed,
        "rms": run.rms,
        "exact_value": lambda: world.from_start(run.exact.__getitem__),
        "walls": lambda: "".join(world.rows).count("#"),
        "shortest": lambda: shortest(world) or 0,
        "outcome": lambda: greedy_path(world, run.values, run.tries).outcome,
        "path_steps": lambda: len(greedy_path(world, run.values, run.tries).steps),
        "start_value": run.start_value,
        "optimal": lambda: "yes" if solved().optimum.is_met(world, run.values) else "no",
        "best_value": lambda: solved().start_value,
        "best_end": lambda: end_of(world, solved().policy.__getitem__),
        "best_steps": lambda: steps_to_end(world, solved().policy.__getitem__),
        "own_steps": lambda: own_score(lab).steps,
        "own_reward": lambda: own_score(lab).reward,
        "own_score": lambda: own_score_in_words(lab),
        "agent_steps": lambda: agent_score(lab).steps,
        "agent_reward": lambda: agent_score(lab).reward,
        "prediction": lambda: lab.shelf.course.here["prediction"] or "none",
    }

    def fact(name: str) -> Any:
        if name in worked_out:
            return worked_out[name]()
        if name.startswith("next_"):
            return next_step().get(name.removeprefix("next_"), 0)
        if name in state.values:
            return state.values[name]
        return getattr(state, name, 0)  # only a map has wind and rewards to set

    return fact
