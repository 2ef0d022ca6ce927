"""Cuts training into slices, which keep the host responsive or are slow enough to watch."""

import math
import re
from collections.abc import Callable
from time import monotonic

from qlab.analysis.explain.words import readable
from qlab.lab.state import State
from qlab.running.episode import Watcher
from qlab.running.renewing import renew_agent
from qlab.running.watching import checking

SLICE_SECONDS = 0.012
MANY_STEPS = 200
MAX_STEPS = 10_000_000
FULL_SPEED = math.inf
Advance = Callable[[int, Watcher | None], None]


class Pacer:
    """Plays slices, and records the steps played so far in the lab's script."""

    def __init__(self, state: State, verb: str, joins: bool = True) -> None:
        self.verb = verb
        self.taken = 0
        self._first_line, self._earlier = len(state.record), 0
        # Steps that follow steps add to the same line, so that the script stays short.
        if joins and (last := re.fullmatch(rf"/{verb} (\d{{1,8}})", "".join(state.record[-1:]))):
            self._first_line, self._earlier = self._first_line - 1, int(last[1])
        self._size = 1 if state.run.kind == "planner" else 16

    def slice(self, state: State, advance: Advance, limit: float) -> None:
        run, began = state.run, monotonic()
        steps = run.steps
        if (size := int(min(self._size, limit))) >= MANY_STEPS:
            renew_agent(run)
        advance(size, checking(run, SLICE_SECONDS, names_action=True))
        steps = run.steps - steps
        fitting = steps * SLICE_SECONDS / max(monotonic() - began, 1e-6)
        self._size = max(1, int(min(fitting, 4 * max(steps, 4))))
        self.count(state, steps)

    def count(self, state: State, steps: int) -> None:
        self.taken += steps
        whole, rest = divmod(self._earlier + self.taken, MAX_STEPS)
        self.record(state, *(f"/{self.verb} {n}" for n in [MAX_STEPS] * whole + [rest] if n))

    def record(self, state: State, *lines: str) -> None:
        state.record[self._first_line :] = lines


class Playback:
    """What /play is doing: steps or drops, at a speed, perhaps only so many."""

    def __init__(self, verb: str, left: float = math.inf) -> None:
        self.verb, self.left = verb, left
        self._pacer: Pacer | None = None
        self._owed = 1.0  # the first step comes at once
        self._clock = monotonic()

    def interrupt(self) -> None:
        """Something else may now write to the script, so later steps must find their line again."""
        self._pacer = None

    @property
    def is_interrupted(self) -> bool:
        return self._pacer is None

    def delay(self, speed: float) -> float:
        """Seconds until the next step is due."""
        return 0.0 if speed == FULL_SPEED else max(1 / 120, (1 - self._owed) / speed)

    def due(self, speed: float) -> float:
        """How many steps it is time to play."""
        before, self._clock = self._clock, monotonic()
        if speed == FULL_SPEED:
            return FULL_SPEED
        # Missed steps are dropped, so that many do not come at once after a pause.
        self._owed = min(self._owed + (self._clock - before) * speed, 1 + speed / 10)
        return int(self._owed)

    def advance(self, state: State, due: float, speed: float) -> str:
        """Plays those steps. At a speed slow enough to read, returns the last one's label."""
        run, self._pacer = state.run, self._pacer or Pacer(state, self.verb)
        steps = run.steps
        is_shown = due == 1 and speed <= 15 and run.kind != "planner"
        before = run.entries() if is_shown else None
        play = run.drop if self.verb == "explore" else lambda n, watch: run.play(n, watch=watch)
        self._pacer.slice(state, play, min(due, self.left))
        self._owed = max(0, self._owed - (run.steps - steps))
        self.left -= run.steps - steps
        if not (before and run.last):
            return ""
        s, a, _ = run.last
        return step_label(before[s][0 if run.has_v else a], run.entry(s, a))


def step_label(old: float, new: float) -> str:
    return f"{readable(old, '≈0')} → {readable(new, '≈0')}"
