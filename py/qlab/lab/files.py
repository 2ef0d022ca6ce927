"""The files that the lab reads and writes."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator

from qlab.lab.decoding import text_of
from qlab.lab.shelf import name_from
from qlab.lab.state import CURVES, VIEWS, State
from qlab.running.history import TIME_OUT
from qlab.text.cells import MOVES
from qlab.wire.messages import Attachment
from qlab.wire.packing import decoded


def attached(
    file: Attachment | None, read: Callable[[str], bytes] | None, typed: str
) -> tuple[str, str] | None:
    """The name and text of the file that came with a request, or else of the one that it names."""
    if file:
        return file["name"], text_of(file["name"], decoded(file["data"]))
    name = typed.strip("\"'")
    return (name, text_of(name, read(name))) if read and name else None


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
    world, table = state.run.world, state.table()
    yield ["cell", "state", *MOVES]
    for s in world.states:
        yield [world.map.name(s), s, *table[s]]


def episode_rows(state: State) -> Iterator[tuple[object, ...]]:
    history, goals = state.run.history, state.run.map.goals
    outcomes = {ord(c): "goal" for c in goals} | {ord(TIME_OUT): "time-out"}
    yield "episode", "steps", "return", "outcome", "start_value"
    yield from zip(
        range(history.forgotten + 1, len(history) + 1),
        history.lengths,
        history.returns,
        (outcomes.get(code, "trap") for code in history.endings),
        history.estimates,
        strict=True,
    )


def npy_file(state: State) -> bytes:
    import numpy as np

    out, map = io.BytesIO(), state.run.map
    np.save(out, np.array(state.table()).reshape(len(map.rows), map.columns, 4))
    return out.getvalue()


def script_file(state: State) -> bytes:
    looks = [f"/iterate {state.sweeps}"] * bool(state.sweeps)
    looks += [f"/view {state.view}"] * (state.view != VIEWS[0] or bool(state.sweeps))
    looks += [f"/curve {state.curve}"] * (state.curve != CURVES[0])
    header = "# Replay with: qlab run --script script.txt"
    return "\n".join([header, *state.record, *looks, ""]).encode()
