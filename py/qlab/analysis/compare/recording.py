"""Watches a run, and notes the measures that its history does not hold."""

from array import array
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any, TypedDict

from qlab.analysis.compare.measures import ACTION, Unit
from qlab.running.episode import Run, Watcher
from qlab.running.history import as_bytes
from qlab.running.watching import checking
from qlab.wire.packing import encoded
from qlab.wire.pulse import pulse
from qlab.world.table import Outcome, Table

NO, YES, APART = 0, 1, 2  # marks a move for a share. One that is apart counts neither way.
Marks = Sequence[Sequence[int]]  # by state, then by action
BestMoves = Callable[[Table], Sequence[Sequence[int]]]


class Wanted(TypedDict):
    length: int
    unit: Unit
    measures: list[str]
    action: str


class Recorder:
    def __init__(self, run: Run, wanted: Wanted, best_moves: BestMoves) -> None:
        self.run, self.unit, measures = run, wanted["unit"], wanted["measures"]
        self._rewards: list[float] = []
        self._values: list[float] = []
        self._marks: list[int] = []
        self._errors = array("d")
        self._has_errors = "rms" in measures
        if run.kind == "predictor" and self.unit == "episode":
            self._errors = run.history.errors
        # Whether `note_error` must be called after each episode or sweep.
        self.must_pause = self._has_errors and self.unit != "step"
        self.must_pause &= self._errors is not run.history.errors
        self.watch = checking(run)
        if "optimal" in measures:
            self.watch = self._marking(lambda world: _best(world, best_moves(world)), self.watch)
        elif ACTION in measures:
            self.watch = self._marking(lambda world: _named(world, wanted["action"]), self.watch)
        if self.unit == "step":
            self.watch = self._by_step(self.watch)

    def note_error(self) -> None:
        self._errors.append(self.run.rms())

    def columns(self) -> dict[str, str]:
        """Each is a type code and then packed numbers. Small codes keep the messages short."""
        history, is_by_step = self.run.history, self.unit == "step"
        is_goal = _flags(self.run.world.goals)
        found: dict[str, array[Any]] = {
            "return": array("d", as_bytes(self._rewards)) if is_by_step else history.returns,
            "value": array("d", as_bytes(self._values)) if is_by_step else history.estimates,
            "steps": history.lengths,
            "success": array("B", history.endings.tobytes().translate(is_goal)),
            "rms": self._errors,
            "share": self._shares(),
        }
        return {name: c.typecode + encoded(c.tobytes()) for name, c in found.items()}

    def _shares(self) -> "array[Any]":
        """A mark for each point if that is one move, or else each episode's share."""
        marks, lengths = bytes(self._marks), self.run.history.lengths
        if not marks or self.unit == "step" or len(marks) == len(lengths):
            return array("B", marks)
        shares = array("d")
        for first, last in pairwise(accumulate(lengths, initial=0)):
            counted = last - first - marks.count(APART, first, last)
            shares.append(marks.count(YES, first, last) / counted if counted else APART)
        return shares

    def _by_step(self, other: Watcher | None) -> Watcher:
        run, history, has_errors = self.run, self.run.history, self._has_errors
        rewards, values = self._rewards, self._values
        start, finished, is_first = run.s, 0, True

        def watch(s: int, a: int, outcome: Outcome) -> bool:
            nonlocal start, finished, is_first
            if other:
                other(s, a, outcome)
            rewards.append(outcome.reward)
            if history.played > finished:
                finished, is_first = finished + 1, True
                values.append(history.new_estimate)
            else:
                if is_first:
                    start, is_first = s, False
                values.append(run.value(start))
            if has_errors:
                self.note_error()
                pulse()
            return False

        return watch

    def _marking(self, marks_of: Callable[[Table], Marks], other: Watcher | None) -> Watcher:
        run, noted, world = self.run, self._marks, self.run.world
        marks = marks_of(world)

        def watch(s: int, a: int, outcome: Outcome) -> bool:
            nonlocal world, marks
            noted.append(
                marks[s][a]
            )  # first, as the move was made before any change that it brought
            if run.world is not world:
                marks = marks_of(world := run.world)
            return other(s, a, outcome) if other else False

        return watch


@lru_cache(maxsize=2)
def _flags(letters: str) -> bytes:
    return bytes(chr(code) in letters for code in range(256))


def _best(world: Table, moves: Sequence[Sequence[int]]) -> Marks:
    marks = [[NO] * width for width in world.widths]
    for row, best in zip(marks, moves, strict=True):
        for a in best:
            row[a] = YES
    return marks


@lru_cache(maxsize=2)
def _named(world: Table, action: str) -> Marks:
    return [
        bytes(name == action for name in names) if action in names else bytes([APART] * len(names))
        for names in world.actions
    ]
