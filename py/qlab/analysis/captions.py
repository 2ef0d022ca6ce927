"""Names the settings of an experiment, for its caption."""

from collections.abc import Iterable, Mapping

from qlab.running.blueprints import Blueprint
from qlab.running.episode import Run
from qlab.running.following import POLICIES
from qlab.running.loading import Program
from qlab.running.settings import SETTINGS, Setting, parameters_of
from qlab.text.numbers import exact

ALWAYS = {"alpha": "α", "gamma": "γ", "epsilon": "ε", "slip": "wind"}


def of_run(
    program: Program,
    settings: Mapping[str, float],
    world: Blueprint,
    usual: Mapping[str, float],
    policy: str = "",
) -> str:
    """`usual` has the values of the world's rules that need no mention.

    `policy` is the name of the one that the agent follows, if it is given one.
    """
    values = {name: x for name, x in settings.items() if world.has_wind or name != "slip"}
    return ", ".join(
        [
            *of_settings(values),
            *of_parameters(parameters_of(program).values(), values),
            *of_rules(world.rules, world.values, usual),
            *([of_policy(policy)] if policy else []),
            f"seed {exact(values['seed'])}",
        ]
    )


def unused_settings(run: Run) -> list[str]:
    """A planner takes no steps, and any other agent that keeps V acts by its policy."""
    unused = ["epsilon", "epsilon_decay", "epsilon_min"] if run.has_v else []
    if run.kind == "planner":
        unused += ["alpha", "alpha_decay", "cap"]
    return [name for name in unused if name not in run.program.parameters]


def of_policy(name: str) -> str:
    return f"following {POLICIES[name]}"


def of_settings(values: Mapping[str, float]) -> list[str]:
    """The four main settings, and any other of the lab's that is not at its default."""
    main = [
        f"{symbol} {_number(values[name])}" for name, symbol in ALWAYS.items() if name in values
    ]
    others = (s for name, s in SETTINGS.items() if name in values and name not in (*ALWAYS, "seed"))
    return main + of_parameters(others, values)


def of_parameters(parameters: Iterable[Setting], values: Mapping[str, float]) -> list[str]:
    return [f"{s.name} {s.show(values[s.name])}" for s in changed(parameters, values)]


def of_rules(
    rules: Mapping[str, Setting], values: Mapping[str, float], usual: Mapping[str, float]
) -> list[str]:
    """The values of a world's rules, where they are not its usual ones."""
    return [
        f"{rules[n].label.lower()} {rules[n].show(x)}" for n, x in values.items() if x != usual[n]
    ]


def changed(settings: Iterable[Setting], values: Mapping[str, float]) -> list[Setting]:
    return [setting for setting in settings if values[setting.name] != setting.default]


def _number(value: float) -> str:
    return exact(float(f"{value:.4g}"))
