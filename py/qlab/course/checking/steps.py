"""What one step did to a student's table, and what it would do to a reference agent's.

A predictor's V is a table with one entry in each row, and its steps all have the action 0.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any, NamedTuple

from qlab.agents.base import Agent
from qlab.course.checking.branches import outcomes
from qlab.course.checking.judging import ROUNDING, When
from qlab.course.checking.student import Settings, row_text
from qlab.running.episode import Run
from qlab.running.mistakes import QTable
from qlab.text.directions import MOVES
from qlab.text.numbers import apart, counted, short

ANY_LUCK = Random(0)  # for steps whose updates are thrown away


class Step(NamedTuple):
    s: int
    a: int
    r: float
    s2: int
    done: bool
    a2: int  # the next move played
    total: float  # of the episode's rewards, this one included
    settings: Settings
    number: int  # in its episode, from 1
    is_cut: bool  # it is the last that the step cap allows

    @property
    def is_last(self) -> bool:
        return self.done or self.is_cut


@dataclass
class StepCase:
    steps: list[Step]  # one; or two, where the agent made both updates together
    before: QTable
    after: QTable
    run: Run
    n: int  # the rewards in each target
    earlier: list[Step]  # of this episode, in an exercise on n steps

    @property
    def when(self) -> When:
        return "ending" if self.steps[-1].done else "cap" if self.steps[-1].is_cut else "always"

    @cached_property
    def trail(self) -> list[Step]:
        """The steps of this episode whose updates are not all made before this case."""
        count = min(self.n + len(self.steps) - 1, self.steps[-1].number)
        return (self.earlier + self.steps)[-count:]

    @property
    def awkwardness(self) -> int:
        """A bump is a poor example, and so is a state that comes twice, or a long sum."""
        if self.n == 1:
            return self.steps[0].s == self.steps[0].s2
        repeats = len({*(step.s for step in self.trail), self.steps[-1].s2}) <= len(self.trail)
        is_dull = len({step.r for step in self.trail}) == 1 or self.when != "always"
        return 8 * repeats + 4 * (self.n > 3) + 2 * (len(self.trail) < self.n) + is_dull

    @property
    def is_open(self) -> bool:
        """After a cut, the updates can change the value that they use, so the order matters."""
        *others, last = self.trail
        comes_again = any(t.s == last.s2 or t[:2] == last[:2] for t in others) or last.s == last.s2
        return bool(others) and last.is_cut and comes_again and not self.run.has_v

    def results(self, agent: Any) -> Iterator[QTable]:
        """The tables that this agent could have left."""

        def learn(rng: Any) -> QTable:
            agent.n = self.n
            agent.start_episode()
            if self.earlier:
                self._feed(agent, self.earlier, ANY_LUCK)
            return self._feed(agent, self.steps, rng)

        return (table for _, table in outcomes(learn))

    def _feed(self, agent: Any, steps: list[Step], rng: Any) -> QTable:
        table = [*map(list.copy, self.before)]
        agent.Q, agent.rng = table, rng
        for step in steps:
            agent.alpha, agent.gamma, agent.epsilon = step.settings
            agent.act, agent.total_so_far = lambda s, a2=step.a2: a2, step.total
            agent.is_cut = step.is_cut
            agent.learn(*step[:5])
            if step.is_last:
                agent.end_episode()
        return table

    def differences(self, table: QTable, within: float = ROUNDING) -> list[tuple[int, int]]:
        """Only the states that the agent can stand on matter."""
        before, after = self.before, self.after
        used = [x for t in self.trail for x in (t.r, before[t.s][t.a], *before[t.s2])]
        allowed = within * max(map(abs, used))
        rows = (s for s in self.run.world.states if table[s] != after[s])
        entries = ((s, a) for s in rows for a in range(len(table[s])))
        return [(s, a) for s, a in entries if abs(table[s][a] - after[s][a]) > allowed]

    def is_explained_by(self, agent: Agent, within: float = ROUNDING) -> bool:
        return any(not self.differences(table, within) for table in self.results(agent))

    def excess(self, agent: Agent) -> float | None:
        if self.n > 1 or len(self.steps) > 1:
            return None
        s, a = self.steps[0][:2]
        return next(self.results(agent))[s][a] - self.after[s][a]

    def example(self, reference: Agent) -> str:
        right, last = next(self.results(reference)), self.steps[-1]
        strays, name = self.differences(right), self.run.entry_name
        if last.is_last:
            due = next((t for t in self.trail[-self.n :] if t[:2] in strays), last)
        elif len(self.trail) == self.n:
            due = self.trail[0]
        else:
            s, a = strays[0]
            should, did = apart(right[s][a], self.after[s][a])
            return (
                f"With n {self.n}, no update should happen after {counted(last.number, 'step')} "
                f"of an episode, so {name(s, a)} should still be {should}. Your code gave {did}."
            )
        s, a = due[:2]
        should, did = apart(right[s][a], self.after[s][a])
        text = f"With {self._given(due)}, it should become {should}. Your code gave {did}."
        if other := next((stray for stray in strays if stray != (s, a)), None):
            should, did = apart(right[other[0]][other[1]], self.after[other[0]][other[1]])
            text += f" {name(*other)} should be {should}, and became {did}."
        if getattr(reference, "next_action", None) is not None and not last.is_last:
            text += f" The next move played was {MOVES[last.a2]}."
        return text

    def _given(self, due: Step) -> str:
        """The numbers that go into one update."""
        last, name = self.steps[-1], self.run.entry_name
        if self.n == 1:
            rewards = f"reward {short(last.r)}"
        else:
            paid = [step.r for step in self.trail[self.trail.index(due) :]]
            rewards = f"n {self.n}, rewards {row_text(paid)}"
        if self.run.has_v:
            future = f"{name(last.s2, 0)} = {short(self.before[last.s2][0], 6)}"
        else:
            future = f"Q({self.run.world.name(last.s2)},·) = {row_text(self.before[last.s2])}"
        return (
            f"{name(due.s, due.a)} = {short(self.before[due.s][due.a], 6)}, {rewards}, {future}, "
            f"α {short(last.settings.alpha)}, γ {short(last.settings.gamma)} and done {last.done}"
        )
