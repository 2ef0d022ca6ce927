"""Says what is wrong with something that a world's code gave. It is empty if all is right."""

import math
from collections.abc import Sequence
from typing import Any

from qlab.text.errors import clipped
from qlab.text.numbers import short
from qlab.world.base import Normal

SLACK = 1e-6  # by which chances may miss a sum of 1
MAX_REWARD = 1e12
SHAPE = "Each outcome is (chance, next state, reward), as in: yield 1, state, 0"
LUCK = (
    "The code uses a random number, but the lab runs it only once. Yield each thing that can "
    "happen, with its chance. To make a different random world for each seed, use self.rng in "
    "__init__."
)
TOO_MANY = (
    "The world has over {limit:,} outcomes, which is the limit. Join the outcomes that lead to one "
    "state, with their mean reward, or leave out the very unlikely ones."
)


def shown(value: Any) -> str:
    return clipped(repr(value), 60)


def of_outcomes(outcomes: Sequence[Any]) -> str:
    """Those of one action."""
    if not outcomes:
        return f"There is no outcome. {SHAPE}"
    for outcome in outcomes:
        if not isinstance(outcome, tuple | list) or len(outcome) != 3:
            return f"The outcome {shown(outcome)} has the wrong shape. {SHAPE}"
    chances, states, rewards = zip(*outcomes, strict=True)
    faults = [of_chances(chances), *map(of_state, states), *map(of_reward, rewards)]
    return next(filter(None, faults), "")


def of_chances(chances: Sequence[Any]) -> str:
    for chance in chances:
        if not math.isfinite(_number(chance)):
            return f"The chance {shown(chance)} is not a number from 0 to 1."
        if chance < 0:
            return f"The chance {short(float(chance))} is negative."
    if abs((total := sum(map(float, chances))) - 1) > SLACK:
        return f"The chances sum to {short(total, 8)}. They must sum to 1."
    return ""


def of_state(state: Any) -> str:
    try:
        hash(state)
    except TypeError:
        return (
            f"The state {shown(state)} cannot be hashed, so it cannot be a key in a dict. Use a "
            "number, text or a tuple: (1, 2) in place of [1, 2], and frozenset in place of set."
        )
    return ""


def of_reward(reward: Any) -> str:
    mean, sd = (reward.mean, reward.sd) if isinstance(reward, Normal) else (reward, 0)
    if not (math.isfinite(_number(mean)) and math.isfinite(_number(sd))):
        return f"The reward {shown(reward)} is not a finite number."
    if sd < 0:
        return f"The reward {shown(reward)} has a negative sd."
    if max(abs(mean), sd) > MAX_REWARD:
        return f"The reward {shown(reward)} is too large: the limit is ±{MAX_REWARD:,.0f}."
    return ""


def _number(value: Any) -> float:
    """NaN stands for anything that is not a number."""
    try:
        return math.ldexp(value, 0)  # unlike float(), it refuses text
    except (TypeError, ValueError, OverflowError):
        return math.nan
