"""The facts that a lesson can ask about, and the conditions that its goals put on them."""

import operator
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from qlab.text.errors import LabError, clipped, suggestion
from qlab.text.numbers import ONE_OVER_N, Range, exact

Value = float | str
Facts = Callable[[str], Value]
NUMBER_FACTS = (
    *("episodes", "steps", "goals", "traps", "walls", "shortest", "path_steps", "start_value"),
    *("alpha", "gamma", "epsilon", "slip", "seed", "q0", "alpha_decay", "epsilon_decay"),
    *("step", "goal", "trap", "cliff", "cap", "epsilon_min"),
    *("sweeps", "backups", "rms", "exact_value", "best_value", "best_steps"),
    *("own_steps", "own_reward", "agent_steps", "agent_reward"),
    *("next_reward", "next_old", "next_future", "next_new"),
)
WORD_FACTS = (
    *("grid", "agent", "view", "curve", "outcome", "optimal", "prediction", "follow", "settled"),
    *("next_s", "next_action", "next_s2", "own_score", "best_end"),
)
SIGNS: dict[str, Callable[[Any, Any], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    "!=": operator.ne,
    "=": operator.eq,
    ">": operator.gt,
    "<": operator.lt,
}
ANY_NUMBER = Range(-1e12, 1e12)
ANY_ALPHA = Range(-1e12, 1e12, takes_1_over_n=True)
EQUALITIES = ("=", "!=")


class Condition(NamedTuple):
    name: str
    sign: str
    value: Value

    def __str__(self) -> str:
        value = self.value if isinstance(self.value, str) else exact(self.value)
        return f"{self.name} {self.sign} {value}"

    def allows(self, value: Value) -> bool:
        if ONE_OVER_N in (value, self.value) and self.sign not in EQUALITIES:
            return False  # an α of 1/n is neither above nor below any number
        both = (x.lower() if isinstance(x, str) else x for x in (value, self.value))
        return SIGNS[self.sign](*both)

    def holds(self, facts: Facts) -> bool:
        return self.allows(facts(self.name))


def read_condition(text: str) -> Condition:
    match = re.fullmatch(rf"\s*(\w+)\s*(==|{'|'.join(SIGNS)})\s*(\S+)\s*", text)
    if not match:
        raise LabError(f'A goal reads like "episodes >= 20", not "{clipped(text)}".')
    name, sign, value = match[1], match[2].replace("==", "="), match[3]
    check_fact(name)
    if name in NUMBER_FACTS:
        numbers = ANY_ALPHA if name == "alpha" else ANY_NUMBER
        return Condition(name, sign, numbers.read(value, name))
    if sign not in EQUALITIES:
        raise LabError(f"{name} is a word, so compare it with = or !=.")
    word = value.strip("'\"")
    return Condition(name, sign, word if name == "best_end" else word.lower())  # a state's name


def check_fact(name: str) -> None:
    if name not in (facts := NUMBER_FACTS + WORD_FACTS):
        raise LabError(f'The lab has no fact called "{clipped(name)}".{suggestion(name, facts)}')
