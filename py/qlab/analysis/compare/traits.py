"""What an agent really does with its settings, and what a step costs. Found by running it."""

import copy
import io
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from functools import lru_cache
from time import monotonic
from types import FrameType
from typing import Any, TypedDict

from qlab.analysis.jobs import blueprint_in
from qlab.running.episode import Run
from qlab.running.loading import ON_THE_AGENT, Program
from qlab.running.starting import run_of
from qlab.running.user_file import Code
from qlab.wire.pulse import pulse
from qlab.world.table import Table

MAX_STEPS, MAX_SECONDS = 1500, 1.0  # of watching for a setting to be read
COUNTED_STEPS = 100
PLAIN_STEP, NUMPY_CALL = 12, 50  # in calls: a step of Q-learning, and one call into NumPy
UNUSUAL = {"alpha": 0.37, "gamma": 0.83, "epsilon": 0.29}  # no agent would choose these itself


class Traits(TypedDict):
    unused: list[str]  # of α, γ and ε
    own: dict[str, float]  # those that its code replaces, with the value that it first used
    cost: float  # of a step, in steps of Q-learning


def traits(seed: int, source: Code, world: dict[str, Any], settings: dict[str, float]) -> Traits:
    table = blueprint_in(world).table(settings)
    read = settings_read(source, settings, table)
    own = {name: value for name, value in read.items() if value != UNUSUAL[name]}
    unused = [name for name in ON_THE_AGENT if name not in read]
    # The first run unpacks the states that it meets, which is the world's cost and not the agent's.
    with redirect_stdout(io.StringIO()):
        *_, cost = (_cost(run_of(Program(source, seed), table, settings)) for _ in range(2))
    return Traits(unused=unused, own=own, cost=cost)


def _cost(run: Run) -> float:
    """Calls are counted and not timed, so that every machine gives the same figure."""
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
    fixed = UNUSUAL | {"seed": 1, "alpha_decay": 1, "epsilon_decay": 1}
    return _settings_read(source, tuple((dict(settings) | fixed).items()), world)


@lru_cache(maxsize=4)
def _settings_read(
    source: Code, settings: tuple[tuple[str, float], ...], world: Table
) -> dict[str, float]:
    read: dict[str, float] = {}

    def watched(agent: object, name: str) -> Any:
        value = object.__getattribute__(agent, name)
        is_the_loop = sys._getframe(1).f_globals.get("__name__") == Run.__module__
        if name in ON_THE_AGENT and not is_the_loop and isinstance(value, int | float):
            read.setdefault(name, float(value))
        return value

    def is_enough(*step: object) -> bool:
        pulse()
        return len(read) == len(ON_THE_AGENT) or monotonic() - began > MAX_SECONDS

    with redirect_stdout(io.StringIO()):
        program, began = Program(source), monotonic()
        program.main_class.__getattribute__ = watched  # type: ignore[method-assign]
        # Short episodes, for an agent that learns only when one is over.
        short = copy.copy(world)
        short.cap = 20
        run = run_of(program, short, dict(settings))
        run.play(MAX_STEPS, watch=is_enough)
    # A slow agent may not have come to a setting yet.
    return read if run.steps == MAX_STEPS else UNUSUAL | read
