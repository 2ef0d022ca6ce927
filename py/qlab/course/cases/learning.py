"""Leads an agent through given steps in the real loop, and notes how its table changes.

The agent chooses its moves in its own way, at any moment that it likes. If it chooses another
than the given one, it starts again with other luck for that step. So nothing depends on how the
code is written. Only code that no luck can lead has its moves replaced.
"""

from collections.abc import Callable
from numbers import Integral
from random import Random
from typing import Any

from qlab.course.cases.plans import Play
from qlab.course.cases.shapes import Changes
from qlab.course.cases.stage import Actor, Stage, outcome
from qlab.course.checking.student import Settings
from qlab.running.episode import Run
from qlab.world.table import Outcome

TRIES = 150  # for one step. At ε 0.55, ε-greedy misses so often once in a thousand million.


class OtherMoveError(Exception):
    """The agent did not choose the given move."""


class Learner:
    def __init__(self, actor: Actor, is_forced: bool) -> None:
        self.actor, self.is_forced = actor, is_forced
        self.hints: dict[int, int] = {}  # for each move, luck with which its own `act` chose it
        self.changes_settings = False  # as far as has been seen

    def changes(self, play: Play, luck: int) -> Changes:
        return self.finished(play, luck).changes

    def finished(self, play: Play, luck: int) -> "Attempt":
        tries = [0] * (len(play.steps) + 1)
        while True:
            attempt = Attempt(self, play, luck, tries)
            try:
                attempt.finish()
                return attempt
            except OtherMoveError:
                tries[attempt.t] += 1
                self.is_forced |= tries[attempt.t] >= TRIES


class Attempt(Stage):
    def __init__(self, learner: Learner, play: Play, luck: int, tries: list[int]) -> None:
        super().__init__()
        self.learner, self.play, self.luck, self.tries = learner, play, luck, tries
        self.settings = Settings(*play.settings)
        self.t = 0  # the step whose move is the next to be played
        self.calls = 0  # of `act`, for that move
        self.run = learner.actor.start(play.table, self.settings, play.values, luck)
        self.seeders = _seeders(self.run)
        self.before = learner.actor.read(self.run) if play.table else []

    def finish(self) -> None:
        run, learner = self.run, self.learner
        agent: Any = run.agent
        self.own_act, agent.act, run.world = agent.act, self.act, self
        self.reseed(0)
        for step in self.play.steps:
            run.s, self.cap = step.s, run.length + (1 if step.then == "cap" else 2)
            if not run.length:
                self.calls = 0
            elif agent.next_action is not None:
                learner.actor.sets_next_action = True
                if learner.is_forced:
                    agent.next_action = step.a
            run.play(1)
        if not run.length:
            agent.start_episode()  # this too is a place for an episode's last updates
        learner.changes_settings |= (agent.alpha, agent.gamma, agent.epsilon) != self.settings
        after = learner.actor.read(run)
        pairs = enumerate(zip(self.before or [0.0] * len(after), after, strict=True))
        self.changes: Changes = {str(entry): new - old for entry, (old, new) in pairs if new != old}

    def act(self, s: int) -> Any:
        learner, steps = self.learner, self.play.steps
        wanted = steps[self.t].a if self.t < len(steps) else self.play.next_move
        self.calls += 1
        is_first = self.calls == 1 and not self.tries[self.t]
        if is_first and not learner.actor.has_own_act:
            return wanted  # the lab's own `act` does nothing but choose, so this is only quicker
        seed = self.reseed(2 * self.calls, learner.hints.get(wanted) if is_first else None)
        if isinstance(chosen := self.own_act(s), Integral) and int(chosen) == wanted:
            learner.hints[wanted] = seed
        self.reseed(2 * self.calls + 1)  # a hint must not decide the luck of the update
        return wanted if learner.is_forced else chosen

    def step(self, s: int, a: int, rng: Random) -> Outcome:
        step, actor = self.play.steps[self.t], self.learner.actor
        # If code asks twice for one move, it may learn from the answer that it does not play.
        asked_twice = self.calls > 1 and not self.tries[self.t]
        if (a != step.a or asked_twice) and not self.learner.is_forced:
            raise OtherMoveError
        if self.t and self.t == self.play.first_compared:
            self.before = actor.read(self.run)
        self.t, self.calls = self.t + 1, 0
        self.reseed(0)
        actor.hold(self.run.agent, self.settings)
        return outcome(step.s2, step.r)

    def reseed(self, part: int, seed: int | None = None) -> int:
        if seed is None:
            seed = (((self.luck * 16 + self.t) * 1009 + self.tries[self.t]) * 16 + part) % 2**32
        for number, seeder in enumerate(self.seeders):
            seeder((seed + number * 2**28) % 2**32)
        return seed


def _seeders(run: Run) -> list[Callable[[int], object]]:
    """For the lab's generator, the shared ones, and any that the code has made for itself."""
    found = [generator.seed for generator in run.program.generators.values()]
    held = (*vars(run.agent).values(), *vars(type(run.agent)).values())
    for value in (*held, *run.program.namespace.values()):
        if isinstance(value, Random) or type(value).__name__ == "RandomState":
            found.append(value.seed)
        elif hasattr(type(value), "bit_generator"):  # NumPy's, which has no `seed`
            bits = value.bit_generator
            found.append(lambda seed, bits=bits: setattr(bits, "state", type(bits)(seed).state))
    return found
