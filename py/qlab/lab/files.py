"""The files that the lab reads and writes."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from qlab.lab.availability import CURVES, VIEWS
from qlab.lab.decoding import text_of
from qlab.lab.shelf import name_from
from qlab.lab.state import State
from qlab.running.history import NEW_POLICY, TIME_OUT
from qlab.text.errors import LabError
from qlab.text.numbers import finite
from qlab.wire.messages import Attachment
from qlab.wire.packing import decoded

MAX_CELLS = 2_000_000  # in an exported table


def attached(
    file: Attachment | None, read: Callable[[str], bytes] | None, typed: str
) -> tuple[str, str] | None:
    """The name and text of the file that came with a request, or else of the one that it names."""
    if file:
        return file["name"], text_of(file["name"], decoded(file["data"]))
    name = typed.strip("\"'")
    return (name, text_of(name, read(name))) if read and name else None


def unquoted(text: str) -> str | None:
    """A script carries a whole file on one line as a JSON string."""
    try:
        return str(json.loads(text)) if text.startswith('"') else None
    except ValueError:
        return None


def name_of(path: str, fallback: str) -> str:
    """The name on the shelf for a file: `work/My Agent (1).py` gives `my-agent-1`."""
    return name_from(re.split(r"[/\\]", path)[-1].rsplit(".", 1)[0]) or fallback


def csv_file(rows: Iterable[Iterable[object]]) -> bytes:
    """With a byte-order mark for Excel, and no text that a spreadsheet would take for a formula."""
    out = io.StringIO()
    csv.writer(out).writerows(
        [
            f"'{cell}" if isinstance(cell, str) and cell.lstrip()[:1] in {*"=+-@"} else cell
            for cell in row
        ]
        for row in rows
    )
    return out.getvalue().encode("utf-8-sig")


def table_rows(state: State) -> Iterator[list[object]]:
    """A column for each action, which is empty in the states that lack it."""
    world, table = state.run.world, state.table()
    if state.run.has_v:
        yield from _value_rows(state)
        return
    actions = dict.fromkeys(
        chain.from_iterable(sorted(dict.fromkeys(world.actions), key=len)[::-1])
    )
    if len(actions) * len(world.states) > MAX_CELLS:  # too many empty ones
        yield ["name", "state", "action", "q"]
        for s in world.states:
            pairs = zip(world.actions[s], table[s], strict=True)
            yield from ([world.names[s], s, *pair] for pair in pairs)
        return
    yield ["cell" if state.is_on_a_map else "name", "state", *actions]
    for s in world.states:
        row = dict(zip(world.actions[s], table[s], strict=True))
        yield [world.names[s], s, *map(row.get, actions)]


def _value_rows(state: State) -> Iterator[list[object]]:
    run, values = state.run, state.run.state_values()
    yield ["cell" if state.is_on_a_map else "name", "state", "v", "exact"]
    for s in run.world.states:
        yield [run.world.names[s], s, values[s], finite(run.exact[s])]


def episode_rows(state: State) -> Iterator[tuple[object, ...]]:
    history, goals = state.run.history, state.run.world.goals
    outcomes = {ord(c): "goal" for c in goals} | {ord(TIME_OUT): "time-out"}
    columns: dict[str, Iterable[object]]
    numbers = range(history.forgotten + 1, len(history) + 1)
    if state.run.kind == "planner":
        columns = {
            "sweep": numbers,
            "backups": history.lengths,
            "largest_change": history.returns,
            "largest_distance": history.errors,
            "policy_changed": (code == ord(NEW_POLICY) for code in history.endings),
            "start_value": history.estimates,
        }
    else:
        columns = {
            "episode": numbers,
            "steps": history.lengths,
            "return": history.returns,
            "outcome": (outcomes.get(code, "trap") for code in history.endings),
            "start_value": history.estimates,
        }
    if state.run.kind == "predictor":
        columns["rms_error"] = history.errors
    yield tuple(columns)
    yield from zip(*columns.values(), strict=True)


def npy_file(state: State) -> bytes:
    """[row, column, action] on a map, and otherwise [state, action]. NaN fills a short row.

    An agent that keeps V has no axis for the action.
    """
    import numpy as np

    out, world = io.BytesIO(), state.run.world
    shape = world.shape if state.is_on_a_map else (world.size,)
    if state.run.has_v:
        np.save(out, np.reshape(state.run.state_values(), shape))
        return out.getvalue()
    if world.size * max(world.widths) > 2 * MAX_CELLS:
        raise LabError("This table's rows differ too much in length for an array. Use /export q.")
    q = np.full((world.size, max(world.widths)), np.nan)
    for s, row in enumerate(state.table()):
        q[s, : len(row)] = row
    np.save(out, q.reshape(*shape, -1))
    return out.getvalue()


def script_file(state: State) -> bytes:
    looks = [f"/iterate {state.sweeps}"] if state.sweeps else []
    if state.view == "evaluated":
        # A script carries only the moves of the policy that is followed.
        name = state.policies.evaluated
        if name == state.followed or not state.policies.named(name).moves:
            looks.append(f"/evaluate {name}")
    elif state.view != VIEWS[0] or state.sweeps:
        looks.append(f"/view {state.view}")
    if {state.curve, state.usual_curve} != {CURVES[0]}:
        looks.append(f"/curve {state.curve}")
    has_code = any(code.is_edited for code in state.code.values())
    header = f"# Replay with: qlab run {'--trust-code ' if has_code else ''}--script script.txt"
    return "\n".join([header, *state.record, *looks, ""]).encode()
