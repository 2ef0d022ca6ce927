"""Refuses a comparison that would take too long. Work is counted in steps of Q-learning."""

from collections.abc import Sequence
from random import Random
from statistics import fmean

from qlab.analysis.compare.arenas import Arena
from qlab.analysis.compare.design import Design
from qlab.analysis.compare.judging import optimum_of
from qlab.analysis.compare.series import Series
from qlab.running.blueprints import MapWorld
from qlab.text.errors import LabError
from qlab.world.table import Table

MAX_RUNS, MAX_LENGTH, MAX_WORK = 60_000, 30_000_000, 500_000_000  # of all the variants together
MAX_POINTS = 1_000_000  # in their mean curves, which the bench keeps
SAMPLED_STATES, SAMPLED_STEPS = 50, 20_000
# A step takes twice as long where a state has this many more actions, or an action more outcomes.
WIDE = 30
# The work for each of a table's outcomes: to set a run up and judge it, to walk and solve, and to
# sweep once.
PER_RUN, PER_DRAW, PER_SWEEP = 2, 20, 1
PER_ERROR = 0.2  # for each state, whenever the RMS error is measured


def check_size(variants: int, runs: int, design: Design) -> None:
    """It needs no table, so it is quick in any world."""
    if variants * runs > MAX_RUNS:
        raise LabError(
            f"That is {variants * runs:,} runs in all, and the limit is {MAX_RUNS:,}. "
            "Ask for fewer runs or variants."
        )
    if variants * design.length > MAX_POINTS:
        raise LabError(
            f"That is {variants * design.length:,} points to keep, and the limit is "
            f"{MAX_POINTS:,}. Ask for fewer variants or {design.unit}s."
        )


def check_work(series: Sequence[Series], seed: int, runs: int) -> None:
    world, design = series[0].arena.world, series[0].layout.design
    check_size(len(series), runs, design)
    of_a_run, of_a_point, lengths = [], [], dict[tuple[Arena, str], float]()
    for one in series:
        table = one.arena.table(seed)
        states = len(table.states)
        sample = [table.choices(s) for s in table.states[:: states // SAMPLED_STATES + 1]]
        actions = fmean(len(choices.counts) for choices in sample)
        outcomes = fmean(len(choices.nexts) for choices in sample)
        of_a_run.append(outcomes * states * (PER_DRAW if table.is_drawn else PER_RUN))
        work = one.variant.cost * max(1, (actions + outcomes / actions) / WIDE)
        if design.unit == "sweep":
            work = outcomes * states * PER_SWEEP
        elif design.unit == "episode":
            if (key := (one.arena, one.variant.policy)) not in lengths:
                lengths[key] = _episode_length(one, table, seed)
            work *= lengths[key]
        of_a_point.append(work + states * PER_ERROR if "rms" in one.layout.measures else work)
    room = MAX_WORK - runs * sum(of_a_run)
    if room < runs * sum(of_a_point):
        most = int(MAX_WORK / (sum(of_a_run) + sum(of_a_point)))
        raise LabError(
            f"{runs:,} runs are too many to finish: the limit for these agents here is {most:,}, "
            f"even with one {design.unit} in each. Ask for fewer runs, or lower the cap."
        )
    total, limit = len(series) * runs * design.length, min(MAX_LENGTH, room / fmean(of_a_point))
    if total > limit:
        place = "on this map" if isinstance(world, MapWorld) else "in this world"
        raise LabError(
            f"That is {total:,} {design.unit}s in all, too many to finish: the limit for these "
            f"agents {place} is {int(limit):,}. Ask for fewer runs or {design.unit}s."
        )


def _episode_length(series: Series, table: Table, seed: int) -> float:
    """A lost agent wanders for about as many steps as there are states. An expert may take more."""
    moves, rng = optimum_of(table, series.arena.solved(seed)[0].answer).moves, Random(1)
    if series.variant.policy not in ("", "optimal"):  # a predictor never stops wandering
        moves = [[*range(width)] for width in table.widths]
    s, steps, endings = table.first(rng), 0, 0
    while endings < 10 and steps < min(SAMPLED_STEPS, 10 * table.cap):
        outcome = table.step(s, moves[s][int(rng.random() * len(moves[s]))], rng)
        s = table.first(rng) if outcome.done else outcome.s2
        steps, endings = steps + 1, endings + outcome.done
    return min(table.cap, max(len(table.states), steps / endings)) if endings else table.cap
