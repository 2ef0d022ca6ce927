"""Names everything about an experiment that is not a default, for captions and exports."""

from collections.abc import Iterable, Mapping

from qlab.lab.state import State
from qlab.running.settings import RULES, SETTINGS, Setting, parameters_of
from qlab.text.numbers import exact
from qlab.world.grid.builtin import GRIDS, builtin_map
from qlab.world.grid.map import Map

ALWAYS = {"alpha": "α", "gamma": "γ", "epsilon": "ε", "slip": "wind"}


def of_settings(values: Mapping[str, float]) -> list[str]:
    """The four main settings, and any other of the lab's that is not at its default."""
    main = [
        f"{symbol} {_number(values[name])}" for name, symbol in ALWAYS.items() if name in values
    ]
    others = (s for name, s in SETTINGS.items() if name in values and name not in (*ALWAYS, "seed"))
    return main + [f"{s.name} {s.show(values[s.name])}" for s in changed(others, values)]


def of_map(state: State) -> list[str]:
    """The rewards and the cap, where they are not the grid's own."""
    usual = builtin_map(state.grid_name) if state.grid_name in GRIDS else Map
    values = {name: getattr(state.run.map, name) for name in RULES}
    return [
        f"{RULES[n].label.lower()} {exact(x)}" for n, x in values.items() if x != getattr(usual, n)
    ]


def of_bench(state: State) -> str:
    """An agent's own α, γ or ε stands in place of the setting. One that has decayed does not."""
    values = state.values
    steady = {n: x for n, x in state.in_use.items() if values.get(f"{n}_decay", 1) == 1}
    own = [
        f"{s.name} {s.show(values[s.name])}"
        for s in changed(parameters_of(state.program).values(), values)
    ]
    return ", ".join(
        [*of_settings(values | steady), *own, *of_map(state), f"seed {exact(values['seed'])}"]
    )


def changed(settings: Iterable[Setting], values: Mapping[str, float]) -> list[Setting]:
    return [setting for setting in settings if values[setting.name] != setting.default]


def _number(value: float) -> str:
    return exact(float(f"{value:.4g}"))
