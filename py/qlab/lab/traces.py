"""Reads the eligibility traces that an agent keeps in its attribute `traces`."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from inspect import getattr_static
from numbers import Integral, Real
from typing import Any

from qlab.running.episode import Run


def keeps_traces(run: Run) -> bool:
    return _is_a_table(_attribute(run))


class Traces:
    """They may be a dict by s or by (s, a), or be shaped like V or Q. All else is left out."""

    def __init__(self, run: Run) -> None:
        self._widths = run.world.widths
        self.values = [0.0] * run.world.size  # of a state with several, the largest in size
        self._rows: dict[int, list[float]] = {}
        with suppress(Exception):  # a table of the user's own class may fail in any way
            for s, a, trace in _entries(_attribute(run)):
                if trace and isinstance(trace, float | Real) and math.isfinite(trace):
                    self._add(s, a, float(trace))
        self.is_by_action = bool(self._rows) if any(self.values) else not run.has_v

    def row(self, s: int) -> list[float]:
        return self._rows.get(s) or [0.0] * self._widths[s]

    def _add(self, s: Any, a: Any, trace: float) -> None:
        if not _is_below(s, len(self.values)):
            return
        if a is not None:
            if not _is_below(a, self._widths[s]):
                return
            self._rows.setdefault(int(s), self.row(s))[a] = trace
        self.values[s] = max(self.values[s], trace, key=abs)


def _attribute(run: Run) -> Any:
    """A property is not called, because looking must change nothing."""
    return getattr_static(run.agent, "traces", None)


def _is_a_table(found: Any) -> bool:
    return isinstance(found, dict | list | tuple) or hasattr(type(found), "tolist")


def _is_below(number: Any, limit: int) -> bool:
    return isinstance(number, int | Integral) and 0 <= int(number) < limit


def _entries(table: Any) -> Iterator[tuple[Any, Any, Any]]:
    """A state, an action or None, and a trace."""
    for key, found in _items(table):
        if isinstance(key, tuple) and len(key) == 2:
            yield *key, found
        elif isinstance(found, float | Real):
            yield key, None, found
        else:
            yield from ((key, a, trace) for a, trace in _items(found))


def _items(table: Any) -> Iterable[tuple[Any, Any]]:
    if not _is_a_table(table):
        return ()
    if isinstance(table, dict):
        return table.items()
    return enumerate(table if isinstance(table, list | tuple) else table.tolist())
