"""From agents, a world and lists of values to an experiment that is ready to run."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from qlab.analysis import captions
from qlab.analysis.compare import limits
from qlab.analysis.compare.arenas import Arena
from qlab.analysis.compare.experiment import Experiment, Series
from qlab.analysis.compare.traits import Traits
from qlab.analysis.compare.variants import (
    Lists,
    Rival,
    Variant,
    known_to,
    variants_of,
    without_idle_settings,
)
from qlab.analysis.jobs import Batch, value_of
from qlab.running.blueprints import Blueprint
from qlab.running.settings import SETTINGS
from qlab.wire.checking import checked
from qlab.wire.messages import Job, JobResult


@dataclass
class Backdrop:
    """What the reader takes for granted. Labels and the caption name whatever differs from it."""

    place: str  # the world's name
    rules: Mapping[str, float]  # the values that this name stands for
    settings: Mapping[str, float]  # the runs' seeds count up from the one here


class Plan:
    """Make one, have a host run its `try_out`, and then ask for its `experiment`."""

    def __init__(
        self, rivals: Sequence[Rival], world: Blueprint, lists: Lists, runs: int, episodes: int
    ) -> None:
        self.runs, self.episodes = runs, episodes
        self.variants = variants_of(rivals, world, lists)
        limits.check_episodes(world, len(self.variants) * runs * episodes)
        swept = [name for name, values in lists.items() if len(values) > 1]
        is_an_axis = len(swept) == 1 and not known_to(rivals, world)[swept[0]].switch
        self.swept = swept[0] if is_an_axis else ""
        # A user's code might hang, so it is tried where it can be killed. Built-in code runs here.
        groups = [
            {"source": v.rival.source, "world": v.world.stored, "settings": v.settings}
            for v in self.variants
        ]
        jobs: list[Job] = []
        for number, variant in enumerate(self.variants):
            job = Job(kind="traits", group=number, seed=1)
            if variant.rival.program(world).is_builtin:
                _take_in(variant, {"value": value_of(job, groups[number])})
            else:
                jobs.append(job)
        self.try_out = Batch(groups, jobs, finished=not jobs)

    def experiment(self, backdrop: Backdrop) -> Experiment:
        for number, result in self.try_out.results.items():
            _take_in(self.variants[self.try_out.jobs[number]["group"]], result)
        shared, first_seed = backdrop.settings, int(backdrop.settings["seed"])
        variants = without_idle_settings(self.variants)
        arenas: dict[object, Arena] = {}
        series = []
        for variant in variants:
            arena = Arena(variant.world, variant.settings, self.episodes)
            one = Series(variant, variant.label(shared), arenas.setdefault(arena.key, arena))
            if self.swept:  # an agent that lacks the parameter has no place along its axis
                at = variant.values[self.swept] if self.swept in variant.asked else math.nan
                one.sweep = variant.label(shared, without=self.swept), at
            series.append(one)
        limits.check_work(series, first_seed, self.runs, self.episodes)
        seeds, place = range(first_seed, first_seed + self.runs), _caption(variants, backdrop)
        return Experiment(series, seeds, self.episodes, self.swept, place)


def _take_in(variant: Variant, result: JobResult) -> None:
    """An agent that has failed here will fail in its runs too."""
    if "value" in result:
        traits = checked(result["value"], Traits, "An agent's traits")
        variant.own, variant.unused = traits["own"], traits["unused"]
        variant.cost = max(traits["cost"], 1)


def _caption(variants: list[Variant], backdrop: Backdrop) -> str:
    """The world, and every value that a label may leave out."""
    told = {}
    for name in SETTINGS:
        values = {v.in_effect[name] for v in variants if name in v.in_effect}
        if len(values) == 1:
            [told[name]] = values
        elif backdrop.settings[name] in values and not any(name in v.asked for v in variants):
            told[name] = backdrop.settings[name]
    world = variants[0].world
    rules = {n: x for n, x in world.values.items() if all(v.values[n] == x for v in variants)}
    details = captions.of_settings(told) + captions.of_rules(world.rules, rules, backdrop.rules)
    return f"{backdrop.place} ({', '.join(details)})" if details else backdrop.place
