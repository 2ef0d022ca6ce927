"""Counts the moves that an agent plays in the real loop, from rows that learning leaves alone."""

from random import Random

from qlab.course.cases.plans import END, STATES, WIDTH, Choose, choose_of, luck_of
from qlab.course.cases.shapes import Cases, Counts
from qlab.course.cases.stage import Actor, Stage, outcome
from qlab.course.checking.student import Settings
from qlab.world.table import Outcome

GAMMA = 0.6


class Circuit(Stage):
    """The states come in turn. α is 0, and a move pays its own value, so an average stays too."""

    def __init__(self, actor: Actor, choose: Choose, length: int, luck: int) -> None:
        super().__init__()
        self.actor, self.choose, self.length = actor, choose, length
        self.settings = Settings(0.0, GAMMA, choose.epsilon)
        table = [choose.rows[s % len(choose.rows)] for s in range(len(STATES))]
        self.run = actor.start(table, self.settings, choose.values, luck)
        self.counts = [[0] * WIDTH for _ in choose.rows]
        self.t = 0
        self.onward, self.ending = (
            [
                [outcome(s2, reward) for reward in row]
                for s2, row in zip(nexts, choose.rows, strict=True)
            ]
            for nexts in ([*range(1, len(choose.rows)), 0], [END] * len(choose.rows))
        )

    def counted(self, learns: bool) -> Counts:
        self.run.world = self
        if not (learns and self.length):
            self.run.agent.learn = lambda *step: None  # type: ignore[method-assign]
            self.run.agent.end_episode = lambda: None  # type: ignore[method-assign]
            self.length = self.cap
        self.run.play(self.choose.times * len(self.counts))
        return self.counts

    def first(self, rng: Random) -> int:
        return self.t % len(self.counts)

    def step(self, s: int, a: int, rng: Random) -> Outcome:
        self.counts[s][a] += 1
        self.t += 1
        self.actor.hold(self.run.agent, self.settings)
        return (self.onward if self.t % self.length else self.ending)[s][a]


def all_counts(actor: Actor, cases: Cases) -> list[Counts]:
    return [
        counts_of(actor, choose_of(cases, number), cases["length"], luck_of(cases, number))
        for number in cases["moves"]
    ]


def counts_of(actor: Actor, choose: Choose, length: int, luck: int) -> Counts:
    """`learn` is most of the work, so it is left out where it has no part in choosing."""
    return Circuit(actor, choose, length, luck).counted(actor.has_own_act or actor.sets_next_action)
