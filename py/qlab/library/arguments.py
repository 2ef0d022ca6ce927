"""Reads the agents, the world and the keywords that a script passes."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeGuard

import numpy as np

from qlab.agents.base import Agent
from qlab.analysis.compare.variants import MAX_VARIANTS, Rival, policy_name, setting_named
from qlab.library.environments import blueprint_of_environment
from qlab.running.blueprints import WORLDS, Blueprint, CodedWorld, builtin, from_stored
from qlab.running.following import USUAL, Following
from qlab.running.loading import AGENTS, EXAMPLES, builtin_source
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
    if (name := given.lower().replace("_", "-")) not in (*AGENTS, *EXAMPLES):
        hint = suggestion(name, AGENTS) or f" The agents are {listed(AGENTS, 'and')}."
        raise LabError(f'There is no agent "{clipped(given)}".{hint}')
    return Rival(name, builtin_source(name), {})


def rivals_of(given: object, world: Blueprint) -> list[Rival]:
    """Classes that share a name are numbered, since a label must find one variant."""
    is_several = is_a_list(given) and not _is_a_pair(given)
    items = [*given] if is_several and isinstance(given, Iterable) else [given]
    if not items:
        raise LabError("Name at least one agent to compare.")
    rivals, namesakes = [], dict[str, list[object]]()
    for item in items:
        agent, own = item if _is_a_pair(item) else (item, {})
        rival = rival_of(agent)
        rival.lists = lists_of(by_setting(own, rival.settable(world)))
        others, code = namesakes.setdefault(rival.label, []), rival.program(world).source or agent
        if code not in others:
            others.append(code)
        if number := others.index(code):
            rival.label = f"{rival.label} ({number + 1})"
        rivals.append(rival)
    return rivals


def _is_a_pair(item: object) -> TypeGuard[tuple[object, Mapping[str, Any]]]:
    return isinstance(item, tuple) and len(item) == 2 and isinstance(item[1], Mapping)


def lists_of(given: Mapping[str, Any]) -> dict[str, list[float]]:
    """One more than the limit at most, since there may be no end to them."""
    if "seed" in given:
        raise LabError(
            "seed takes one number, which is the first run's seed. Each later run adds 1 to it."
        )
    return {
        name: [*map(plain, islice(values if is_a_list(values) else [values], MAX_VARIANTS + 1))]
        for name, values in given.items()
    }


def following_of(name: object, rivals: Sequence[Rival], world: Blueprint) -> Following:
    if name is None:
        return USUAL
    if not isinstance(name, str) or name not in ("random", "optimal"):
        raise LabError(
            f'follow is "random" or "optimal", not {clipped(repr(name))}. For any other policy, '
            "give a subclass of the predictor a method policy(self, s)."
        )
    if not any(policy_name(rival.program(world).main_class, USUAL) for rival in rivals):
        raise LabError(f"{rivals[0].label} finds its own policy, so leave out follow.")
    return Following(name)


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
    """Gives each agent its settings, and returns the world with its rules. Keywords come first."""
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
        hint = suggestion(name, WORLDS) or f" The worlds are {listed(WORLDS, 'and')}."
        if re.search(r"-v\d+$", name):
            hint = f' For a Gymnasium environment, pass gymnasium.make("{clipped(text)}").'
        raise LabError(f'There is no world "{clipped(text)}".{hint}') from None
    return NamedWorld(blueprint.title or "a map", blueprint)


def _refuse_an_instance(given: object, base: type) -> None:
    if isinstance(given, base):
        name = type(given).__name__
        raise LabError(
            f"Pass the class {name}, not {name}(), since each run makes its own. To give it a "
            "value, declare a Parameter in the class and pass it as a keyword."
        )
