"""Names everything about the bench that is not a default, for captions and exports."""

from qlab.analysis.captions import of_parameters, of_rules, of_settings
from qlab.lab.state import State
from qlab.running.blueprints import WORLDS, builtin
from qlab.running.settings import parameters_of
from qlab.text.numbers import exact


def usual_rules(state: State) -> dict[str, float]:
    """The values of the world's rules that its name stands for."""
    if state.is_on_a_map and state.grid_name in WORLDS:
        return builtin(state.grid_name).values
    return {name: rule.default for name, rule in state.blueprint.rules.items()}


def of_bench(state: State) -> str:
    """An agent's own α, γ or ε stands in place of the setting. One that has decayed does not."""
    world = state.blueprint
    values = {n: x for n, x in state.values.items() if n not in world.rules}
    steady = {n: x for n, x in state.in_use.items() if values.get(f"{n}_decay", 1) == 1}
    return ", ".join(
        [
            *of_settings(values | steady),
            *of_parameters(parameters_of(state.program).values(), values),
            *of_rules(world.rules, world.values, usual_rules(state)),
            f"seed {exact(values['seed'])}",
        ]
    )
