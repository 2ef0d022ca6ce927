"""Lets a student's planner sweep small worlds, and records what each sweep does to each state."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, count, cycle, product
from random import Random
from typing import Any

from qlab.agents.base import Agent
from qlab.course.checking.branches import outcomes
from qlab.course.checking.exercises import Exercise
from qlab.course.checking.judging import ROUNDING, When, judged, worded
from qlab.course.checking.models import NAMES, Model, state_text, table_of_model
from qlab.course.checking.student import Settings, Student
from qlab.running.sweeping import Sweeping
from qlab.text.errors import listed
from qlab.text.numbers import apart, short
from qlab.world.transitions import Transition

SWEEPS = 3  # of each world
# The fewest and the most actions of a state. Code that assumes four runs in the first worlds.
WIDTHS = ((4, 4), (4, 6), (5, 6), (4, 6), *[(2, 2), (2, 2), (1, 3), (1, 5)] * 4)
GAMMAS = (0.5, 0.9, 0.8, 1.0, 0.5, 0.6, 0.99, 0.0, 0.3)
REWARDS = ((-9, -1), (-4, 6), (0, 9), (-5000, -2000), (-4, 6), (-9, -1), (-1, 1))
CHANCES = ((1.0,), (0.25, 0.75), (0.8, 0.2), (0.6, 0.4), (0.5, 0.2, 0.3))
ODD_CHANCES = ((1.0,), (1 / 3, 2 / 3), (0.993, 0.007), (0.1, 0.2, 0.15, 0.3, 0.25))


@dataclass
class SweepCase:
    model: Model
    settings: Settings
    before: list[float]
    after: list[float]
    s: int
    when: When = "always"

    @property
    def awkwardness(self) -> int:
        """A good example is short, uses the whole rule, and has one answer in place or not."""
        s, before, actions = self.s, self.before, self.model[self.s]
        reads = {s2 for _, s2, _ in chain(*actions)}
        depends = any(before[s2] != self.after[s2] for s2 in reads if s2 < s)
        has_future = self.settings.gamma not in (0, 1) and any(before[s2] for s2 in reads)
        has_choice_and_luck = 1 < len(actions) < sum(map(len, actions))
        return 1000 * depends + len(self._given()) - 40 * (has_future + has_choice_and_luck)

    def results(self, agent: Any) -> Iterator[float]:
        """Each other state may or may not have been updated already, so any order passes."""
        s, states = self.s, [s for s, actions in enumerate(self.model) if actions]
        pairs = enumerate(zip(self.before, self.after, strict=True))
        seen = [(old,) if state == s or old == new else (old, new) for state, (old, new) in pairs]
        for values in product(*seen):
            yield from self._swept(agent, [s], list(values))
        yield from self._swept(agent, states, self.before)  # a mistake can carry over

    def _swept(self, agent: Any, states: list[int], values: list[float]) -> Iterator[float]:
        agent.alpha, agent.gamma, agent.epsilon = self.settings
        agent.actions = lambda s: range(len(self.model[s]))
        agent.outcomes = lambda s, a: self.model[s][a]

        def sweep(rng: Any) -> float:
            agent.states, agent.V, agent.rng = states, values.copy(), rng
            agent.sweep()
            return float(agent.V[self.s])

        return (value for _, value in outcomes(sweep))

    def is_explained_by(self, agent: Agent, within: float = ROUNDING) -> bool:
        rewards = (r for _, _, r in chain(*self.model[self.s]))
        allowed = within * max(map(abs, (*rewards, *self.before, *self.after)))
        return any(abs(value - self.after[self.s]) <= allowed for value in self.results(agent))

    def excess(self, agent: Agent) -> float | None:
        return next(self.results(agent)) - self.after[self.s]

    def example(self, reference: Agent) -> str:
        should, did = apart(next(self.results(reference)), self.after[self.s])
        return (
            f"{self._given()}, one sweep should make V({NAMES[self.s]}) {should}. Your code gave "
            f"{did}."
        )

    def _given(self) -> str:
        read = sorted({self.s, *(s2 for _, s2, _ in chain(*self.model[self.s]))})
        values = [f"V({NAMES[s]}) = {short(self.before[s], 6)}" for s in read]
        values.append(f"γ {short(self.settings.gamma)}")
        return f"{state_text(self.model, self.s)} With {listed(values, 'and')}"


def findings(student: Student, exercise: Exercise) -> list[str]:
    cases: list[SweepCase] = []
    try:
        for kind in zip(count(1), WIDTHS, cycle(GAMMAS), cycle(REWARDS)):
            cases += _trial(student, *kind)
    except IndexError:  # a named mistake says more than this does
        if not (found := judged(cases, exercise)) or not found[0].mistake:
            raise
    return worded(judged(cases, exercise))


def _trial(
    student: Student, seed: int, widths: tuple[int, int], gamma: float, rewards: tuple[int, int]
) -> Iterator[SweepCase]:
    """V is never written to, so a planner may keep its numbers in any way that it likes."""
    model, settings = _model(seed, widths, gamma, rewards), Settings(0.7, gamma, 0.2)
    q0 = 0 if seed % 3 else 50  # so that some values must fall towards a number above 0
    run = student.fresh(table_of_model(model), settings, seed, q0)
    assert isinstance(run, Sweeping)
    if q0:
        run.sweep()  # not judged, because a copy of V that the planner keeps may start at 0
    for _ in range(SWEEPS):
        before = run.state_values()
        run.sweep()
        after = run.state_values()
        yield from (SweepCase(model, settings, before, after, s) for s in run.world.states)


def _model(seed: int, widths: tuple[int, int], gamma: float, rewards: tuple[int, int]) -> Model:
    rng, states = Random(seed), range(len(NAMES))
    ending = (seed + 3) % len(NAMES)

    def action() -> list[Transition]:
        chances = rng.choice(CHANCES if seed % 4 != 3 else ODD_CHANCES)
        nexts = [rng.choice(states) for _ in chances]
        if gamma > 0.9:  # so that a loop which waits for the values to settle comes to an end
            nexts[chances.index(max(chances))] = ending
        return [(p, s2, float(rng.randint(*rewards))) for p, s2 in zip(chances, nexts, strict=True)]

    return [[] if s == ending else [action() for _ in range(rng.randint(*widths))] for s in states]
