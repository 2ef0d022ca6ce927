"""Reads the table of a Gymnasium toy-text environment. The environment itself is never stepped."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from qlab.running.blueprints import Blueprint
from qlab.running.settings import RULES, Setting
from qlab.text.errors import LabError
from qlab.world import faults
from qlab.world.table import GOAL, MAX_OUTCOMES, MAX_STATES, TRAP, Choices, Table

CAP = 1000  # for an environment that has no time limit


@dataclass(frozen=True)
class TabledWorld:
    """A Blueprint whose table was given."""

    title: str
    choices: list[Choices]  # by state
    starts: dict[int, float]
    cap: int
    has_wind = False

    @property
    def settings(self) -> dict[str, float]:
        return {}

    @property
    def rules(self) -> dict[str, Setting]:
        return {"cap": RULES["cap"]}

    @property
    def values(self) -> dict[str, float]:
        return {"cap": self.cap}

    @property
    def stored(self) -> dict[str, Any]:
        return {"itself": self}

    def with_values(self, values: Mapping[str, float]) -> Self:
        return replace(self, cap=int(values["cap"])) if values else self

    def table(self, settings: Mapping[str, float]) -> Table:
        return self._table

    @cached_property
    def _table(self) -> Table:
        states = range(len(self.choices))
        actions = [tuple(map(str, range(len(found.counts)))) for found in self.choices]
        names = [*map(str, states)]
        table = Table(states, names, actions, self.choices.__getitem__, self.starts, self.cap)
        table.can_end = table.ends_in_place = any(any(found.endings) for found in self.choices)
        return table


def blueprint_of_environment(env: Any) -> tuple[str, Blueprint]:
    """And its name."""
    import gymnasium

    inner = env.unwrapped
    name = inner.spec.id if inner.spec else type(inner).__name__
    if isinstance(getattr(inner, "world", None), Table):
        raise LabError(f"Pass the world itself, and not the {name} that was made from it.")
    if not (hasattr(inner, "P") and hasattr(inner, "initial_state_distrib")):
        raise LabError(
            f"{name} has no table of its outcomes (P and initial_state_distrib). FrozenLake, "
            'CliffWalking and Taxi have one. For blackjack, use the world "blackjack".'
        )
    if getattr(inner, "fickle_passenger", False):
        raise LabError(
            f"The table of {name} does not include the fickle passenger. Pass "
            "fickle_passenger=False."
        )
    limits = []
    for wrapper in _wrappers(env):
        changing = gymnasium.ActionWrapper, gymnasium.ObservationWrapper, gymnasium.RewardWrapper
        if isinstance(wrapper, changing):
            raise LabError(
                f"The table of {name} does not show what {type(wrapper).__name__} changes. "
                "Pass the environment without that wrapper."
            )
        if isinstance(wrapper, gymnasium.wrappers.TimeLimit):
            limits.append(wrapper._max_episode_steps)
    registered = getattr(gymnasium.registry.get(name), "max_episode_steps", None)
    cap = min(limits, default=registered or CAP)
    starts = {s: float(chance) for s, chance in enumerate(inner.initial_state_distrib) if chance}
    if fault := faults.of_chances([*starts.values()]):
        raise LabError(f"In the initial_state_distrib of {name}: {fault}")
    size = len(inner.initial_state_distrib)
    if size > MAX_STATES:
        raise LabError(f"{name} has over {MAX_STATES:,} states, which is the limit.")
    try:
        choices = [_choices(inner.P, s, size) for s in range(size)]
    except (LookupError, TypeError, ValueError):
        raise LabError(
            f"In {name}, P[s][a] must list (chance, next state, reward, terminated), with the "
            "states and the actions numbered from 0."
        ) from None
    if sum(len(found.nexts) for found in choices) > MAX_OUTCOMES:
        raise LabError(f"{name} has over {MAX_OUTCOMES:,} outcomes, which is the limit.")
    return name, TabledWorld(name, choices, starts, int(RULES["cap"].range.check(cap, "cap")))


def _wrappers(env: Any) -> Iterator[Any]:
    while env is not env.unwrapped:
        yield env
        env = env.env


def _choices(P: Any, s: int, size: int) -> Choices:
    counts, outcomes = [], []
    for a in range(len(P[s])):
        if fault := faults.of_outcomes([transition[:3] for transition in P[s][a]]):
            raise LabError(f"In P[{s}][{a}]: {fault}")
        possible = [transition for transition in P[s][a] if transition[0]]
        total = sum(float(transition[0]) for transition in possible)
        counts.append(len(possible))
        for chance, next_state, reward, terminated in possible:
            s2 = range(size).index(int(next_state))
            ending = (GOAL if reward > 0 else TRAP) if terminated else ""
            outcomes.append((float(chance) / total, s2, float(reward), 0.0, ending, s2))
    return Choices(counts, *zip(*outcomes, strict=True))
