"""The bench as text. One snapshot serves undo, recovery, autosave, files and links.

It is a tuple of texts: the head, the run and the comparison, each in JSON, then the blocks of the
episode history. Snapshots share the texts that are equal, so these are kept and sent only once.
"""

import json
import math
import re
from dataclasses import asdict
from itertools import chain, islice
from random import Random
from typing import Any, NotRequired, TypedDict, TypeVar

from qlab.lab.availability import CURVES, MAP_VIEWS, VIEWS
from qlab.lab.policies import Policies
from qlab.lab.shelf import GIVEN, NAME, original_source
from qlab.lab.state import MAX_SWEEPS, Running, State
from qlab.running import codec, memory
from qlab.running.blueprints import from_stored
from qlab.running.following import POLICIES
from qlab.running.history import History
from qlab.running.settings import RESERVED, SETTINGS
from qlab.running.sweeping import Sweeping
from qlab.running.user_file import Role
from qlab.text.errors import CodeError, LabError, clipped
from qlab.wire.checking import checked
from qlab.wire.packing import packed, unpacked

T = TypeVar("T")
Snapshot = tuple[str, ...]
VERSION = 2  # of everything that a lab stores
MAX_MEMORY = 8_000_000  # bytes of an agent's variables, as codec.encode counts them
TABLE_ROOM = 24  # bytes more for each entry of Q, so that a large world has room for its tables
DAMAGED = "The saved lab is damaged."
DAMAGED_DATA = f"{DAMAGED} Its data"
NOT_JSON = f"{DAMAGED} It is not valid JSON."


class StoredWorld(TypedDict):
    source: str  # stored as null while it is a built-in file, as an agent's is
    chosen: dict[str, float]


class StoredPolicies(TypedDict):
    followed: str
    evaluated: str
    greedy: str
    arrows: str


class Head(TypedDict):
    version: int
    map: NotRequired[str]  # it has this or the next
    world: NotRequired[StoredWorld]
    grid: str
    map_name: str
    agent: str
    source: str  # stored as null while it is a built-in file, which a later release may reword
    own: dict[str, float]
    parameters: dict[str, dict[str, float]]
    from_map: dict[str, float]
    view: str
    curve: str
    sweeps: int
    policies: NotRequired[StoredPolicies]
    strayed: bool
    question: NotRequired[str]
    record: list[str]


class SavedRun(TypedDict):
    variables: dict[str, Any]
    generators: dict[str, Any]
    tries: str
    seen: str
    steps: int
    s: int
    length: int
    total: float
    forgotten: int
    before: NotRequired[dict[str, Any]]  # a planner's variables before its last sweep


AS_THEY_ARE = [n for n in Head.__annotations__ if n in Head.__required_keys__ - {"version"}]


def take(state: State, generators: bool = True) -> tuple[Snapshot, list[str]]:
    """The snapshot, and the agent's variables that it could not hold."""
    run, left_out = _saved_run(state, generators)
    return (_head(state), json.dumps(run), state.comparison, *state.run.history.blocks()), left_out


def with_run_of(earlier: Snapshot, state: State) -> Snapshot:
    """The snapshot of a state whose run has not changed since an earlier one."""
    return _head(state), earlier[1], state.comparison, *earlier[3:]


def _head(state: State) -> str:
    stored, world = state.blueprint.stored, state.code.get("world")
    if world:
        stored = {"world": stored if world.is_edited else stored | {"source": None}}
    head = {"version": VERSION, **stored}
    head |= {name: getattr(state, name) for name in AS_THEY_ARE}
    head |= {} if state.policies == Policies() else {"policies": asdict(state.policies)}
    head |= {"question": state.question} if state.question else {}
    head |= {} if state.is_edited else {"source": None}
    return json.dumps(head)


def head_in(snapshot: Snapshot) -> Head:
    """Checks the head without running any of its code."""
    data = parsed(snapshot[0], dict[str, Any])
    if data.get("source", "") is None and data.get("agent") in GIVEN["agent"]:
        data["source"] = original_source(data["agent"])
    match data:
        case {"world": {"source": None} as world, "grid": name} if name in GIVEN["world"]:
            world["source"] = original_source(name, "world")
    head = checked(data, Head, DAMAGED_DATA)
    names = [head["grid"], head["agent"], head["map_name"] or head["grid"]]
    require(all(re.fullmatch(NAME, name) for name in names), "list of names")
    require(("map" in head) != ("world" in head), "world")
    is_on_a_map = "map" in head
    require(is_on_a_map or not (head["map_name"] or head["view"] in MAP_VIEWS), "view")
    require(head["version"] == VERSION, "format version")
    require(head["view"] in VIEWS and head["curve"] in CURVES, "view")
    require(0 <= head["sweeps"] <= MAX_SWEEPS, "count of sweeps")
    if policies := head.get("policies"):
        require({policies["followed"] or "own", policies["evaluated"]} <= POLICIES.keys(), "policy")
    require(not any(RESERVED & found.keys() for found in head["parameters"].values()), "agent")
    for name, value in (*head["own"].items(), *head["from_map"].items()):
        if name in SETTINGS:
            SETTINGS[name].range.check(value, f"{DAMAGED} Its {name}")
    return head


def code_in(snapshot: Snapshot) -> dict[Role, Running]:
    """As `State.code`, without running any of it."""
    head = head_in(snapshot)
    found: dict[Role, Running] = {"agent": Running("agent", head["agent"], head["source"])}
    if "world" in head:
        found["world"] = Running("world", head["grid"], head["world"]["source"])
    return found


def with_source(snapshot: Snapshot, role: Role, source: str) -> Snapshot:
    if role == "agent":
        return with_head(snapshot, source=source)
    return with_head(snapshot, world=StoredWorld(source=source, chosen={}))


def with_head(snapshot: Snapshot, **changes: object) -> Snapshot:
    return json.dumps(json.loads(snapshot[0]) | changes), *snapshot[1:]


def without_comparison(snapshot: Snapshot) -> Snapshot:
    return *snapshot[:2], "", *snapshot[3:]


def without_curve(snapshot: Snapshot) -> Snapshot:
    """The episodes still count, as forgotten ones."""
    head, run, comparison, *blocks = snapshot
    if not run:
        return snapshot
    saved = json.loads(run)
    saved["forgotten"] = len(History(saved["forgotten"], tuple(blocks)))
    return head, json.dumps(saved), comparison


def untrained(snapshot: Snapshot) -> Snapshot:
    return snapshot[0], "", snapshot[2]


def restore(snapshot: Snapshot) -> State:
    head: dict[str, Any] = dict(head_in(snapshot))
    _, run, comparison, *blocks = snapshot
    state = State(**{name: head[name] for name in AS_THEY_ARE}, comparison=comparison)
    state.policies, state.question = Policies(**head.get("policies", {})), head.get("question", "")
    state.restart(from_stored(head.get("world", head)))
    if run:
        try:
            _restore_run(state, parsed(run, SavedRun), tuple(blocks))
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
            raise LabError(f"{DAMAGED} Its table or curve cannot be read.") from None
        state.record, state.strayed = head["record"], head["strayed"]
        state.opened_at = state.run.steps
    state.settle_looks("")
    return state


def parsed(text: str, shape: type[T]) -> T:
    try:
        return checked(json.loads(text), shape, DAMAGED_DATA)
    except (ValueError, RecursionError):
        raise LabError(NOT_JSON) from None


def require(sound: bool, what: str) -> None:
    if not sound:
        raise LabError(f"{DAMAGED} Its {what} is not valid.")


def _saved_run(state: State, generators: bool) -> tuple[SavedRun, list[str]]:
    run = state.run
    variables = memory.variables(state.program, run.agent)
    wanted = {name: x for name, x in variables.items() if generators or not _is_generator(x)}
    try:
        # Whatever was saved must open, so the limit applies only once the agent has run.
        limit = MAX_MEMORY + TABLE_ROOM * sum(run.world.widths)
        held, left_out = codec.encode(wanted, math.inf if run.steps == state.opened_at else limit)
    except codec.TooLargeError as error:
        raise CodeError(
            f"{clipped(str(error))} is too large. An agent can keep {MAX_MEMORY // 10**6} MB of "
            "data in addition to its tables, which is about a million numbers. Keep less data. "
            "For example, collections.deque(maxlen=10_000) keeps only the latest items."
        ) from None
    saved = SavedRun(
        variables=held,
        generators=codec.encode(_generators(state) if generators else {})[0],
        tries=packed([*chain.from_iterable(run.tries)], "Q"),
        seen=packed(bytes(run.seen), "B"),
        steps=run.steps,
        s=run.s,
        length=run.length,
        total=run.total,
        forgotten=run.history.forgotten,
    )
    if isinstance(run, Sweeping) and run.before and generators:
        saved["before"] = run.before
    return saved, left_out


def _restore_run(state: State, saved: SavedRun, blocks: Snapshot) -> None:
    run = state.run
    fresh = memory.variables(state.program, run.agent)
    variables = codec.decode(saved["variables"], fresh)
    if state.program.is_builtin:
        known = variables.keys() & fresh.keys() - {"self.next_action"}
        require(all(_is_like(variables[name], fresh[name]) for name in known), "agent")
    memory.assign(state.program, run.agent, variables)
    _restore_generators(state, codec.decode(saved["generators"], {}))
    tries, seen = unpacked(saved["tries"], "Q").tolist(), unpacked(saved["seen"], "B")
    require((len(tries), len(seen)) == (sum(run.world.widths), run.world.size), "table")
    counts = iter(tries)
    run.tries = [[*islice(counts, width)] for width in run.world.widths]
    run.seen = list(map(bool, seen))
    run.history = History(saved["forgotten"], blocks)
    run.steps, run.s = saved["steps"], saved["s"]
    run.use(run.world)
    if isinstance(run, Sweeping):
        run.before = saved.get("before")
    require(len(run.history.errors) == (0 if run.kind == "agent" else run.history.kept), "curve")
    run.length, run.total = saved["length"], saved["total"]
    require(
        run.s in run.world.states and min(run.steps, run.length, saved["forgotten"]) >= 0, "episode"
    )


def _generators(state: State) -> dict[str, Any]:
    return {"world": state.run.rng} | state.program.generator_states()


def _restore_generators(state: State, saved: dict[str, Any]) -> None:
    run = state.run
    run.rng = saved.get("world", run.rng)
    require(isinstance(run.rng, Random), "random generator")
    state.program.set_generator_states(saved)


def _is_generator(value: object) -> bool:
    return isinstance(value, Random) or type(value).__name__ == "Generator"


def _is_like(value: object, model: object) -> bool:
    numbers = isinstance(value, int | float) and isinstance(model, int | float)
    return numbers or type(value) is type(model)
