"""How the lab differs from the one that a lesson's step needs."""

from typing import NamedTuple
from zlib import crc32

from qlab.course.goals import Condition, Value
from qlab.lab.core import Lab
from qlab.lab.grammar import parse
from qlab.lab.lessons.facts import OWN, Configuration, configuration, facts_of
from qlab.lab.lessons.needs import Allowed, Needs
from qlab.lab.saving import comparisons, figures
from qlab.lab.shelf import CUSTOM
from qlab.text.errors import listed
from qlab.text.numbers import exact

NAMES = {
    "alpha": "α",
    "gamma": "γ",
    "epsilon": "ε",
    "slip": "The wind",
    "seed": "The seed",
    "step": "The step reward",
    "goal": "The goal's reward",
    "trap": "The trap's reward",
    "cliff": "The cliff's reward",
    "cap": "The step cap",
    "q0": "The starting Q value",
    "epsilon_decay": "The decay of ε",
    "alpha_decay": "The decay of α",
    "epsilon_min": "The smallest ε",
    "follow": "The policy to follow",
    "agent": "The agent",
    "grid": "The world",
    "episodes": "The number of episodes played",
    "steps": "The number of steps played",
    "goals": "The number of episodes that reached a goal",
    "traps": "The number of episodes that ended in a trap",
    "sweeps": "The number of sweeps made",
    "backups": "The number of backups made",
    "rms": "The RMS error",
    "walls": "The number of walls",
    "shortest": "The length of the shortest route (0 if there is none)",
    "outcome": "The end of the greedy path",
    "path_steps": "The length of the greedy path",
    "start_value": "The value of the start",
    "best_value": "The best value of the start",
    "best_end": "The end of the best policy's path",
    "best_steps": "The length of the best policy's path",
}
SIGNS = {
    "=": "",
    "!=": "anything but ",
    ">=": "at least ",
    "<=": "at most ",
    ">": "more than ",
    "<": "less than ",
}


class Difference(NamedTuple):
    fact: str
    value: Value  # as the lab has it
    sentence: str

    @property
    def key(self) -> str:
        return f"{self.fact} {crc32(str(self.value).encode()):x}"


def differences(lab: Lab, needs: Needs) -> list[Difference]:
    now, facts = configuration(lab), facts_of(lab)
    is_restarted = bool(_outside(now, needs.before_restart))
    found = [
        _of_configuration(lab, name, now, needs.allowed) for name in _outside(now, needs.allowed)
    ]
    for condition in needs.conditions + (() if is_restarted else needs.training):
        if not condition.holds(facts):
            found.append(_of_condition(condition, facts(condition.name)))
    if lab.state.strayed and needs.allowed:
        found.append(
            Difference(
                "strayed", "", "The agent has trained with settings that this step does not use."
            )
        )
    for role, name in sorted(needs.originals - {code[:2] for code in lab.state.code.values()}):
        if (file := lab.shelf.code(role, name)).text != file.original:
            found.append(
                Difference(
                    "code", name, f"You have edited {name}. This step needs its original code."
                )
            )
    if needs.comparison and not has_comparison(lab, needs):
        found.append(
            Difference(
                "comparison", "", "This step is about a comparison that the lab does not have now."
            )
        )
    if needs.hidden and lab.state.view != "hidden":
        found.append(
            Difference("view", lab.state.view, "The map is visible. This step needs it hidden.")
        )
    return found


def has_comparison(lab: Lab, needs: Needs) -> bool:
    if not lab.state.comparison or figures.figure_in(lab.state.comparison):
        return False
    found = comparisons.read(lab.state.comparison)
    return [found["asked"]] == parse(f"/compare {needs.comparison}")[1] and not _outside(
        found["lab"], needs.allowed
    )


def causes(found: list[Difference]) -> list[Difference]:
    """Another map, agent or policy explains most other differences, so only that is reported."""
    main = [d for d in found if d.fact in ("map", "grid", "agent", "follow")]
    return main or [d for d in found if d.fact != "strayed"] or found


def fact_in_words(fact: str) -> str:
    return NAMES.get(fact, f"The setting {fact}")


def shown(value: Value) -> str:
    return value if isinstance(value, str) else exact(float(f"{value:.6g}"))


def _outside(now: Configuration, allowed: Allowed) -> list[str]:
    """The same cells are the same map under any name."""
    names = (name for name in allowed if name in now and not (name == "grid" and "map" in allowed))
    return sorted(name for name in names if now[name] not in allowed[name])


def _is_and_needs(fact: str, value: Value, needed: str) -> str:
    return f"{fact_in_words(fact)} is {shown(value)}. This step needs {needed}."


def _of_configuration(lab: Lab, name: str, now: Configuration, allowed: Allowed) -> Difference:
    if name == "arrows":
        sentence = "The painted arrows are not the ones that this step uses."
    elif name != "map":
        values = sorted(allowed[name], key=lambda value: (value == OWN, value))
        sentence = _is_and_needs(name, now[name], listed(map(shown, values)))
    else:
        grids = sorted(map(shown, allowed.get("grid", frozenset()) - {CUSTOM}))
        if lab.state.world_label in grids or not grids:
            sentence = "The map is not the one that this step uses."
        else:
            sentence = f"The world is {lab.state.world_label}. This step needs {listed(grids)}."
    return Difference(name, now[name], sentence)


def unmet_in_words(failing: dict[Condition, Value]) -> str:
    return " ".join(_of_condition(*pair).sentence for pair in failing.items())


def _of_condition(condition: Condition, value: Value) -> Difference:
    name, sign, wanted = condition
    if name == "optimal":
        sentence = f"The greedy policy is {'now' if value == 'yes' else 'not'} optimal."
    elif name == "settled":
        sentence = "The values have settled." if value == "yes" else "The values have not settled."
    else:
        sentence = _is_and_needs(name, value, SIGNS[sign] + shown(wanted))
    return Difference(str(condition), "", sentence)
