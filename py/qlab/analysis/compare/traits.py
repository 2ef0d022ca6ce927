"""What an agent really does with its settings, and what a step costs. Found by running it."""

import copy
import io
import math
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout, suppress
from functools import lru_cache
from time import monotonic
from types import FrameType
from typing import Any, NamedTuple, TypedDict

from qlab.agents.planner import Planner
from qlab.analysis.jobs import blueprint_in
from qlab.running.episode import Run
from qlab.running.following import USUAL, Following
from qlab.running.loading import ON_THE_AGENT, Program
from qlab.running.starting import run_of
from qlab.running.sweeping import Sweeping
from qlab.running.user_file import Code
from qlab.wire.pulse import pulse
from qlab.world.table import Table

MAX_STEPS, MAX_SECONDS = 1500, 1.0  # of watching for a setting to be read
MAX_SWEEPS, MAX_BACKUPS = 3, 1000  # likewise, for a planner
COUNTED_STEPS = 100
PLAIN_STEP, NUMPY_CALL = 12, 50  # in calls: a step of Q-learning, and one call into NumPy
UNUSUAL = {"alpha": 0.37, "gamma": 0.83, "epsilon": 0.29}  # no agent would choose these itself


class Traits(TypedDict):
    unused: list[str]  # of α, γ and ε
    own: dict[str, float]  # those that its code replaces, with the value that it first used
    cost: float  # of a step, in steps of Q-learning
    has_luck: bool  # only a planner can be without it


class Watched(NamedTuple):
    settings: dict[str, float]  # that it read, each with the first value that it got
    has_luck: bool


class _Enough(BaseException):
    """Ends a sweep in its middle. It is no Exception, so that a planner's code cannot catch it."""


def traits(
    seed: int,
    source: Code,
    world: dict[str, Any],
    settings: dict[str, float],
    following: Sequence[str],
) -> Traits:
    table, followed = blueprint_in(world).table(settings), Following(*following)
    read, has_luck = _watched(source, _unusual(settings), table, followed)
    own = {name: value for name, value in read.items() if value != UNUSUAL[name]}
    unused = [name for name in ON_THE_AGENT if name not in read]
    # The first run unpacks the states that it meets, which is the world's cost and not the agent's.
    with redirect_stdout(io.StringIO()):
        runs = (_unjudged(Program(source, seed), table, settings, followed) for _ in range(2))
        *_, cost = map(_cost, runs)
    return Traits(unused=unused, own=own, cost=cost, has_luck=has_luck)


def _unjudged(
    program: Program, world: Table, settings: Mapping[str, float], following: Following
) -> Run:
    """Its errors are never looked at, so no time goes on finding the exact values."""
    run = run_of(program, world, settings, following)
    run.exact = [math.inf] * world.size
    return run


def _cost(run: Run) -> float:
    """Calls are counted and not timed, so that every machine gives the same figure."""
    if isinstance(run, Sweeping):  # the size of the world tells what a sweep costs
        return 1
    calls, began = 0, monotonic()

    def count(frame: FrameType, event: str, function: Any) -> None:
        nonlocal calls
        if event == "call":
            calls += 1
        elif event == "c_call":
            owner = function.__module__ or type(function.__self__).__module__
            calls += NUMPY_CALL if owner.startswith("numpy") else 1

    def is_enough(*step: object) -> bool:
        pulse()
        return monotonic() - began > MAX_SECONDS

    before = sys.getprofile()
    sys.setprofile(count)
    try:
        run.play(COUNTED_STEPS, watch=is_enough)
    finally:
        sys.setprofile(before)
    return round(calls / run.steps / PLAIN_STEP)  # the host adds a few calls of its own


def settings_read(source: Code, settings: Mapping[str, float], world: Table) -> dict[str, float]:
    """Which of α, γ and ε the agent reads, each with the first value that it gets."""
    return _watched(source, _unusual(settings), world, USUAL).settings


def _unusual(settings: Mapping[str, float]) -> tuple[tuple[str, float], ...]:
    fixed = UNUSUAL | {"seed": 1, "alpha_decay": 1, "epsilon_decay": 1}
    return tuple((dict(settings) | fixed).items())


@lru_cache(maxsize=4)
def _watched(
    source: Code, settings: tuple[tuple[str, float], ...], world: Table, following: Following
) -> Watched:
    read: dict[str, float] = {}
    uses: Counter[str] = Counter()

    def watched(agent: object, name: str) -> Any:
        value = object.__getattribute__(agent, name)
        if name in ON_THE_AGENT and isinstance(value, int | float):
            if sys._getframe(1).f_globals.get("__name__") != Run.__module__:
                read.setdefault(name, float(value))
        elif name in ("rng", "outcomes"):
            uses[name] += 1
            if name == "outcomes" and isinstance(agent, Planner) and has_swept_enough():
                raise _Enough
        return value

    def has_swept_enough() -> bool:
        """A built-in planner reads all that it needs in its first backups."""
        if program.is_builtin:
            return uses["outcomes"] > MAX_BACKUPS
        return monotonic() - began > MAX_SECONDS

    def is_enough(*step: object) -> bool:
        pulse()
        return has_read_all() or monotonic() - began > MAX_SECONDS

    def has_read_all() -> bool:
        """A built-in agent that uses ε reads it for its first move."""
        return "alpha" in read and "gamma" in read and ("epsilon" in read or program.is_builtin)

    with redirect_stdout(io.StringIO()):
        program, began = Program(source), monotonic()
        program.main_class.__getattribute__ = watched  # type: ignore[method-assign]
        # Short episodes, for an agent that learns only when one is over.
        short = copy.copy(world)
        short.cap = 20
        with suppress(_Enough):
            is_complete = program.is_builtin
            run = _unjudged(program, short, dict(settings), following)
            if isinstance(run, Sweeping):
                for _ in range(MAX_SWEEPS):
                    run.sweep()
                    is_complete = True
            else:
                run.play(MAX_STEPS, watch=is_enough)
                is_complete = run.steps == MAX_STEPS or has_read_all()
    if not is_complete:  # a slow agent may not have come to a setting yet
        return Watched(UNUSUAL | read, True)
    is_a_planner = issubclass(program.main_class, Planner)
    return Watched(read, not is_a_planner or bool(uses["rng"] or program.generators))
