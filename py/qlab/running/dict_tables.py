"""Reads and fills a table that is kept in dicts: `Q[s][a]` with dict rows, or `Q[s, a]`."""

import copy
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

from qlab.agents.base import Agent


def adapt(agent: Agent) -> None:
    """Gives the agent's class a `values` that suits its table, unless it has one of its own."""
    Q: Any = getattr(agent, "Q", None)
    if type(agent).values in READERS:
        reader = Agent.values
        if isinstance(Q, Mapping):
            reader = _from_pairs if _makes_numbers(Q) else _from_dicts
        elif isinstance(Q, list) and Q and isinstance(Q[0], Mapping):
            reader = _from_dicts
        type(agent).values = reader  # type: ignore[method-assign]


def put(Q: Any, s: int, a: int, value: float) -> None:
    if isinstance(Q, Mapping) and (s, a) in Q:
        Q[s, a] = value  # type: ignore[index]
    else:
        Q[s][a] = value


def make_entries(Q: Any, widths: list[int], used: Any) -> None:
    """A dict may start empty. `used` is the table of an agent like this that has played."""
    if isinstance(Q, dict):
        row = next((row for key, row in used.items() if not isinstance(key, tuple)), None)
        for s, width in enumerate(widths):
            if not (row is None and (used or _makes_numbers(Q))):
                Q.setdefault(s, [0.0] * width if row is None else copy.deepcopy(row))
            if row is None:
                Q.update({(s, a): 0.0 for a in range(width)})


def stray_key(Q: Mapping[Any, Any], widths: list[int]) -> Any:
    """A key under which the lab would never look, or None."""
    states = range(len(widths))
    for key, row in Q.items():
        s, a = key if isinstance(key, tuple) and len(key) == 2 else (key, 0)
        if s not in states or a not in range(widths[int(s)]):
            return key
        if isinstance(row, Mapping) and (moves := row.keys() - set(range(widths[int(s)]))):
            return moves.pop()
    return None


def _makes_numbers(Q: Any) -> bool:
    """As `defaultdict(float)` does, whose keys must therefore be pairs."""
    if 0 in Q or not hasattr(Q, "__missing__") or not isinstance(Q[0], Real):
        return False
    Q.pop(0, None)
    return True


def _from_pairs(self: Any, s: int) -> list[float]:
    return [self.Q[s, a] for a in Agent.actions(self, s)]


def _from_dicts(self: Any, s: int) -> list[float]:
    """An entry that is not there yet is 0."""
    Q = self.Q
    if isinstance(Q, Mapping) and s not in Q and not hasattr(Q, "__missing__"):
        return [Q.get((s, a), 0.0) for a in Agent.actions(self, s)]
    row: Sequence[float] | Mapping[int, float] = Q[s]
    if not isinstance(row, Mapping):
        return row  # type: ignore[return-value]
    has_default = hasattr(row, "__missing__")
    return [row[a] if has_default or a in row else 0.0 for a in Agent.actions(self, s)]


READERS = (Agent.values, _from_pairs, _from_dicts)
