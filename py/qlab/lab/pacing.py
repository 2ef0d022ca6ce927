"""Cuts training into slices: as large as will keep a host responsive, or paced for watching."""

import math
import re
from collections.abc import Callable, Generator
from time import monotonic
from typing import TYPE_CHECKING

from qlab.lab.lessons import tutor
from qlab.lab.state import State
from qlab.running.episode import Watcher
from qlab.running.mistakes import checked_row
from qlab.text.cells import MOVES
from qlab.text.numbers import counted, short
from qlab.wire.messages import Progress
from qlab.world.grid.rules import Landing

if TYPE_CHECKING:
    from qlab.lab.core import Lab

SLICE_SECONDS = 0.012
MAX_STEPS = 10_000_000
FULL_SPEED = math.inf
Advance = Callable[[int, Watcher | None], None]


class Pacer:
    """Plays slices, and keeps the lab's script true to the steps played so far."""

    def __init__(self, state: State, verb: str, joins: bool = True) -> None:
        self.verb = verb
        self.taken = 0
        self._first_line, self._earlier = len(state.record), 0
        # Steps that follow steps add to the same line, so that the script stays short.
        if joins and (last := re.fullmatch(rf"/{verb} (\d{{1,8}})", "".join(state.record[-1:]))):
            self._first_line, self._earlier = self._first_line - 1, int(last[1])
        self._size = 16

    def slice(self, state: State, advance: Advance, limit: float) -> None:
        run, began = state.run, monotonic()
        steps = run.steps

        def watch(s: int, a: int, landing: Landing) -> bool:
            """Edited code can go wrong, or turn slow, at any step."""
            try:
                up, right, down, left = run.agent.values(s)
                sound = math.isfinite(up + right + down + left)
            except (TypeError, ValueError):
                sound = False
            if not sound:
                checked_row(run.agent, s, f" after moving {MOVES[a]} from there")
            return monotonic() - began > SLICE_SECONDS

        advance(int(min(self._size, limit)), None if state.program.is_builtin else watch)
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


def train(
    lab: "Lab", pacer: Pacer, advance: Advance, done: Callable[[], int], total: int, unit: str
) -> Generator[Progress, None, None]:
    """Slices until `done` reaches the total, or the user stops it."""
    lab.changed()
    lab.secure()
    tutor.before_training(lab)
    lab.last_step = ""
    while True:
        yield Progress(done=done() / max(total, 1), text=f"{done():,} of {counted(total, unit)}")
        if done() >= total or lab.stopping:
            return
        pacer.slice(lab.state, advance, math.inf if unit == "episode" else total - done())
        lab.commit_if_due()


class Playback:
    """What /play is doing: steps or drops, at a speed, perhaps only so many."""

    def __init__(self, verb: str, left: float = math.inf) -> None:
        self.verb, self.left = verb, left
        self._pacer: Pacer | None = None
        self._owed = 1.0  # the first step comes at once
        self._clock = monotonic()

    def interrupt(self) -> None:
        """Something else may now write to the script, so later steps must find their line anew."""
        self._pacer = None

    def delay(self, speed: float) -> float:
        """Seconds until the next step is due."""
        return 0.0 if speed == FULL_SPEED else max(1 / 120, (1 - self._owed) / speed)

    def advance(self, lab: "Lab") -> str:
        """Plays what is due. Returns a notice if that was the last of it."""
        state, run, now = lab.state, lab.state.run, monotonic()
        due = FULL_SPEED
        if lab.speed != FULL_SPEED:
            # A debt is forgiven, so that a slow agent or a pause is not followed by a rush.
            self._owed = min(self._owed + (now - self._clock) * lab.speed, 1 + lab.speed / 10)
            due = int(self._owed)
        self._clock = now
        if due:
            if not self._pacer:
                tutor.before_training(lab)
                self._pacer = Pacer(state, self.verb)
            steps = run.steps
            before = state.table() if due == 1 and lab.speed <= 15 else None
            play = run.drop if self.verb == "explore" else lambda n, watch: run.play(n, watch=watch)
            self._pacer.slice(state, play, min(due, self.left))
            lab.last_step = ""
            if before and run.last:
                s, a, _ = run.last
                lab.last_step = step_label(before[s][a], run.agent.values(s)[a])
            self._owed = max(0, self._owed - (run.steps - steps))
            self.left -= run.steps - steps
        return "" if self.left else "All the drops are made. /policy walks the route."


def step_label(old: float, new: float) -> str:
    return f"{short(old, 3)} → {short(new, 3)}"
