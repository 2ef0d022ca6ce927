"""Works out which of the usual mistakes would give the numbers that a student's update gave."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from qlab.agents.base import ACTIONS
from qlab.agents.mistakes import Table
from qlab.cells import MOVES, cell_name
from qlab.figures import short

ROWS, COLUMNS = 2, 3  # not square, so that swapping them shows
# No two values are alike, so a wrong look-up gives a wrong number.
DECOYS = [
    [0.2, 0.9, -0.3, 0.4],
    [0.1, 0.3, 0.5, -0.1],
    [-0.7, -0.25, -0.6, -0.8],
    [1.5, 0.15, 0.35, 0.05],
    [0.45, 0.25, -0.15, 0.75],
    [2.0, 3.0, 5.0, 1.0],
]
UNKNOWN = "The update gives the wrong number."
WRONG_ENTRY = "The wrong entry is updated."


@dataclass(frozen=True)
class Case:
    s: int
    a: int
    r: float
    s2: int
    done: bool = False
    alpha: float = 0.25
    gamma: float = 0.8


@dataclass
class Attempt:
    """The table after one update from the decoys."""

    case: Case
    table: Table
    played: int | None = None  # the next move, if the rule should learn from that and not the best

    @property
    def future(self) -> float:
        values = DECOYS[self.case.s2]
        return (
            0.0 if self.case.done else max(values) if self.played is None else values[self.played]
        )

    @property
    def expected(self) -> float:
        case = self.case
        old = DECOYS[case.s][case.a]
        return old + case.alpha * (case.r + case.gamma * self.future - old)

    @property
    def actual(self) -> float:
        return self.table[self.case.s][self.case.a]

    @property
    def strays(self) -> list[tuple[int, int]]:
        """Entries that should have been left alone."""
        entries = ((s, a) for s in range(len(DECOYS)) for a in ACTIONS)
        changed = [(s, a) for s, a in entries if not close(self.table[s][a], DECOYS[s][a])]
        return [entry for entry in changed if entry != (self.case.s, self.case.a)]

    @property
    def is_right(self) -> bool:
        return close(self.actual, self.expected) and not self.strays

    def suspects(self) -> list[str]:
        if self.strays:
            return [WRONG_ENTRY]
        return [mistake for mistake, value in _mistaken(self) if close(self.actual, value)]

    def in_words(self) -> str:
        case = self.case
        text = (
            f"With {_entry(case.s, case.a)} = {DECOYS[case.s][case.a]:g}, reward {case.r:g}, "
            f"Q({cell_name(case.s2, COLUMNS)},·) = {row_text(DECOYS[case.s2])}, α {case.alpha:g}, "
            f"γ {case.gamma:g} and done {case.done}, it should become {short(self.expected)}; "
            f"your code gave {short(self.actual)}."
        )
        for s, a in self.strays[:1]:
            text += f" {_entry(s, a)} went from {DECOYS[s][a]:g} to {short(self.table[s][a])}."
        if self.played is not None and not case.done:
            text += f" The next move played was {MOVES[self.played]}."
        return text


def findings(attempts: list[Attempt]) -> list[str]:
    """A mistake is named only if it explains every wrong ordinary step, or every wrong ending."""
    found: dict[str, str] = {}
    for done in (False, True):
        if wrong := [one for one in attempts if one.case.done == done and not one.is_right]:
            suspects = [one.suspects() for one in wrong]
            fitting = (name for name in suspects[0] if all(name in other for other in suspects))
            found.setdefault(next(fitting, UNKNOWN), wrong[0].in_words())
    return [f"{mistake} {example}" for mistake, example in found.items()]


def _mistaken(attempt: Attempt) -> Iterator[tuple[str, float]]:
    """What the entry would become under each mistake."""
    case, future = attempt.case, attempt.future
    r, alpha, gamma, old = case.r, case.alpha, case.gamma, DECOYS[case.s][case.a]
    target, here, there = r + gamma * future, DECOYS[case.s], DECOYS[case.s2]

    def update(future: float, r: float = r, alpha: float = alpha, gamma: float = gamma) -> float:
        return old + alpha * (r + gamma * future - old)

    yield "The table does not change.", old
    yield "γ is left out: the future is not discounted.", update(future, gamma=1)
    yield "α is left out: the value jumps all the way to the target.", target
    yield "The old value is not subtracted from the target.", old + alpha * target
    yield "The old value is thrown away, not adjusted.", alpha * (target - old)
    yield "The reward is left out.", update(future, r=0)
    yield "The value moves away from the target.", update(future, alpha=-alpha)
    yield "α and γ are swapped.", update(future, alpha=gamma, gamma=alpha)
    yield "γ discounts the old value too.", old + alpha * (r + gamma * (future - old))
    yield "γ discounts the reward too.", update(future, r=gamma * r)
    if case.done:
        for value in there:
            yield "It bootstraps past an ending, where there is no future.", update(value)
        return
    if attempt.played is None:
        yield "The max is over the wrong state.", update(max(here))
        yield "The best next value is never allowed below 0.", update(max(0, *there))
        yield "The max leaves out one of the four moves.", update(max(there[:3]))
    yield "The future is left out.", update(0)
    yield "The future is an average over the next moves.", update(sum(there) / 4)
    yield "It uses a move's number in place of its value.", update(there.index(future))
    for value in there:
        yield "The future is taken from the wrong next move.", update(value)
    for value in here:
        yield "The future is read from the wrong state.", update(value)


def close(a: float, b: float) -> bool:
    return math.isclose(a, b, abs_tol=1e-6)  # wide enough for a table of 32-bit floats


def row_text(q: list[float]) -> str:
    return f"[{', '.join(f'{value:g}' for value in q)}]"


def _entry(s: int, a: int) -> str:
    return f"Q({cell_name(s, COLUMNS)}, {MOVES[a]})"
