"""The options of a comparison: how long it runs, what it measures, and against what."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal, TypeVar

from qlab.analysis.compare.measures import ACTION, MEASURES, OF_VALUES, Unit
from qlab.analysis.compare.variants import Variant, setting_named
from qlab.running.settings import Setting
from qlab.text.errors import LabError, clipped, listed, some_of, suggestion
from qlab.text.names import position_of
from qlab.text.numbers import ONE_OVER_N, Range
from qlab.world.table import Table

T = TypeVar("T")
RUNS, LENGTH = Range(1, 2000, whole=True), Range(1, 100_000, whole=True)
USUAL_RUNS, USUAL_EPISODES, USUAL_SWEEPS = 20, 200, 30
LENGTHS = ("episodes", "steps", "sweeps")
SIZES = {"runs": RUNS} | dict.fromkeys(LENGTHS, LENGTH)
OPTIONS = (*SIZES, "y", "x", "over")
MARK = "--"  # before an option, where an agent or the world has a parameter of the same name


@dataclass(frozen=True)
class Design:
    runs: int  # 0 if it was not given
    length: int
    unit: Unit
    y: str  # the measure that was asked for, if one was
    action: str  # its name, if that measure is ACTION
    x: str  # the parameter along a sweep's axis, if there is one
    is_a_sweep: bool  # that axis was asked for
    over: Literal["end", "all"]

    @property
    def fifth(self) -> int:
        """The number of points that make the end of a run."""
        return max(1, self.length // 5)


def take_options(
    given: dict[str, T], parameters: Collection[str], names: Collection[str] = OPTIONS
) -> dict[str, T]:
    """Removes the options from what was given, and returns them. A parameter keeps its name."""
    options = {}
    for name in names:
        if MARK + name in given:
            options[name] = given.pop(MARK + name)
        if name in given and (name not in parameters or name in ("runs", "episodes")):
            if name in options:
                raise LabError(f"{name} is given twice.")
            options[name] = given.pop(name)
    return options


def design_of(
    options: Mapping[str, Any],
    variants: list[Variant],
    known: dict[str, Setting],
    table: Callable[[], Table],
) -> Design:
    """The sizes among the options are numbers, and the rest are text."""
    sizes = {name: int(SIZES[name].check(options[name], name)) for name in options if name in SIZES}
    lengths = [name for name in LENGTHS if name in sizes]
    if lengths[1:]:
        raise LabError(f"Give {listed(lengths)}, and not more than one of them.")
    unit = _unit(variants, lengths[0] if lengths else "episodes")
    usual = USUAL_SWEEPS if unit == "sweep" else USUAL_EPISODES
    y, action = _measure(str(options["y"]), unit, table) if "y" in options else ("", "")
    if (over := str(options.get("over", "end")).lower()) not in ("end", "all"):
        raise LabError(f'over is end or all, not "{clipped(over)}".')
    return Design(
        runs=sizes.get("runs", 0),
        length=sizes[lengths[0]] if lengths else usual,
        unit=unit,
        y=y,
        action=action,
        x=_axis(str(options["x"]), variants, known) if "x" in options else _only(variants, known),
        is_a_sweep="x" in options,
        over="all" if over == "all" else "end",
    )


def _unit(variants: list[Variant], length: str) -> Unit:
    planners = [variant.rival.label for variant in variants if variant.is_a_planner]
    players = [variant.rival.label for variant in variants if not variant.is_a_planner]
    if planners and players:
        raise LabError(
            f"{planners[0]} is a planner, which makes sweeps, and {players[0]} plays episodes, so "
            "they have no axis in common. Compare planners only with planners."
        )
    if players and length == "sweeps":
        raise LabError(f"{players[0]} is not a planner. Give episodes=n or steps=n.")
    return "sweep" if planners else "step" if length == "steps" else "episode"


def _measure(typed: str, unit: Unit, table: Callable[[], Table]) -> tuple[str, str]:
    """In quotes, a word is an action's name even if a measure has that name too."""
    name, action = typed.lower(), ""
    if unit == "sweep" and name not in OF_VALUES:
        raise LabError(
            f'A planner plays no episodes, so y is {listed(OF_VALUES)}, not "{clipped(typed)}".'
        )
    if name == "episodes" and unit != "step":
        raise LabError("y=episodes counts the episodes finished by each time step. Add steps=n.")
    if name not in MEASURES:
        actions = [*dict.fromkeys(chain.from_iterable(table().actions))]
        is_quoted = len(typed) > 1 and typed[0] == typed[-1] == '"'
        if (found := position_of(typed[1:-1] if is_quoted else typed, actions)) is None:
            raise LabError(
                f'There is no measure "{clipped(typed)}".{suggestion(name, MEASURES, "y=")} '
                f"y is {', '.join(MEASURES)}, or one of this world's actions: "
                f"{some_of([*map(clipped, actions)])}."
            )
        name, action = ACTION, actions[found]
    return name, action


def _axis(typed: str, variants: list[Variant], known: dict[str, Setting]) -> str:
    name = setting_named(typed, known).name
    if known[name].switch:
        raise LabError(f"{name} is on or off, so it cannot be an axis. Leave out x={name}.")
    if len(_values(variants, name) - {ONE_OVER_N}) < 2:
        raise LabError(f"x={name} needs two or more numbers to try. List them after {name}=.")
    return name


def _only(variants: list[Variant], known: dict[str, Setting]) -> str:
    """If one number alone is varied, there is a chart against it even without x."""
    asked = {name for variant in variants for name in variant.asked}
    varied = [name for name in asked if len(_values(variants, name)) > 1]
    if len(varied) != 1 or known[varied[0]].switch:
        return ""
    return varied[0] if len(_values(variants, varied[0]) - {ONE_OVER_N}) > 1 else ""


def _values(variants: list[Variant], name: str) -> set[float]:
    return {variant.values[name] for variant in variants if name in variant.asked}
