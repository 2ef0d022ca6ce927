"""Names what went wrong in an agent's code, and where."""

import math
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, compress, count, islice
from numbers import Integral
from operator import ne
from typing import Any

from qlab.agents.base import Agent
from qlab.agents.state_learner import StateLearner
from qlab.running import dict_tables
from qlab.running.loading import FILENAME
from qlab.running.user_file import FILENAMES
from qlab.text.errors import CodeError, LabError, LabFaultError, LibrariesNeeded, clipped, some_of
from qlab.text.numbers import counted
from qlab.world.table import Table

QTable = list[list[float]]
ADVICE = {
    RecursionError: "A function keeps calling itself.",
    MemoryError: "The code asked for more memory than the lab may use.",
    SystemExit: "Code cannot exit the lab. Return from the method instead.",
}


OTHER_TABLE = "An Agent is given self.Q[s][a]. A Predictor or a Planner is given self.V[s]."


class DivergedError(CodeError):
    """A value has become infinite, or is no number."""


@contextmanager
def reporting_mistakes() -> Iterator[None]:
    """Turns whatever a user's code raises into a CodeError."""
    try:
        yield
    except (LabError, LibrariesNeeded, GeneratorExit):
        raise
    except BaseException as error:
        raise described(error) from error


def described(error: BaseException) -> CodeError:
    """A traceback with the student's frames only, unless the fault is the lab's own."""
    own = FILENAMES.values()
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename in own]
    places = [(f.lineno, f", in {f.name}".replace(", in <module>", ""), f.line) for f in frames]
    what = str(error)
    if isinstance(error, SyntaxError) and error.filename in own:
        places.append((error.lineno, "", error.text))
        what = error.msg
    if not (places or isinstance(error, tuple(ADVICE)) or _is_next_to_user_code(error)):
        return LabFaultError(error)
    lines = [f"{type(error).__name__}: {clipped(what, 300)}" if what else type(error).__name__]
    for line, function, code in list(dict.fromkeys(places))[-6:]:
        lines += [f"  line {line}{function}", f"    {clipped((code or '').strip(), 120)}"]
    lines += [clipped(str(note), 300) for note in getattr(error, "__notes__", [])[:3]]
    lines += [advice for kind, advice in ADVICE.items() if isinstance(error, kind)]
    if (
        isinstance(error, AttributeError)
        and isinstance(error.obj, Agent)
        and error.name in ("Q", "V")
    ):
        lines.append(OTHER_TABLE)
    return CodeError(
        "\n".join(lines), places[-1][0] if places else None, fatal=isinstance(error, MemoryError)
    )


def _is_next_to_user_code(error: BaseException) -> bool:
    """The lab's code can fail on whatever a user's code has stored or returned."""
    modules = [f.f_globals.get("__name__", "") for f, _ in traceback.walk_tb(error.__traceback__)]
    last = next((name for name in reversed(modules) if name.startswith("qlab.")), "")
    return last.startswith(
        (
            "qlab.agents.",
            "qlab.running.",
            "qlab.world.table_builder",
            "qlab.world.look",
            "qlab.world.transitions",
        )
    )


def as_action(agent: Agent, world: Table, s: int, action: Any) -> int:
    """Accepts NumPy's integers, and raises an error for anything else."""
    actions = range(world.widths[s])
    if isinstance(action, Integral) and not isinstance(action, bool) and int(action) in actions:
        return int(action)
    known = some_of([f"{a} ({world.action_name(s, a)})" for a in actions])
    raise CodeError(
        f"In {world.name(s)} the agent chose the action {clipped(repr(action))}. The result of "
        f"act, and next_action, must be one of self.actions(s). Here those are {known}.",
        line_of(agent, "act") or line_of(agent, "learn"),
    )


def table_of(agent: Agent, world: Table, known: QTable) -> QTable:
    """A copy of every state's values, all checked. It shares unchanged rows with a `known` copy."""
    if type(agent).values in dict_tables.READERS:
        _check_shape(agent, world)
    is_its_table = getattr(agent.values, "__func__", None) is Agent.values and type(agent.Q) is list
    rows = agent.Q if is_its_table else [*map(agent.values, range(world.size))]
    if not _is_plain(rows, world):
        return [checked_row(agent, world, s) for s in range(world.size)]
    if rows == known:
        return known
    table = known.copy() or [[]] * world.size
    for s in compress(count(), map(ne, rows, table)):
        table[s] = [*map(float, rows[s])]
    return table


def _is_plain(rows: QTable, world: Table) -> bool:
    """The rows are lists of finite numbers. Anything else would spoil their sum."""
    if set(map(type, rows)) != {list} or [*map(len, rows)] != world.widths:
        return False
    try:
        total = sum(chain.from_iterable(rows), 0.0)
    except (TypeError, ValueError, OverflowError):
        return False
    return type(total) is float and math.isfinite(total)


def checked_row(agent: Agent, world: Table, s: int, when: str = "") -> list[float]:
    row: Any = None
    try:
        row = agent.values(s)
        numbers = () if isinstance(row, Mapping) else row  # a dict would give its keys
        values = [float(value + 0) for value in islice(numbers, world.widths[s] + 1)]
    except (TypeError, ValueError):
        if row is None and line_of(agent, "values"):
            raise
        values = []
    if len(values) != world.widths[s]:
        raise CodeError(
            f"The table has the wrong shape{when}: {world.name(s)} holds "
            f"{clipped(repr(row), 60)}. It should hold {counted(world.widths[s], 'number')}, one "
            "for each of self.actions(s).",
            line_of(agent, "values") or line_of(agent, "learn"),
        )
    for a, value in enumerate(values):
        if not math.isfinite(value):
            raise _diverged(agent, world.entry_name(s, a), value, when)
    return values


def checked_values(agent: StateLearner, world: Table) -> list[float]:
    """A copy of V, all of it checked. Where the agent cannot stand, it holds 0."""
    V: Any = getattr(agent, "V", None)
    is_plain = type(V) is list and len(V) >= world.size and set(map(type, V)) == {float}
    if is_plain and math.isfinite(sum(V)):
        return [value if actions else 0.0 for value, actions in zip(V, world.actions, strict=False)]
    return [checked_value(agent, world, s) if world.actions[s] else 0.0 for s in range(world.size)]


def checked_value(agent: StateLearner, world: Table, s: int, when: str = "") -> float:
    try:
        value = float(agent.V[s] + 0)
    except (TypeError, ValueError, LookupError, AttributeError, OverflowError):
        raise CodeError(
            f"V has the wrong shape{when}: V[{s}], for {world.name(s)}, is not one number. "
            f"V needs a number for each of the {world.size:,} states.",
            _line_of_update(agent),
        ) from None
    if not math.isfinite(value):
        raise _diverged(agent, f"V({world.name(s)})", value, when)
    return value


def _diverged(agent: Agent, entry: str, value: float, when: str) -> DivergedError:
    kind = "NaN (not a number)" if math.isnan(value) else "infinity"
    return DivergedError(
        f"{entry} became {kind}{when}. Check the update's signs and step size.",
        _line_of_update(agent),
    )


def _line_of_update(agent: Agent) -> int | None:
    return line_of(agent, "learn") or line_of(agent, "sweep")


def line_of(agent: Agent, method: str) -> int | None:
    """Where the student's file defines a method, if it does."""
    code = getattr(getattr(type(agent), method, None), "__code__", None)
    return code.co_firstlineno if code and code.co_filename == FILENAME else None


def _check_shape(agent: Agent, world: Table) -> None:
    Q: Any = getattr(agent, "Q", None)
    size = world.size
    line = line_of(agent, "__init__") or line_of(agent, "learn")
    if isinstance(Q, Mapping):
        if (key := dict_tables.stray_key(Q, world.widths)) is not None:
            raise CodeError(
                f"The table has the key {clipped(repr(key))}, which the lab cannot read. Use "
                f"Q[s][a] or Q[s, a], with s from 0 to {size - 1} and a from self.actions(s).",
                line,
            )
    elif not hasattr(Q, "__len__") or len(Q) != size:
        found = f"Q has {len(Q)} rows." if hasattr(Q, "__len__") else f"Q is {clipped(repr(Q))}."
        raise CodeError(
            f"The table has the wrong shape. {found} This world needs {size} rows.", line
        )
