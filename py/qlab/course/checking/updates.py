"""Lets a student's agent play from many tables, and records what each step does to the table."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, count, cycle
from random import Random
from typing import NamedTuple

from qlab.agents.base import ACTIONS
from qlab.course.checking.exercises import Exercise
from qlab.course.checking.judging import Finding, judged, worded
from qlab.course.checking.steps import Step, StepCase
from qlab.course.checking.student import Settings, Student, alphas_of, fill, read, settings_of
from qlab.running.episode import Run
from qlab.wire.pulse import pulse
from qlab.world.grid.map import Map, Payout

ROWS = ("a..G", "S.m.", ".CXb")  # not square, so that swapping rows and columns shows
ENDLESS = ("....", "S.m.", ".C.m")  # where only the cap ends an episode
STEPS = 40  # in each trial, or enough to pass the cap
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
STEPS_WITH_CUTS = 400  # in all the further trials of an exercise that has a cap
LEAST_GAMMA = 0.75  # for n steps. A running sum of rewards divides by γ, which magnifies rounding.
CARRIED_OVER = (
    "Each run's first episode is right, so something is kept from one episode to the next. Empty "
    "the list of waiting moves when an episode starts."
)
Trial = list[StepCase]


class Plan(NamedTuple):
    seed: int
    settings: Settings
    limits: tuple[float, float]
    cap: int | None


def findings(student: Student, exercise: Exercise) -> list[str]:
    trials = _trials(student, exercise)
    found = _findings(trials, exercise)
    if _is_unexplained(found) and not _findings([*map(_first_episode, trials)], exercise):
        found = [found[0]._replace(mistake=CARRIED_OVER)]
    return worded(found)


def _findings(trials: list[Trial], exercise: Exercise) -> list[Finding]:
    def of(cases: list[StepCase]) -> list[Finding]:
        return judged([case for case in cases if not case.is_open], exercise)

    cases = [*chain.from_iterable(trials)]
    if not exercise.get("may_wait"):
        return of(cases)
    late = [*chain.from_iterable(map(_a_step_late, trials))]
    likely, other = (late, cases) if _waits(cases) else (cases, late)
    if _is_unexplained(found := of(likely)):  # a mistake can change the timing too
        again = of(other)
        if again and again[0].when == "always" and again[0].mistake:
            return again
    return found


def _is_unexplained(found: list[Finding]) -> bool:
    return bool(found) and found[0].when == "always" and not found[0].mistake


def _first_episode(trial: Trial) -> Trial:
    return [case for step, case in enumerate(trial, 1) if case.steps[0].number == step]


def _trials(student: Student, exercise: Exercise) -> list[Trial]:
    caps: list[int | None] = [None] * TRIALS
    if cap := exercise.get("cap"):
        caps += [cap] * (STEPS_WITH_CUTS // max(cap, STEPS))
    students = [student.with_n(n) for n in exercise.get("n", [])] or [student]
    is_n_step = len(students) > 1
    settings = [s._replace(gamma=max(s.gamma, LEAST_GAMMA)) if is_n_step else s for s in SETTINGS]
    plans = map(Plan, count(1), cycle(settings), cycle(RANGES), caps)
    return [
        [*_played(_started(one, plan), one.n, is_n_step, plan.cap)]
        for one, plan in zip(cycle(students), plans)
    ]


def _started(student: Student, plan: Plan) -> Run:
    seed, settings, limits, cap = plan
    rng, scale = Random(seed), max(map(abs, limits)) or 1
    letters = {
        "a": Payout(0, ends=True),
        "b": Payout(2 * scale, ends=True),
        "m": Payout(0.3 * scale),
    }
    rewards = {"step": rng.choice((-0.04, 0, -1)), "goal": 1, "trap": -1, "cliff": -3}
    grid = Map(ENDLESS if cap else ROWS, letters=letters, cap=cap or 10**5)
    for name, reward in rewards.items():
        grid = grid.with_rule(name, reward * scale)
    return student.run(grid, [_row(rng, *limits) for _ in grid.cells], settings, 0.4, seed)


def _played(run: Run, n: int, remembers: bool, cap: int | None) -> Iterator[StepCase]:
    steps: list[Step] = []
    table, last, alphas = read(run), None, alphas_of(run)
    for _ in range(max(STEPS, cap or 0) + 1):
        pulse()
        number, total = run.length + 1, run.total
        if number == cap:
            # No move follows a cut. With equal values in a row, any move gives the same target.
            fill(run, [[row[0]] * len(row) for row in table])
            table = read(run)
        settings, before = settings_of(run), table
        alphas.clear()
        run.play(1)
        settings = settings._replace(alpha=alphas[0])
        assert run.last
        s, a, outcome = run.last
        if not run.length:
            run.agent.start_episode()  # this too is a place for an episode's last updates
        table, a, r = read(run), 0 if run.has_v else a, outcome.reward
        if last:
            steps.append(last.steps[0]._replace(a2=a))
            yield replace(last, steps=steps[-1:])
        step = Step(
            s, a, r, outcome.s2, outcome.done, 0, total + r, settings, number, number == cap
        )
        earlier = steps[len(steps) - number + 1 :] if remembers else []
        last = StepCase([step], before, table, run, n, earlier)


def _row(rng: Random, low: float, high: float) -> list[float]:
    """Some rows have a zero, a tie for best or a near tie."""
    row = [float(f"{low + (high - low) * rng.random():.2g}") for _ in ACTIONS]
    special = rng.choice((None, None, None, 0.0, max(row), max(row) - 1e-4 * (high - low)))
    if special is not None:
        row[rng.choice(ACTIONS)] = special
    return row


def _waits(cases: list[StepCase]) -> bool:
    """It learns as it goes, but not yet on the step that completes an episode's first target."""
    changing = [c for c in cases if c.when == "always" and c.before != c.after]
    return bool(changing) and all(case.steps[0].number > case.n for case in changing)


def _a_step_late(trial: Trial) -> Iterator[StepCase]:
    """Each update is made during the next step, and an episode's last two are made together."""
    for last, case in zip([None, *trial], trial, strict=False):
        own = [] if case.when == "always" else case.steps
        if last and last.when == "always":
            yield replace(case, steps=last.steps + own, earlier=last.earlier)
        elif own:
            yield case
