"""Refuses a comparison that would take too long. Work is counted in steps of Q-learning."""

from collections.abc import Sequence
from random import Random
from statistics import fmean

from qlab.analysis.compare.arenas import Arena
from qlab.analysis.compare.experiment import Series
from qlab.analysis.compare.judging import optimum_of
from qlab.running.blueprints import Blueprint, MapWorld
from qlab.text.errors import LabError
from qlab.world.table import Table

MAX_EPISODES, MAX_WORK = 1_000_000, 500_000_000  # in all the runs
SAMPLED_STATES, SAMPLED_STEPS = 50, 20_000
# A step takes twice as long where a state has this many more actions, or an action more outcomes.
WIDE = 30
# The work for each of a table's outcomes: to set a run up and judge it, and to walk and solve.
PER_RUN, PER_DRAW = 2, 20


def check_episodes(world: Blueprint, total: int, limit: float = MAX_EPISODES) -> None:
    if total > limit:
        place = "on this map" if isinstance(world, MapWorld) else "in this world"
        raise LabError(
            f"That is {total:,} episodes in all, too many to finish: the limit for these agents "
            f"{place} is {int(limit):,}. Ask for fewer runs or episodes."
        )


def check_work(series: Sequence[Series], seed: int, runs: int, episodes: int) -> None:
    of_a_run, of_an_episode = [], []
    for one in series:
        table = one.arena.table(seed)
        sample = [
            table.choices(s) for s in table.states[:: len(table.states) // SAMPLED_STATES + 1]
        ]
        actions, outcomes = (
            fmean(len(c.counts) for c in sample),
            fmean(len(c.nexts) for c in sample),
        )
        of_a_run.append(outcomes * len(table.states) * (PER_DRAW if table.is_drawn else PER_RUN))
        step = one.variant.cost * max(1, (actions + outcomes / actions) / WIDE)
        of_an_episode.append(step * _episode_length(one.arena, table, seed))
    room = MAX_WORK - runs * sum(of_a_run)
    if room < runs * sum(of_an_episode):
        most = int(MAX_WORK / (sum(of_a_run) + sum(of_an_episode)))
        raise LabError(
            f"{runs:,} runs are too many to finish: the limit for these agents here is {most:,}, "
            "even with one episode in each. Ask for fewer runs, or lower the cap."
        )
    check_episodes(
        series[0].arena.world, len(series) * runs * episodes, room / fmean(of_an_episode)
    )


def _episode_length(arena: Arena, table: Table, seed: int) -> float:
    """A lost agent wanders for about as many steps as there are states. An expert may take more."""
    moves, rng = optimum_of(table, arena.solved(seed)[0].answer).moves, Random(1)
    s, steps, endings = table.first(rng), 0, 0
    while endings < 10 and steps < min(SAMPLED_STEPS, 10 * table.cap):
        outcome = table.step(s, moves[s][int(rng.random() * len(moves[s]))], rng)
        s = table.first(rng) if outcome.done else outcome.s2
        steps, endings = steps + 1, endings + outcome.done
    return min(table.cap, max(len(table.states), steps / endings)) if endings else table.cap
