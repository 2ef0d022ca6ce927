"""Names everything about the bench that is not a default, for captions and exports."""

from qlab.analysis.captions import of_run, unused_settings
from qlab.lab.state import State
from qlab.running.blueprints import WORLDS, builtin


def usual_rules(state: State) -> dict[str, float]:
    """The values of the world's rules that its name stands for."""
    if state.is_on_a_map and state.grid_name in WORLDS:
        return builtin(state.grid_name).values
    return {name: rule.default for name, rule in state.blueprint.rules.items()}


def of_bench(state: State) -> str:
    """An agent's own α, γ or ε stands in place of the setting. One that has decayed does not."""
    run, unused = state.run, unused_settings(state.run)
    steady = {n: x for n, x in state.in_use.items() if run.settings.get(f"{n}_decay", 1) == 1}
    used = {name: x for name, x in {**run.settings, **steady}.items() if name not in unused}
    policy = state.followed if run.follows else ""
    return of_run(state.program, used, state.blueprint, usual_rules(state), policy)
