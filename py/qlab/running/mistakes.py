"""Names what went wrong in an agent's code, and where."""

import math
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from numbers import Integral
from typing import Any

from qlab.agents.base import Agent
from qlab.running import dict_tables
from qlab.running.loading import FILENAME
from qlab.text.cells import MOVES, cell_name
from qlab.text.errors import CodeError, LabError, LabFaultError, LibrariesNeeded, clipped

QTable = list[list[float]]
ADVICE = {
    RecursionError: "A function keeps calling itself.",
    MemoryError: "The code asked for more memory than the lab may use.",
    SystemExit: "An agent cannot exit the lab: return from the method instead.",
}


@contextmanager
def reporting_mistakes() -> Iterator[None]:
    """Turns whatever an agent raises into a CodeError."""
    try:
        yield
    except (LabError, LibrariesNeeded, GeneratorExit):
        raise
    except BaseException as error:
        raise described(error) from error


def described(error: BaseException) -> CodeError:
    """A traceback with the student's frames only, unless the fault is the lab's own."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == FILENAME]
    places = [(f.lineno, f", in {f.name}".replace(", in <module>", ""), f.line) for f in frames]
    what = str(error)
    if isinstance(error, SyntaxError) and error.filename == FILENAME:
        places.append((error.lineno, "", error.text))
        what = error.msg
    if not (places or isinstance(error, tuple(ADVICE)) or _is_in_touch_with_agent(error)):
        return LabFaultError(error)
    lines = [f"{type(error).__name__}{': ' if what else ''}{clipped(what, 300)}"]
    for line, function, code in list(dict.fromkeys(places))[-6:]:
        lines += [f"  line {line}{function}", f"    {clipped((code or '').strip(), 120)}"]
    lines += [advice for kind, advice in ADVICE.items() if isinstance(error, kind)]
    return CodeError(
        "\n".join(lines), places[-1][0] if places else None, fatal=isinstance(error, MemoryError)
    )


def _is_in_touch_with_agent(error: BaseException) -> bool:
    """The loop and the base class can trip over whatever an agent has done to its attributes."""
    modules = [f.f_globals.get("__name__", "") for f, _ in traceback.walk_tb(error.__traceback__)]
    last = next((name for name in reversed(modules) if name.startswith("qlab.")), "")
    return last.startswith(("qlab.agents.", "qlab.running."))


def as_action(agent: Agent, action: Any, s: int) -> int:
    """Lets NumPy's integers through, and names anything else."""
    if isinstance(action, Integral) and not isinstance(action, bool) and 0 <= int(action) <= 3:
        return int(action)
    raise CodeError(
        f"In {cell_name(s, agent.columns)} the agent chose the action {clipped(repr(action))}. "
        "act must return, and next_action must be, 0, 1, 2 or 3: up, right, down, left.",
        line_of(agent, "act") or line_of(agent, "learn"),
    )


def table_of(agent: Agent, size: int) -> QTable:
    """A copy of every state's four values, all of them checked."""
    if type(agent).values in dict_tables.READERS:
        _check_shape(agent, size)
    table = [agent.values(s) for s in range(size)]
    if (
        set(map(type, table)) == {list}
        and set(map(len, table)) == {4}
        and set(map(type, chain.from_iterable(table))) == {float}
        and math.isfinite(sum(chain.from_iterable(table)))
    ):
        return [*map(list.copy, table)]
    return [checked_row(agent, s) for s in range(size)]


def checked_row(agent: Agent, s: int, when: str = "") -> list[float]:
    row: Any = None
    line = line_of(agent, "values") or line_of(agent, "learn")
    name = cell_name(s, agent.columns)
    try:
        row = agent.values(s)
        numbers = () if isinstance(row, Mapping) else row  # a dict would give its keys
        up, right, down, left = (float(value + 0) for value in numbers)
    except (TypeError, ValueError):
        if row is None and line_of(agent, "values"):
            raise
        raise CodeError(
            f"The table has the wrong shape{when}: {name} holds "
            f"{clipped(repr(row), 60)}, not four numbers.",
            line,
        ) from None
    for move, value in zip(MOVES, (up, right, down, left), strict=True):
        if not math.isfinite(value):
            kind = "NaN (not a number)" if math.isnan(value) else "infinity"
            raise CodeError(
                f"Q({name}, {move}) became {kind}{when}. Check the update's signs and step size.",
                line_of(agent, "learn"),
            )
    return [up, right, down, left]


def line_of(agent: Agent, method: str) -> int | None:
    """Where the student's file defines a method, if it does."""
    code = getattr(getattr(type(agent), method, None), "__code__", None)
    return code.co_firstlineno if code and code.co_filename == FILENAME else None


def _check_shape(agent: Agent, size: int) -> None:
    Q: Any = getattr(agent, "Q", None)
    line = line_of(agent, "__init__") or line_of(agent, "learn")
    if isinstance(Q, Mapping):
        if (key := dict_tables.stray_key(Q, size)) is not None:
            raise CodeError(
                f"The table has the key {clipped(repr(key))}, which the lab cannot read. Use "
                f"Q[s][a] or Q[s, a], with s from 0 to {size - 1} and a from 0 to 3.",
                line,
            )
    elif not hasattr(Q, "__len__") or len(Q) != size:
        found = f"has {len(Q)} rows" if hasattr(Q, "__len__") else f"is {clipped(repr(Q))}"
        raise CodeError(
            f"The table has the wrong shape: Q {found}, and this grid needs {size} rows of 4.",
            line,
        )
