"""Reads what follows /compare into variants, each with a label that is true of what it runs."""

import math
import re
from dataclasses import dataclass, field
from itertools import product

from qlab.lab.state import State
from qlab.lab.views import captions
from qlab.running.loading import Program
from qlab.running.settings import SETTINGS, Setting, find, parameters_of, resolve
from qlab.text.errors import LabError, clipped
from qlab.text.numbers import Range, exact

SIZES = {
    "runs": Setting("runs", "Runs", Range(1, 1000, whole=True), 20, "seeds for each variant"),
    "episodes": Setting("episodes", "Episodes", Range(1, 100_000, whole=True), 200, "in each run"),
}
MAX_VARIANTS = 12


@dataclass
class Rival:
    """An agent that was named."""

    label: str
    name: str
    source: str


@dataclass
class Entrant:
    """A rival with one value of each setting."""

    rival: Rival
    settings: dict[str, float]
    known: dict[str, Setting]  # the lab's settings and its own parameters
    asked: list[str]  # those that the request gave values for
    own: dict[str, float] = field(default_factory=dict)  # those that its code replaces
    unused: list[str] = field(default_factory=list)

    def label(self, shared: dict[str, float], without: str = "") -> str:
        """Names what was asked for, and whatever else the caption would not tell."""
        values = self.settings | self.own
        parameters = [setting for name, setting in self.known.items() if name not in SETTINGS]
        differing = [
            name
            for name in SETTINGS
            if values[name] != shared[name] and name.removesuffix("_decay") not in self.unused
        ]
        differing += [setting.name for setting in captions.changed(parameters, values)]
        names = (name for name in dict.fromkeys([*self.asked, *differing]) if name != without)
        return " ".join(
            [self.rival.label, *(f"{n}={self.known[n].show(values[n])}" for n in names)]
        )

    def why_not(self, name: str) -> str:
        """Why that setting would make no difference to this agent, if it would not."""
        if name in self.own:
            return (
                f"{self.rival.label} sets {name} to {exact(self.own[name])} in its own code, so it "
                "cannot be varied. Remove that line, or declare a Parameter."
            )
        if (setting := name.removesuffix("_decay")) in self.unused:
            return f"{self.rival.label} does not use {setting}, so it cannot be varied."
        return ""


def without_idle_settings(found: list[Entrant]) -> list[Entrant]:
    """A setting is varied only on the agents that use it, and some agent must."""
    for name in dict.fromkeys(name for entrant in found for name in entrant.asked):
        reasons = [entrant.why_not(name) for entrant in found if name in entrant.asked]
        if all(reasons):
            raise LabError(reasons[0])
    kept: dict[tuple[object, ...], Entrant] = {}
    for entrant in found:
        entrant.asked = [name for name in entrant.asked if not entrant.why_not(name)]
        kept.setdefault((entrant.rival.label, *map(entrant.settings.get, entrant.asked)), entrant)
    return list(kept.values())


def split_request(text: str) -> tuple[list[str], dict[str, str]]:
    """The agents' names, and each `name=values` as typed."""
    names: list[str] = []
    lists: dict[str, str] = {}
    joined = re.sub(r"([,;]) (?=[-−.\d]|o(n|ff)\b)", r"\1", re.sub(r"\s*=\s*", "=", text))
    for word in joined.lower().split():
        key, equals, values = word.strip(",;").partition("=")
        if not equals:
            names += [name for name in key.split(",") if name not in ("vs", "vs.", "and", "")]
        elif lists.setdefault(key, values) != values:
            raise LabError(
                f"{clipped(key)} is given twice. List its values once, as in alpha=0.1,0.5."
            )
    return names, lists


def size(lists: dict[str, str], setting: Setting) -> int:
    return int(setting.read(lists.pop(setting.name)) if setting.name in lists else setting.default)


def entrants(state: State, rivals: list[Rival], lists: dict[str, str]) -> tuple[list[Entrant], str]:
    """And the one setting that is swept, if there is just one. This runs each rival's file."""
    programs = [Program(rival.source) for rival in rivals]
    own = [SETTINGS | parameters_of(program) for program in programs]
    known = {name: s for settings in own for name, s in settings.items() if name != "seed"}
    typed = {find(key, known | SIZES).name: values for key, values in lists.items()}
    if misspelt := typed.keys() & SIZES:
        raise LabError(f"Write {min(misspelt)}=n.")
    found: list[Entrant] = []
    swept: dict[str, Setting] = {}
    for rival, program, settings in zip(rivals, programs, own, strict=True):
        choices = {name: _values(settings[name], typed[name]) for name in typed if name in settings}
        swept |= {name: settings[name] for name, values in choices.items() if len(values) > 1}
        if len(found) + math.prod(map(len, choices.values())) > MAX_VARIANTS:
            raise LabError(f"That is too many variants: the limit is {MAX_VARIANTS}.")
        for values in product(*choices.values()):
            chosen = state.chosen(rival.name) | dict(zip(choices, values, strict=True))
            found.append(Entrant(rival, resolve(program, chosen), settings, list(choices)))
    axes = [name for name, setting in swept.items() if len(swept) == 1 and not setting.switch]
    return found, "".join(axes)


def _values(setting: Setting, text: str) -> list[float]:
    """Commas separate the values, unless semicolons do: then a comma is a decimal one."""
    if re.search(r",0\d", text) and setting.range.whole:
        raise LabError(f"Commas separate the values of {setting.name}, so write 1000 without one.")
    has_decimal_commas = ";" in text and "." not in text and not setting.range.whole
    values = [setting.read(part) for part in re.split(";" if has_decimal_commas else "[,;]", text)]
    if len(set(values)) < len(values):
        raise LabError(
            f"{setting.name} lists {exact(max(values, key=values.count))} twice. Write decimals "
            "with a point, as in 0.1,0.5."
        )
    return values
