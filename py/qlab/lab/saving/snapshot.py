"""One snapshot serves undo, recovery, autosave, files and links.

It is a tuple of texts: a head in JSON, then the blocks of the episode history. Snapshots share
their full blocks, so a long history costs nothing to keep fifty times or to send again.
"""

import json
import re
from dataclasses import asdict
from itertools import chain
from random import Random
from typing import Any, TypedDict

from qlab import codec
from qlab.agents.loading import AGENTS
from qlab.course.lessons import LESSONS, builtin_lesson, read_lesson
from qlab.errors import LabError
from qlab.history import History
from qlab.lab.settings import SETTINGS
from qlab.lab.state import CURVES, MAX_SWEEPS, STUBS, VIEWS, Course, State, original_source
from qlab.packing import packed, unpacked
from qlab.shapes import checked
from qlab.world.reading import read_map

Snapshot = tuple[str, ...]
FORMAT, VERSION = "q-learning-lab", 1
NAME = r"[a-z][a-z0-9-]{0,39}"  # of an agent, a grid or a lesson


class SavedCourse(TypedDict):
    lesson: str
    step: int
    reached: dict[str, int]
    prediction: str
    custom: dict[str, str]


class SavedRun(TypedDict):
    agent: dict[str, Any]
    generators: dict[str, Any]
    tries: str
    seen: str
    steps: int
    s: int
    length: int
    total: float
    forgotten: int


class Head(TypedDict):
    format: str
    version: int
    grid: str
    map: str
    agent: str
    own: dict[str, float]
    from_map: dict[str, float]
    code: dict[str, str]
    aside: dict[str, str]
    view: str
    curve: str
    sweeps: int
    course: SavedCourse
    record: list[str]
    run: SavedRun | None


AS_THEY_ARE = (
    *("grid", "agent", "own", "from_map", "code", "aside"),
    *("view", "curve", "sweeps", "record"),
)


def take(state: State) -> tuple[Snapshot, list[str]]:
    """The snapshot, and the agent's attributes that it could not hold."""
    head, left_out = head_of(state)
    return (json.dumps(head), *state.run.history.blocks()), left_out


def head_of(state: State, generators: bool = True) -> tuple[dict[str, Any], list[str]]:
    run = state.run
    attributes = {k: v for k, v in vars(run.agent).items() if generators or not _is_generator(v)}
    agent, left_out = codec.encode(attributes)
    saved_run = SavedRun(
        agent=agent,
        generators=codec.encode(_generators(state) if generators else {})[0],
        tries=packed(chain.from_iterable(run.tries), "Q"),
        seen=packed(run.seen, "B"),
        steps=run.steps,
        s=run.s,
        length=run.length,
        total=run.total,
        forgotten=run.history.forgotten,
    )
    head = {"format": FORMAT, "version": VERSION, "map": run.map.text}
    head |= {name: getattr(state, name) for name in AS_THEY_ARE}
    return head | {"course": asdict(state.course), "run": saved_run}, left_out


def read_head(data: object) -> Head:
    """Checks a head without running any of its code. A later format's migrations go here."""
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise LabError("This is not a saved lab. /save writes one.")
    if type(version := data.get("version")) is int and version > VERSION:
        raise LabError(
            f"This lab was saved by a newer release (format {version}; this one reads {VERSION}). "
            "Open it in an up-to-date copy."
        )
    head = checked(data, Head, "The saved lab is damaged: it")
    course = head["course"]
    _require(version == VERSION, "format version")
    names = [head["grid"], head["agent"], *head["code"], *head["aside"], *course["custom"]]
    _require(all(re.fullmatch(NAME, name) for name in names), "list of names")
    _require(head["agent"] in (*AGENTS, *STUBS, *head["code"]), "agent")
    _require(head["view"] in VIEWS and head["curve"] in CURVES, "view")
    _require(0 <= head["sweeps"] <= MAX_SWEEPS, "count of sweeps")
    for name, value in (*head["own"].items(), *head["from_map"].items()):
        if name in SETTINGS:
            SETTINGS[name].range.check(value, f"The saved lab is damaged: its {name}")
    lessons = {name: read_lesson(text) for name, text in course["custom"].items()}
    _require(course["lesson"] in LESSONS.keys() | lessons, "lesson")
    _require(min(course["step"], *course["reached"].values(), 0) == 0, "lesson")
    # A later release may have shortened the lesson.
    steps = len((lessons.get(course["lesson"]) or builtin_lesson(course["lesson"]))["step"])
    course["step"] = min(course["step"], steps - 1)
    return head


def head_in(snapshot: Snapshot) -> Head:
    try:
        return read_head(json.loads(snapshot[0]))
    except (ValueError, RecursionError):
        raise LabError("The saved lab is damaged: it is not valid JSON.") from None


def restore(snapshot: Snapshot, *, with_code: bool = True) -> State:
    """Without code, the current agent's file is set aside and its original starts afresh."""
    head = head_in(snapshot)
    fields: dict[str, Any] = dict(head)
    state = State(**{name: fields[name] for name in AS_THEY_ARE}, course=Course(**head["course"]))
    if not with_code and state.agent in state.code:
        state.aside[state.agent] = state.code[state.agent]
        state.set_source(state.agent, original_source(state.agent))
        state.record.append("/restore")
        head["run"] = None
    state.restart(read_map(head["map"]))
    if head["run"]:
        try:
            _restore_run(state, head["run"], snapshot[1:])
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
            raise LabError("The saved lab is damaged: its table or curve cannot be read.") from None
    return state


def _restore_run(state: State, saved: SavedRun, blocks: Snapshot) -> None:
    run = state.run
    fresh = dict(vars(run.agent))
    for name, value in codec.decode(saved["agent"], fresh).items():
        if state.program.is_builtin and name in fresh and name != "next_action":
            _require(_is_like(value, fresh[name]), "agent")
        setattr(run.agent, name, value)
    _restore_generators(state, codec.decode(saved["generators"], {}))
    tries, seen = unpacked(saved["tries"], "Q").tolist(), unpacked(saved["seen"], "B")
    _require(len(tries) == 4 * len(seen) == 4 * run.world.size, "table")
    run.tries = [tries[i : i + 4] for i in range(0, len(tries), 4)]
    run.seen = list(map(bool, seen))
    run.history = History(saved["forgotten"], blocks)
    if run.map.changes:
        run.rebuild_world()
    run.steps, run.s = saved["steps"], saved["s"]
    run.length, run.total = saved["length"], saved["total"]
    _require(
        run.s in run.world.states and min(run.steps, run.length, saved["forgotten"]) >= 0, "episode"
    )


def _generators(state: State) -> dict[str, Any]:
    shared = state.program.generators
    states = {g.__name__: g.getstate() if hasattr(g, "getstate") else g.get_state() for g in shared}
    return {"world": state.run.rng} | states


def _restore_generators(state: State, saved: dict[str, Any]) -> None:
    run = state.run
    run.rng = saved.get("world", run.rng)
    _require(isinstance(run.rng, Random), "random generator")
    for shared in state.program.generators:
        if shared.__name__ in saved:
            put = shared.setstate if hasattr(shared, "setstate") else shared.set_state
            put(saved[shared.__name__])


def _is_generator(value: object) -> bool:
    return isinstance(value, Random) or type(value).__name__ == "Generator"


def _is_like(value: object, model: object) -> bool:
    numbers = isinstance(value, int | float) and isinstance(model, int | float)
    return numbers or type(value) is type(model)


def _require(sound: bool, what: str) -> None:
    if not sound:
        raise LabError(f"The saved lab is damaged: its {what} makes no sense.")
