"""Tells, in a worker that has no NumPy, when a run's greedy policy is optimal."""

from functools import lru_cache
from typing import TypedDict

from qlab.analysis.compare.measures import Unit
from qlab.text.errors import LabError
from qlab.wire.pulse import pulse
from qlab.world.policy import (
    END,
    Moves,
    Optimum,
    Values,
    best_moves,
    links_of,
    packed_moves,
    unpacked_moves,
)
from qlab.world.table import Table

Move = tuple[int, int]  # a state and one of its actions
FREE_WORK, WORK_PER_STEP = 100_000, 10  # that searches may do, counted in outcomes looked at


class Answer(TypedDict):
    """An Optimum as it is sent."""

    moves: str  # packed
    idle: list[int] | None
    looks_ahead: bool


def answer_of(world: Table, optimum: Optimum) -> Answer:
    moves = packed_moves(world, optimum.moves)
    return Answer(moves=moves, idle=optimum.idle, looks_ahead=optimum.looks_ahead)


def optimum_of(world: Table, answer: Answer) -> Optimum:
    moves = _listed_moves(world, answer["moves"])
    return Optimum(moves, answer["idle"], answer["looks_ahead"])


def moves_in(world: Table, text: str) -> Moves:
    """A policy that was packed in another process, which made its own table of the world."""
    if not (moves := unpacked_moves(world, text)):
        raise LabError("The same seed gave two different worlds. Draw only from self.rng.")
    return moves


@lru_cache(maxsize=4)
def _listed_moves(world: Table, text: str) -> list[list[int]]:
    return [list(moves) for moves in map(moves_in(world, text), range(world.size))]


def stages_of(world: Table, unit: Unit, length: int) -> list[tuple[int, int]]:
    """The counts of episodes and steps that give each form in which a run can leave the world.

    One of the two counts is the run's length. The other depends on how it plays.
    """
    if unit == "sweep":
        return [(0, 0)]
    if unit == "step":
        return [(episodes, length) for episodes in sorted({0, *world.episode_changes})]
    return [(length, steps) for steps in sorted({0, *world.step_changes})]


class Judge:
    """Asked after each episode. It keeps its proof of the last "no", which mostly still holds."""

    def __init__(self, world: Table, answer: Answer) -> None:
        self.world, self.optimum = world, optimum_of(world, answer)
        self._proof: list[Move] = []
        self._work = 0

    def has_no_proof(self, values: Values) -> bool:
        """Until this is true, the policy is still not optimal."""
        for s, a in self._proof:
            if (q := values(s))[a] != max(q):
                return True
        return not self._proof

    def is_optimal(self, values: Values) -> bool:
        if not self.has_no_proof(values):
            return False
        self._proof = self._way_to_a_mistake(values)
        return not self._proof and self.optimum.is_met(self.world, values)

    def can_afford(self, steps: int) -> bool:
        """A search can cost far more than an episode, except where episodes follow its routes."""
        return self.world.has_routes or self._work <= FREE_WORK + WORK_PER_STEP * steps

    def _way_to_a_mistake(self, values: Values) -> list[Move]:
        """Greedy moves that lead from a start to one that is not optimal, last move first."""
        after, states = links_of(self.world).after, [*self.world.starts]
        came_by: dict[int, Move | None] = dict.fromkeys([END, *states])
        self._work += len(states) // WORK_PER_STEP
        for s in states:
            greedy = best_moves(values(s))
            if mistakes := {*greedy}.difference(self.optimum.moves[s]):
                way = [(s, min(mistakes))]
                while move := came_by[way[-1][0]]:
                    way.append(move)
                return way
            for a in greedy if self.optimum.looks_ahead else ():
                nexts = after(s, [a])
                self._work += len(nexts)
                for s2 in nexts:
                    if s2 not in came_by:
                        came_by[s2] = s, a
                        states.append(s2)
        pulse()
        return []
