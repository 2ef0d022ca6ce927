"""The tables on which a variant's runs can end, each with its exact answer."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from qlab.analysis.compare.design import Design
from qlab.analysis.compare.judging import Answer, answer_of, stages_of
from qlab.running.blueprints import Blueprint
from qlab.text.errors import WorldError
from qlab.wire.pulse import pulse
from qlab.world.exact.solver import solve
from qlab.world.table import Table

KEPT_OUTCOMES = 100_000  # of all the drawn tables that are kept
STATE_SIZE = 50  # the memory that a state takes, in outcomes


@dataclass
class Solved:
    answer: Answer
    start_value: float


class Arena:
    """A world with one value of each rule, at one γ.

    A world that is drawn has a table for each seed. One that changes during a run has a table
    for each stage, and how a run plays decides in which stage it ends.
    """

    def __init__(self, world: Blueprint, settings: Mapping[str, float], design: Design) -> None:
        self.world, self.design, self.gamma = world, design, settings["gamma"]
        self.slip = settings["slip"] if world.has_wind else 0.0
        self.key = self.gamma, self.slip, *world.values.values()
        self._drawn: dict[int, Table] = {}
        self._room = KEPT_OUTCOMES
        self._solved: dict[int, list[Solved]] = {}

    @cached_property
    def usual(self) -> Table:
        return self.world.table({"slip": self.slip, "seed": 1})

    def table(self, seed: int, stage: int = 0) -> Table:
        """Drawn tables are kept while there is room. Any others are made again when needed."""
        if not self.usual.is_drawn:
            return self._tables[stage]
        if seed in self._drawn:
            return self._drawn[seed]
        try:
            table = self.world.table({"slip": self.slip, "seed": seed})
        except WorldError as error:
            error.reworded(f"With seed {seed}: {error}")
            raise
        if self._room > 0:
            self._room -= sum(len(table.choices(s).nexts) + STATE_SIZE for s in table.states)
            self._drawn[seed] = table
        return table

    def solved(self, seed: int) -> list[Solved]:
        """For each stage."""
        seed = seed if self.usual.is_drawn else 1
        if seed not in self._solved:
            tables = (self.table(seed, stage) for stage in range(len(self._tables)))
            self._solved[seed] = [*map(self._solve, tables)]
        return self._solved[seed]

    @cached_property
    def pays_only_for_finishing(self) -> bool:
        """Steps are free and every ending pays the same, so returns say little."""
        table, prizes = self._tables[0], set[tuple[float, float]]()
        for s in table.states:
            pulse()
            found = table.choices(s)
            for reward, sd, ending in zip(found.rewards, found.sds, found.endings, strict=True):
                if ending:
                    prizes.add((reward, sd))
                if len(prizes) > 1 or (reward and not ending):
                    return False
        return bool(prizes)

    @cached_property
    def stages(self) -> list[tuple[int, int]]:
        return stages_of(self.usual, self.design.unit, self.design.length)

    @cached_property
    def _tables(self) -> list[Table]:
        return [self.usual.at(*counts) for counts in self.stages]

    def _solve(self, table: Table) -> Solved:
        pulse()
        solution = solve(table, self.gamma)
        return Solved(answer_of(table, solution.optimum), solution.start_value)
