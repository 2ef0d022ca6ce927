"""Feeds the moves that a student's agent played to a reference agent, and compares the tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle
from random import Random
from typing import Any, NamedTuple

from qlab.agents.base import ACTIONS, Agent
from qlab.course.checking.branches import outcomes
from qlab.course.checking.exercises import Exercise, Mistake, in_words, mistakes_of, variant
from qlab.course.checking.student import Settings, Student, row_text, settings_of
from qlab.running.episode import Run
from qlab.running.mistakes import QTable
from qlab.text.cells import cell_name
from qlab.text.directions import MOVES
from qlab.text.numbers import apart, short
from qlab.wire.pulse import pulse
from qlab.world.grid.map import Map, Payout

ROWS = ("a..G", "S.m.", ".CXb")  # not square, so that swapping rows and columns shows
STEPS = 40  # in each trial
SETTINGS = [
    Settings(*values)
    for values in (
        *((0.25, 0.8, 0.5), (0.1, 0.9, 1.0), (0.7, 0.5, 0.3), (0.5, 0.99, 0.8), (1.0, 0.6, 0.1)),
        *((0.3, 1.0, 0.6), (0.6, 0.0, 0.9), (0.05, 0.95, 0.4), (0.9, 0.3, 0.0)),
    )
]
# The range of a table's values. The first gives the example, so its numbers are easy to follow.
RANGES = ((-1, 1), (-9, -2), (0, 100), (-0.01, 0.01), (-5000, -2000), (0, 0), (-1, 0))
TRIALS = 21
UNKNOWN = "The update gives the wrong number."
AT_ENDINGS = "The mistake is made only at endings."


class Step(NamedTuple):
    s: int
    a: int
    r: float
    s2: int
    done: bool
    a2: int  # the next move played
    total: float  # of the episode's rewards, this one included
    settings: Settings


@dataclass
class Case:
    """What one step did to the table; or two, where the agent made both updates together."""

    steps: list[Step]
    before: QTable
    after: QTable
    states: list[int]  # that the agent can stand on. No other row matters.

    @property
    def done(self) -> bool:
        return self.steps[-1].done

    def results(self, agent: Any) -> Iterator[QTable]:
        """The tables that this agent could have left."""

        def learn(rng: Any) -> QTable:
            agent.Q, agent.rng = [*map(list.copy, self.before)], rng
            for step in self.steps:
                agent.alpha, agent.gamma, agent.epsilon = step.settings
                agent.act, agent.total_so_far = lambda s, a2=step.a2: a2, step.total
                agent.learn(*step[:5])
            return agent.Q  # type: ignore[no-any-return]

        return (table for _, table in outcomes(learn))

    def differences(self, table: QTable) -> list[tuple[int, int]]:
        """Beyond the rounding of 32-bit floats, at the scale of the numbers that were used."""
        used = [x for t in self.steps for x in (t.r, self.before[t.s][t.a], *self.before[t.s2])]
        allowed = 2e-6 * max(map(abs, used))
        rows = (s for s in self.states if table[s] != self.after[s])
        return [
            (s, a) for s in rows for a in ACTIONS if abs(table[s][a] - self.after[s][a]) > allowed
        ]

    def is_explained_by(self, agent: Agent) -> bool:
        return any(not self.differences(table) for table in self.results(agent))


def findings(student: Student, exercise: Exercise) -> list[str]:
    """A mistake is named only if it explains every ordinary step, or every ending."""
    cases, reference = (
        _cases(student, exercise.get("may_wait", False)),
        variant(exercise["solution"]),
    )
    wrong = [case for case in cases if not case.is_explained_by(reference)]
    if not wrong:
        return []
    wrong.sort(key=lambda case: case.steps[0].s == case.steps[0].s2)  # a bump is a poor example
    if not all(case.done for case in wrong) and (named := _named(exercise, cases, wrong)):
        return [f"{named} {_example(wrong[0], reference)}"]
    found: list[str] = []
    for done in (False, True):
        if own := [case for case in wrong if case.done == done]:
            named = _named(exercise, [case for case in cases if case.done == done], own)
            lead = [AT_ENDINGS] if done and not found else []
            if named or not found:
                found.append(" ".join([*lead, named or UNKNOWN, _example(own[0], reference)]))
    return found


def _cases(student: Student, may_wait: bool) -> list[Case]:
    kinds = zip(range(1, TRIALS + 1), cycle(SETTINGS), cycle(RANGES))
    trials = [_trial(student, *kind) for kind in kinds]
    cases = [case for trial in trials for case in trial]
    first_steps = [
        c
        for t in trials
        for c, last in zip(t, [None, *t], strict=False)
        if not c.done and (not last or last.done)
    ]
    waits = may_wait and all(case.before == case.after for case in first_steps)
    if waits and any(case.before != case.after for case in cases if not case.done):
        return [case for trial in trials for case in _a_step_late(trial)]
    return cases


def _trial(
    student: Student, seed: int, settings: Settings, limits: tuple[float, float]
) -> list[Case]:
    rng, scale = Random(seed), max(map(abs, limits)) or 1
    letters = {
        "a": Payout(0, ends=True),
        "b": Payout(2 * scale, ends=True),
        "m": Payout(0.3 * scale),
    }
    rewards = {"step": rng.choice((-0.04, 0, -1)), "goal": 1, "trap": -1, "cliff": -3}
    grid = Map(ROWS, letters=letters, cap=10**5)
    for name, reward in rewards.items():
        grid = grid.with_rule(name, reward * scale)
    run = student.run(grid, [_row(rng, *limits) for _ in grid.cells], settings, 0.4, seed)
    return list(_played(run))


def _played(run: Run) -> Iterator[Case]:
    total, last = 0.0, None
    table = run.table()
    for _ in range(STEPS + 1):
        pulse()
        settings, before = settings_of(run), table
        run.play(1)
        assert run.last
        (s, a, outcome), table = run.last, run.table()
        if last:
            last.steps[0] = last.steps[0]._replace(a2=a)
            yield last
        total += outcome.reward
        step = Step(s, a, outcome.reward, outcome.s2, outcome.done, 0, total, settings)
        last, total = Case([step], before, table, run.world.states), 0.0 if outcome.done else total


def _row(rng: Random, low: float, high: float) -> list[float]:
    """Some rows have a zero, a tie for best or a near tie."""
    row = [float(f"{low + (high - low) * rng.random():.2g}") for _ in ACTIONS]
    special = rng.choice((None, None, None, 0.0, max(row), max(row) - 1e-4 * (high - low)))
    if special is not None:
        row[rng.choice(ACTIONS)] = special
    return row


def _a_step_late(trial: list[Case]) -> Iterator[Case]:
    """Each update is made during the next step, and an episode's last two are made together."""
    for last, case in zip([None, *trial], trial, strict=False):
        waiting = last.steps if last and not last.done else []
        if steps := waiting + (case.steps if case.done else []):
            yield Case(steps, case.before, case.after, case.states)


def _named(exercise: Exercise, cases: list[Case], wrong: list[Case]) -> str:
    solution = exercise["solution"]
    for mistake in mistakes_of(exercise, "updates"):
        pulse()
        for constant in mistake.get("constants") or _fitted(solution, mistake, wrong):
            agent = variant(solution, mistake, constant)
            if all(case.is_explained_by(agent) for case in wrong[:3] + cases):
                return in_words(mistake, constant)
    return ""


def _fitted(solution: str, mistake: Mistake, wrong: list[Case]) -> list[float]:
    """The update is linear in the constant, so two tries give the one that fits a case."""
    if "CONSTANT" not in mistake["new"]:
        return [0]
    tries, fits = [variant(solution, mistake, c) for c in (1e5, 2e5)], []
    for case in (case for case in wrong if len(case.steps) == 1):
        s, a = case.steps[0][:2]
        low, high = (next(case.results(agent))[s][a] for agent in tries)
        if low != high:
            fit = 1e5 + 1e5 * (case.after[s][a] - low) / (high - low)
            fits.append(fit)
    middle = sorted(fits)[len(fits) // 2] if fits else 0
    return [round(middle, 3) + 0.0, middle]


def _example(case: Case, reference: Agent) -> str:
    right, columns = next(case.results(reference)), len(ROWS[0])
    step, strays = case.steps[-1], case.differences(right)
    s, a, r, s2, done, a2, _, (alpha, gamma, _) = step

    def entry(s: int, a: int) -> str:
        return f"Q({cell_name(s, columns)}, {MOVES[a]})"

    expected, actual = apart(right[s][a], case.after[s][a])
    text = (
        f"With {entry(s, a)} = {short(case.before[s][a], 6)}, reward {short(r)}, "
        f"Q({cell_name(s2, columns)},·) = {row_text(case.before[s2])}, α {short(alpha)}, "
        f"γ {short(gamma)} and done {done}, it should become {expected}; your code gave {actual}."
    )
    for other in [stray for stray in strays if stray != (s, a)][:1]:
        should, did = apart(right[other[0]][other[1]], case.after[other[0]][other[1]])
        text += f" {entry(*other)} should be {should}, and became {did}."
    if getattr(reference, "next_action", None) is not None and not done:
        text += f" The next move played was {MOVES[a2]}."
    return text
