"""From agents, a world and lists of values to an experiment that is ready to run."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from qlab.analysis import captions
from qlab.analysis.compare import limits
from qlab.analysis.compare.arenas import Arena
from qlab.analysis.compare.design import USUAL_RUNS, design_of
from qlab.analysis.compare.experiment import Experiment
from qlab.analysis.compare.measures import OF_PLAY, OF_VALUES
from qlab.analysis.compare.series import Layout, Series
from qlab.analysis.compare.traits import Traits
from qlab.analysis.compare.variants import (
    Lists,
    Rival,
    Variant,
    known_to,
    variants_of,
    without_idle_settings,
)
from qlab.analysis.jobs import Batch, run_job
from qlab.running.blueprints import Blueprint
from qlab.running.following import POLICIES, USUAL, Following
from qlab.running.loading import ON_THE_AGENT
from qlab.running.settings import SETTINGS
from qlab.text.numbers import ONE_OVER_N
from qlab.wire.checking import checked
from qlab.wire.messages import Job
from qlab.world.exact.linear import Indices

POINTS, ALL_POINTS = 100, 4000  # in a line of a chart, and in all its lines
MANY_RUNS, FINE_POINTS = 200, 1000  # the mean of so many runs needs little smoothing


@dataclass
class Backdrop:
    """What the reader already knows. Labels and the caption name whatever differs from it."""

    place: str  # the world's name
    rules: Mapping[str, float]  # the values that this name stands for
    settings: Mapping[str, float]  # the runs' seeds count up from the one here


class Plan:
    """Make one, have a host run its `try_out`, and then ask for its `experiment`."""

    def __init__(
        self,
        rivals: Sequence[Rival],
        world: Blueprint,
        lists: Lists,
        options: Mapping[str, Any],
        following: Following = USUAL,
    ) -> None:
        self.following, self.variants = following, variants_of(rivals, world, lists, following)
        self.world = world
        first, known = self.variants[0], known_to(rivals, world)
        self.design = design_of(
            options, self.variants, known, lambda: first.world.table(first.settings)
        )
        limits.check_size(len(self.variants), self.design.runs or 1, self.design)
        # A user's code might hang, so it is tried where it can be killed. Built-in code runs here.
        self._alike: dict[tuple[object, ...], list[Variant]] = {}
        for variant in self.variants:  # the traits are found with α, γ and ε of their own
            others = (x for name, x in variant.values.items() if name not in ON_THE_AGENT)
            self._alike.setdefault((variant.rival.label, *others), []).append(variant)
        self.tried = [alike[0] for alike in self._alike.values()]
        groups = [variant.group(following) for variant in self.tried]
        self.try_out = Batch(groups, [])
        for number, variant in enumerate(self.tried):
            job = Job(kind="traits", group=number, seed=1)
            if variant.rival.program(world).is_builtin:
                self._take_in(job, run_job(job, groups[number]).get("value"))
            else:
                self.try_out.jobs.append(job)
        self.try_out.finished = not self.try_out.jobs

    def experiment(self, backdrop: Backdrop, keeps_curves: bool = False) -> Experiment:
        for number, result in self.try_out.results.items():
            self._take_in(self.try_out.jobs[number], result.get("value"))
        design, shared = self.design, backdrop.settings
        variants, arenas = without_idle_settings(self.variants), dict[object, Arena]()
        for variant in variants:
            arena = Arena(variant.world, variant.settings, design)
            arenas[id(variant)] = arenas.setdefault(arena.key, arena)
        has_luck = any(v.has_luck or arenas[id(v)].usual.is_drawn for v in variants)
        runs = design.runs or (USUAL_RUNS if has_luck else 1)
        layout = Layout(design, self._measures(), self._edges(len(variants), runs), keeps_curves)
        names_policies = len({variant.policy for variant in variants} - {""}) > 1
        series = []
        for variant in variants:
            end = f" ({POLICIES[variant.policy]})" if names_policies and variant.policy else ""
            one = Series(variant, variant.label(shared) + end, arenas[id(variant)], layout)
            if design.x in variant.asked and variant.values[design.x] != ONE_OVER_N:
                one.line, one.at = variant.label(shared, design.x) + end, variant.values[design.x]
            elif design.x:  # it has no place along the axis, so its line is level
                one.line = one.label
            series.append(one)
        seeds = range(int(shared["seed"]), int(shared["seed"]) + runs)
        limits.check_work(series, seeds[0], runs)
        return Experiment(series, seeds, _caption(variants, self.world, backdrop), self.following)

    def _measures(self) -> list[str]:
        """Those that cost nothing to record, and the one that was asked for."""
        found = [*OF_VALUES] if self.design.unit == "sweep" else [*OF_PLAY]
        if all(variant.policy for variant in self.variants):
            found.insert(0, "rms")
        return [*filter(None, dict.fromkeys([*found, self.design.y]))]

    def _edges(self, variants: int, runs: int) -> Indices:
        points = min(FINE_POINTS if runs >= MANY_RUNS else POINTS, ALL_POINTS // variants)
        return np.arange(0, self.design.length, math.ceil(self.design.length / points))

    def _take_in(self, job: Job, found: object) -> None:
        """An agent that has failed here will fail in its runs too."""
        if found:
            traits = checked(found, Traits, "An agent's traits")
            for variant in [*self._alike.values()][job["group"]]:
                variant.own, variant.unused = traits["own"], traits["unused"]
                variant.cost, variant.has_luck = max(traits["cost"], 1), traits["has_luck"]


def _told(shared: Mapping[str, float], variants: list[Variant]) -> dict[str, float]:
    """Each value that all the variants have, or that some have without its being asked for."""
    told = {}
    for name, usual in shared.items():
        users = [v for v in variants if name in v.in_effect or name in v.world.rules]
        if len(values := {variant.values[name] for variant in users}) == 1:
            [told[name]] = values
        elif any(v.values[name] == usual and name not in v.asked for v in users):
            told[name] = usual
    return told


def _caption(variants: list[Variant], world: Blueprint, backdrop: Backdrop) -> str:
    """The world, and every value that a label may leave out."""
    settings = {name: backdrop.settings[name] for name in SETTINGS if name not in world.rules}
    told, rules = _told(settings, variants), _told(world.values, variants)
    details = captions.of_settings(told) + captions.of_rules(world.rules, rules, backdrop.rules)
    if len(policies := {variant.policy for variant in variants} - {""}) == 1:
        details.append(captions.of_policy(*policies))
    return f"{backdrop.place} ({', '.join(details)})" if details else backdrop.place
