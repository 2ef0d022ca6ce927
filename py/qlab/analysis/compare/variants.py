"""The variants of a comparison, each with a label that is true of what it runs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from qlab.agents.planner import Planner
from qlab.agents.predictor import Predictor
from qlab.analysis import captions
from qlab.running.blueprints import Blueprint, own_names
from qlab.running.following import USUAL, Following, policy_method
from qlab.running.loading import Program
from qlab.running.settings import RULES, SETTINGS, Setting, find, parameters_of, resolve, settable
from qlab.running.user_file import Code
from qlab.text.errors import LabError
from qlab.text.numbers import exact

MAX_VARIANTS = 150
TOO_MANY = f"That is too many variants: the limit is {MAX_VARIANTS}."
# Settings that make a difference only to an agent that uses another.
ACTS_ON = {"alpha_decay": "alpha", "epsilon_decay": "epsilon", "epsilon_min": "epsilon"}
Lists = Mapping[str, Sequence[float]]  # the values to try, by the name of their setting


@dataclass
class Rival:
    """An agent that was named."""

    label: str
    source: Code
    chosen: Mapping[str, float]  # its settings that are not defaults
    lists: Lists = field(default_factory=dict)  # values to try on it alone
    _program: Program | None = None

    def program(self, world: Blueprint) -> Program:
        """The first call runs its file. All of one comparison's worlds have the same rules."""
        self._program = self._program or Program(self.source, taken=own_names(world))
        return self._program

    def settable(self, world: Blueprint) -> dict[str, Setting]:
        return settable(self.program(world), world.rules, world.has_wind)


@dataclass
class Variant:
    """A rival with one value of each setting, in a world with one value of each rule."""

    rival: Rival
    world: Blueprint
    settings: dict[str, float]
    asked: list[str]  # the settings and rules that the request gave values for
    own: dict[str, float] = field(default_factory=dict)  # the settings that its code replaces
    unused: list[str] = field(default_factory=list)
    cost: float = 1  # of a step, in steps of Q-learning
    has_luck: bool = True  # two seeds can give it different runs in one world
    policy: str = ""  # the name of the one that it follows, if it is given one

    @property
    def is_a_planner(self) -> bool:
        return issubclass(self.rival.program(self.world).main_class, Planner)

    @property
    def values(self) -> dict[str, float]:
        return self.settings | self.own | self.world.values

    @property
    def in_effect(self) -> dict[str, float]:
        """Those of the lab's settings that make a difference to it."""
        idle = self.unused if self.world.has_wind else [*self.unused, "slip"]
        return {n: self.values[n] for n in SETTINGS if ACTS_ON.get(n, n) not in idle}

    def group(self, following: Following) -> dict[str, Any]:
        """What each of its jobs is given."""
        return {
            "source": self.rival.source,
            "world": self.world.stored,
            "settings": self.settings,
            "following": following if self.policy else USUAL,
        }

    def label(self, shared: Mapping[str, float], without: str = "") -> str:
        """Names what was asked for, and whatever else the caption would not tell."""
        values, known = self.values, self.rival.settable(self.world)
        differing = [name for name, value in self.in_effect.items() if value != shared[name]]
        parameters = parameters_of(self.rival.program(self.world)).values()
        differing += [setting.name for setting in captions.changed(parameters, values)]
        names = (name for name in dict.fromkeys([*self.asked, *differing]) if name != without)
        return " ".join([self.rival.label, *(f"{n}={known[n].show(values[n])}" for n in names)])

    def why_not(self, name: str) -> str:
        """Why that setting would make no difference to this agent, if it would not."""
        if name in self.own:
            return (
                f"{self.rival.label} sets {name} to {exact(self.own[name])} in its own code, so it "
                "cannot be varied. Remove that line, or declare a Parameter."
            )
        if (setting := ACTS_ON.get(name, name)) in self.unused:
            return f"{self.rival.label} does not use {setting}, so it cannot be varied."
        return ""


def known_to(rivals: Sequence[Rival], world: Blueprint) -> dict[str, Setting]:
    """Every setting of any of the agents, or of the world."""
    return {name: setting for rival in rivals for name, setting in rival.settable(world).items()}


def setting_named(word: str, known: dict[str, Setting]) -> Setting:
    setting = find(word, known, lacking={"slip": SETTINGS["slip"]} | RULES)
    if setting.name not in known:
        raise LabError(
            f"This world is not a grid, so it has no {setting.label.lower()}. "
            "Its chances and rewards are its own."
        )
    return setting


def variants_of(
    rivals: Sequence[Rival], world: Blueprint, shared: Lists, following: Following
) -> list[Variant]:
    """Each rival, with every combination of the values of the settings that it has."""
    found: list[Variant] = []
    for rival in rivals:
        known, lists = rival.settable(world), {**shared, **rival.lists}
        policy = policy_name(rival.program(world).main_class, following)
        choices = {name: _checked(known[name], lists[name]) for name in lists if name in known}
        if len(found) + math.prod(map(len, choices.values())) > MAX_VARIANTS:
            raise LabError(TOO_MANY)
        for values in product(*choices.values()):
            given = dict(zip(choices, values, strict=True))
            rules = {name: given.pop(name) for name in choices if name in world.rules}
            settings = resolve(rival.program(world), {**rival.chosen, **given})
            found.append(
                Variant(rival, world.with_values(rules), settings, [*choices], policy=policy)
            )
    return found


def without_idle_settings(found: list[Variant]) -> list[Variant]:
    """A setting is varied only on the agents that use it, and some agent must."""
    for name in dict.fromkeys(name for variant in found for name in variant.asked):
        reasons = [variant.why_not(name) for variant in found if name in variant.asked]
        if all(reasons):
            raise LabError(reasons[0])
    kept: dict[tuple[object, ...], Variant] = {}
    for variant in found:
        if reason := next(filter(None, map(variant.why_not, variant.rival.lists)), ""):
            raise LabError(reason)
        variant.asked = [name for name in variant.asked if not variant.why_not(name)]
        telling = (x for name, x in variant.values.items() if not variant.why_not(name))
        kept.setdefault((variant.rival.label, *telling), variant)
    return list(kept.values())


def policy_name(agent: type, following: Following) -> str:
    """Of the policy that such an agent would follow. A learner follows none."""
    if issubclass(agent, Predictor) or (issubclass(agent, Planner) and agent.follows):
        return following.name or ("own" if policy_method(agent) else "random")
    return ""


def _checked(setting: Setting, values: Sequence[float]) -> list[float]:
    numbers = [setting.range.check(value, setting.name) for value in values]
    if not numbers:
        raise LabError(f"{setting.name} needs at least one value.")
    if len(set(numbers)) < len(numbers):
        raise LabError(
            f"{setting.name} lists {exact(max(numbers, key=numbers.count))} twice. Write decimals "
            "with a point, as in 0.1,0.5."
        )
    return numbers
