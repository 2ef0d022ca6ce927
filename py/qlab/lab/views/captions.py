"""Names everything about an experiment that is not a default, for captions and exports."""

from collections.abc import Iterable, Mapping

from qlab.lab.state import State
from qlab.running.blueprints import WORLDS, builtin
from qlab.running.settings import SETTINGS, Setting, parameters_of
from qlab.text.numbers import exact

ALWAYS = {"alpha": "α", "gamma": "γ", "epsilon": "ε", "slip": "wind"}


def of_settings(values: Mapping[str, float]) -> list[str]:
    """The four main settings, and any other of the lab's that is not at its default."""
    main = [
        f"{symbol} {_number(values[name])}" for name, symbol in ALWAYS.items() if name in values
    ]
    others = (s for name, s in SETTINGS.items() if name in values and name not in (*ALWAYS, "seed"))
    return main + [f"{s.name} {s.show(values[s.name])}" for s in changed(others, values)]


def of_world(state: State) -> list[str]:
    """The values of the world's rules, where they are not its own."""
    rules, values = state.blueprint.rules, state.blueprint.values
    usual = {name: rule.default for name, rule in rules.items()}
    if state.is_on_a_map and state.grid_name in WORLDS:
        usual = builtin(state.grid_name).values
    return [
        f"{rules[n].label.lower()} {rules[n].show(x)}" for n, x in values.items() if x != usual[n]
    ]


def of_bench(state: State) -> str:
    """An agent's own α, γ or ε stands in place of the setting. One that has decayed does not."""
    values = {n: x for n, x in state.values.items() if n not in state.blueprint.rules}
    steady = {n: x for n, x in state.in_use.items() if values.get(f"{n}_decay", 1) == 1}
    own = [
        f"{s.name} {s.show(values[s.name])}"
        for s in changed(parameters_of(state.program).values(), values)
    ]
    return ", ".join(
        [*of_settings(values | steady), *own, *of_world(state), f"seed {exact(values['seed'])}"]
    )


def changed(settings: Iterable[Setting], values: Mapping[str, float]) -> list[Setting]:
    return [setting for setting in settings if values[setting.name] != setting.default]


def _number(value: float) -> str:
    return exact(float(f"{value:.4g}"))
