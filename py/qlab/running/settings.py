"""Every number that /set can change, declared once for commands, help and sliders."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from qlab.running.loading import ON_THE_AGENT, Program
from qlab.running.review import at_line
from qlab.running.user_file import UserFile
from qlab.text.errors import LabError, clipped, listed, suggestion
from qlab.text.numbers import Range, exact
from qlab.wire.messages import Knob
from qlab.world.grid import map as maps

SWITCH_WORDS = {"on": "1", "true": "1", "yes": "1", "off": "0", "false": "0", "no": "0"}
ALIASES = {
    "α": "alpha",
    "γ": "gamma",
    "ε": "epsilon",
    "λ": "lambda",
    "κ": "kappa",
    "θ": "theta",
    "β": "beta",
    "v0": "q0",
    "wind": "slip",
    "start": "q0",
    "initial": "q0",
    "init": "q0",
    "target": "target_network",
}


@dataclass(frozen=True)
class Setting:
    name: str
    label: str
    range: Range
    default: float
    help: str
    restarts: bool = False
    switch: bool = False

    def read(self, text: str) -> float:
        if not self.switch:
            return self.range.read(text, self.name)
        if (word := SWITCH_WORDS.get(text.lower(), text)) not in ("0", "1"):
            raise LabError(f'{self.name} is on or off, not "{clipped(text)}".')
        return int(word)

    def fitting(self, value: float | None) -> float:
        """A value that was chosen for other code may not suit this setting."""
        return value if value is not None and value in self.range else self.default

    def show(self, value: float) -> str:
        return ("on" if value else "off") if self.switch else exact(value)

    def knob(self) -> Knob:
        return Knob(
            name=self.name,
            label=self.label,
            help=self.help,
            low=self.range.low,
            high=self.range.high,
            kind="switch" if self.switch else "whole" if self.range.whole else "number",
            restarts=self.restarts,
        )


def _table(*settings: Setting) -> dict[str, Setting]:
    return {setting.name: setting for setting in settings}


def _main(name: str, label: str, default: float, help: str, restarts: bool = False) -> Setting:
    return Setting(name, label, maps.SETTINGS[name], default, help, restarts)


def _rule(name: str, label: str, help: str) -> Setting:
    return Setting(name, label, maps.RULES[name], getattr(maps.Map, name), help, name != "cap")


MAIN = _table(
    _main("alpha", "α learning rate", 0.5, "how far a value moves towards its target"),
    _main("gamma", "γ discount", 0.9, "multiplies a reward once for each step of delay", True),
    _main("epsilon", "ε exploration", 0.1, "the chance of a random move"),
    _main("slip", "Wind", 0.0, "the chance that a move is turned 90° left or right", True),
    Setting("seed", "Seed", Range(1, 9999, whole=True), 1, "which random numbers are used", True),
)
SETTINGS = MAIN | _table(
    Setting("q0", "Starting Q", maps.REWARD, 0.0, "the value of each Q or V before learning", True),
    Setting("epsilon_decay", "ε decay", Range(0, 1), 1.0, "multiplies ε after each episode"),
    Setting("epsilon_min", "Smallest ε", Range(0, 1), 0.0, "the value at which ε stops decaying"),
    Setting("alpha_decay", "α decay", Range(0, 1), 1.0, "multiplies α after each episode"),
)
# Of the lab's settings, those that an agent's file cannot declare as a Parameter of its own.
RESERVED = SETTINGS.keys() - {"epsilon_min"}
# These belong to the map, and change with it.
RULES = _table(
    _rule("step", "Step reward", "the reward for an ordinary move"),
    _rule("goal", "Goal reward", "the reward for entering a goal"),
    _rule("trap", "Trap reward", "the reward for entering a trap"),
    _rule("cliff", "Cliff reward", "the reward for falling off a cliff"),
    _rule("cap", "Step cap", "the most steps that an episode can take"),
)


def parameters_of(program: UserFile) -> dict[str, Setting]:
    """The settings that a file declares. One that its __init__ reads needs a fresh start."""
    # A world's file has no wind or rewards from the lab, so it may use those names itself.
    is_agent = program.role == "agent"
    found, taken = {}, {*RESERVED, *RULES} if is_agent else {*SETTINGS, "cap"} - {"slip"}
    for name, declared in program.parameters.items():
        default = declared.default
        if name in taken:
            raise at_line(
                declared.line, f'"{name}" is one of the lab\'s own settings. Rename that Parameter.'
            )
        numbers = [declared.low, default, declared.high]
        if not all(isinstance(x, int | float) for x in numbers) or numbers != sorted(numbers):
            raise at_line(
                declared.line,
                f'Write {name} = Parameter(default, low, high, "help"), with three numbers and the '
                "default between the other two.",
            )
        found[name] = Setting(
            name,
            label=name.replace("_", " ").capitalize() if name[1:] else name,
            range=Range(declared.low, declared.high, whole=isinstance(default, int)),
            default=default + 0,
            help=clipped(str(declared.help), 200),
            restarts=name in program.read_at_start,
            switch=isinstance(default, bool),
        )
    return found


def settable(program: Program, rules: dict[str, Setting], has_wind: bool) -> dict[str, Setting]:
    """Every setting of this agent, in a world with these rules."""
    lab = {name: setting for name, setting in SETTINGS.items() if has_wind or name != "slip"}
    return lab | rules | parameters_of(program)


def resolve(program: Program, chosen: Mapping[str, float]) -> dict[str, float]:
    """The lab's defaults, then the agent's own, then whatever was chosen and fits this agent."""
    values = {}
    for name, setting in (SETTINGS | parameters_of(program)).items():
        if name in ON_THE_AGENT and hasattr(program.main_class, name):
            default = setting.range.check(getattr(program.main_class, name), name)
            setting = replace(setting, default=default)
        values[name] = setting.fitting(chosen.get(name))
    return values


def find(word: str, known: dict[str, Setting], lacking: Mapping[str, Setting] = {}) -> Setting:
    """One in `lacking` is found too, so that the caller can say why it does not apply."""
    name = "_".join(word.lower().replace("-", " ").replace("_", " ").split())
    spelled = "_".join(ALIASES.get(part, part) for part in name.split("_"))
    if setting := known.get(name) or known.get(spelled) or lacking.get(spelled):
        return setting
    hint = suggestion(name, known) or f" The settings are {listed(known, 'and')}."
    raise LabError(f'There is no setting "{clipped(word)}" here.{hint}')
