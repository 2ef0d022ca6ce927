"""Reads the agents, the world and the keywords that a script passes."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from qlab.agents.base import Agent
from qlab.analysis.compare.variants import Rival, setting_named
from qlab.library.environments import blueprint_of_environment
from qlab.running.blueprints import WORLDS, Blueprint, CodedWorld, builtin, from_stored
from qlab.running.loading import AGENTS, builtin_source
from qlab.running.settings import Setting
from qlab.running.user_file import subclass_of
from qlab.text.errors import LabError, clipped, listed, suggestion
from qlab.world.base import World


@dataclass
class NamedWorld:
    name: str
    blueprint: Blueprint


def world_of(given: object) -> NamedWorld:
    if isinstance(given, str):
        if given.endswith(".py"):
            raise LabError(f"Import the World class from {clipped(given)}, and pass that class.")
        return _world_in(given)
    if isinstance(given, type) and issubclass(given, World):
        # What is known of a class is cached, but a notebook can change it between two calls.
        return NamedWorld(given.__name__, CodedWorld(subclass_of(given)))
    if hasattr(given, "unwrapped") and not isinstance(given, type):
        return NamedWorld(*blueprint_of_environment(given))
    _refuse_an_instance(given, World)
    raise LabError(
        "A world is a name, a map's text, a subclass of qlab.World or a Gymnasium environment, "
        f"not {clipped(repr(given))}."
    )


def rival_of(given: object) -> Rival:
    if isinstance(given, type) and issubclass(given, Agent):
        return Rival(given.__name__, subclass_of(given), {})
    if not isinstance(given, str):
        _refuse_an_instance(given, Agent)
        raise LabError(
            f"An agent is a name or a subclass of qlab.Agent, not {clipped(repr(given))}."
        )
    if (name := given.lower().replace("_", "-")) not in AGENTS:
        hint = suggestion(name, AGENTS) or f" There is {listed(AGENTS, 'and')}."
        raise LabError(f'There is no agent "{clipped(given)}".{hint}')
    return Rival(name, builtin_source(name), {})


def rivals_of(given: object) -> list[Rival]:
    """Classes that share a name are numbered, since a label must find one variant."""
    agents = [*given] if is_a_list(given) and isinstance(given, Iterable) else [given]
    if not agents:
        raise LabError("Name at least one agent to compare.")
    rivals = [rival_of(agent) for n, agent in enumerate(agents) if agent not in agents[:n]]
    names = [rival.label for rival in rivals]
    for n, rival in enumerate(rivals):
        if before := names[:n].count(names[n]):
            rival.label = f"{names[n]} ({before + 1})"
    return rivals


def is_a_list(value: object) -> bool:
    is_one_value = isinstance(value, str | bytes | type | Mapping) or getattr(value, "ndim", 1) == 0
    return isinstance(value, Iterable) and not is_one_value


def by_setting(keywords: Mapping[str, Any], known: dict[str, Setting]) -> dict[str, Any]:
    """The keywords under their settings' own names: `lambda_` is lambda, and `α` is alpha."""
    found = {}
    for word, value in keywords.items():
        if (name := setting_named(word, known).name) in found:
            raise LabError(f"{name} is given twice.")
        found[name] = value
    return found


def checked_values(given: Mapping[str, Any], known: Mapping[str, Setting]) -> dict[str, float]:
    """Those that `known` has."""
    return {n: known[n].range.check(plain(x), n) for n, x in given.items() if n in known}


def plain(value: Any) -> Any:
    """Python's own number in place of NumPy's."""
    return value.item() if isinstance(value, np.generic | np.ndarray) and not value.ndim else value


def set_up(world: Blueprint, rivals: Sequence[Rival], given: Mapping[str, Any]) -> Blueprint:
    """Gives each agent its settings, and returns the world with its rules. A keyword wins."""
    for rival in rivals:
        values = checked_values(given, rival.settable(world))
        rival.chosen = world.settings | {n: x for n, x in values.items() if n not in world.rules}
    return world.with_values(checked_values(given, world.rules))


def _world_in(text: str) -> NamedWorld:
    if (name := text.strip().lower()) in WORLDS:
        return NamedWorld(name, builtin(name))
    try:
        blueprint = from_stored({"map": text})
    except LabError:
        if not re.fullmatch(r"[\w -]*", name):
            raise
        hint = suggestion(name, WORLDS) or f" There is {listed(WORLDS, 'and')}."
        if re.search(r"-v\d+$", name):
            hint = f' For one of Gymnasium\'s, pass gymnasium.make("{clipped(text)}").'
        raise LabError(f'There is no world "{clipped(text)}".{hint}') from None
    return NamedWorld(blueprint.title or "a map", blueprint)


def _refuse_an_instance(given: object, base: type) -> None:
    if isinstance(given, base):
        name = type(given).__name__
        raise LabError(
            f"Pass the class {name}, not {name}(), since each run makes its own. To give it a "
            "value, declare a Parameter in the class and pass it as a keyword."
        )
