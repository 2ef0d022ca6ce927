"""The lab under the names that lessons use."""

from collections.abc import Callable
from functools import cache
from typing import Any

from qlab.analysis.explain.step import explain_step
from qlab.course.goals import Facts, Value
from qlab.course.lessons import PLACEHOLDER
from qlab.lab import script
from qlab.lab.core import Lab
from qlab.lab.shelf import STUBS
from qlab.running.history import TIME_OUT
from qlab.running.settings import SETTINGS
from qlab.text.numbers import short
from qlab.world.policy import greedy_path
from qlab.world.routes import shortest

OWN = "an agent of your own"
Configuration = dict[str, Value]


def configuration(lab: Lab) -> Configuration:
    """All that decides what training does: the map, the agent's code and the settings."""
    state, values = lab.state, lab.state.values
    file = lab.shelf.agent(state.agent)
    is_original = file.base in STUBS or state.source == file.original
    agent = (file.base if is_original else edited(file.base)) if file.base else OWN
    if (
        not state.program.is_builtin
    ):  # defaults that the user's code gives itself are its own matter
        defaults = {name: setting.default for name, setting in SETTINGS.items()}
        values |= {n: x for n, x in (defaults | state.chosen(state.agent)).items() if n in values}
    return {**values, "grid": state.grid, "map": script.layout(state.run.map).text, "agent": agent}


def edited(agent: str) -> str:
    return f"{agent} (edited)"


def facts_of(lab: Lab) -> Facts:
    """Each is worked out only if asked for."""
    state, run = lab.state, lab.state.run
    world, history = run.world, run.history

    @cache
    def next_step() -> dict[str, Any]:
        with lab.rehearsal() as copy:
            return explain_step(
                copy.run, copy.program, lambda w: copy.run.play(1, watch=w), ""
            ).data

    def optimal() -> str:
        from qlab.analysis.exact.solver import solve

        optimum = solve(world, run.settings["gamma"]).optimum
        return "yes" if optimum.is_met(world, run.agent.values) else "no"

    worked_out: dict[str, Callable[[], Value]] = {
        "episodes": lambda: len(history),
        "steps": lambda: run.steps,
        "goals": lambda: history.count(run.map.goals),
        "traps": lambda: history.kept - history.count(run.map.goals + TIME_OUT),
        "walls": lambda: world.map.cells.count("#"),
        "shortest": lambda: shortest(world) or 0,
        "outcome": lambda: greedy_path(world, run.agent.values, run.tries).outcome,
        "path_steps": lambda: len(greedy_path(world, run.agent.values, run.tries).landings),
        "start_value": lambda: max(run.agent.values(world.start)),
        "optimal": optimal,
        "prediction": lambda: lab.shelf.course.here["prediction"] or "none",
    }

    def fact(name: str) -> Any:
        if name in worked_out:
            return worked_out[name]()
        if name.startswith("next_"):
            return next_step()[name.removeprefix("next_")]
        return state.values[name] if name in state.values else getattr(state, name)

    return fact


def filled(text: str, facts: Facts) -> str:
    """Puts the student's own numbers into a lesson's text."""

    def shown(name: str) -> str:
        value = facts(name)
        return value if isinstance(value, str) else short(value)

    return PLACEHOLDER.sub(lambda match: shown(match[1]), text)
