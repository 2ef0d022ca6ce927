"""One variant's runs, added up as they arrive."""

import math
from dataclasses import dataclass
from statistics import median_low

import numpy as np

from qlab.analysis.compare.arenas import Arena
from qlab.analysis.compare.curves import curves_of, sound_points
from qlab.analysis.compare.design import Design
from qlab.analysis.compare.judging import moves_in
from qlab.analysis.compare.measures import MEASURES, OF_VALUES
from qlab.analysis.compare.statistics import Tally, interval, means, overall
from qlab.analysis.compare.trial import Greedy, Trial
from qlab.analysis.compare.variants import Variant
from qlab.world.exact.linear import Floats, Indices
from qlab.world.exact.solver import policy_value

TOO_LARGE = "Its values grew far past any that this world can pay."


@dataclass(slots=True)
class Outcome:
    """What is kept of one finished run."""

    end: dict[str, float]  # each measure over the end of the run
    all: dict[str, float]  # and over the whole of it
    stage: int
    optimal_value: float  # V* from the start, in the world as this run left it
    greedy: Greedy | None = None
    greedy_value: float = math.nan
    curves: Floats | None = None  # [measure, point], only if they are to be kept

    @property
    def is_optimal(self) -> bool:
        return bool(self.greedy and self.greedy["optimal"])

    @property
    def first_optimal(self) -> float:
        return (self.greedy and self.greedy["first_optimal"]) or math.inf

    @property
    def rank(self) -> float:
        """Puts an optimal run first even where its lead is too small for a float to hold."""
        return math.inf if self.is_optimal else self.greedy_value


@dataclass
class Layout:
    """What is recorded of every variant."""

    design: Design
    measures: list[str]
    edges: Indices  # the first of the points that each point of a chart averages
    keeps_curves: bool


class Series:
    def __init__(self, variant: Variant, label: str, arena: Arena, layout: Layout) -> None:
        self.variant, self.label, self.arena, self.layout = variant, label, arena, layout
        self.line = ""  # its line in the chart against a parameter
        self.at: float | None = None  # its place along that chart's axis, unless it is level
        self.outcomes: dict[int, Outcome] = {}  # by seed, in order
        self.error = ""
        self.diverged: dict[int, str] = {}  # by seed: what happened
        self.usual = max(1, abs(variant.settings["q0"]))  # a size of value that makes sense
        self._sound = layout.design.length  # the points before any run diverged
        self._points = Tally()
        self._smoothed = Tally() if len(layout.edges) < layout.design.length else self._points

    @property
    def runs(self) -> list[Outcome]:
        return [] if self.error else [*self.outcomes.values()]

    @property
    def is_judged(self) -> bool:
        """Each of its runs ended with a greedy policy of its own."""
        return bool(self.runs) and not (self.variant.policy or self.diverged)

    def add(self, seed: int, trial: Trial) -> None:
        """Seeds must come in order, so that no sum depends on which worker was quicker."""
        design, measures = self.layout.design, self.layout.measures
        best = self.arena.solved(seed)[trial["stage"]].start_value
        curves = curves_of(trial, design, measures)
        self._cut_off_divergence(seed, trial, curves, best)
        self._points.add(curves)
        if self._smoothed is not self._points:
            self._smoothed.add(means(curves, self.layout.edges))
        parts = curves[:, -design.fifth :], curves
        end, whole = (dict(zip(measures, overall(part), strict=True)) for part in parts)
        if design.y in MEASURES and MEASURES[design.y].is_running_total:
            end[design.y] = float(curves[measures.index(design.y), -1])
        outcome = self.outcomes[seed] = Outcome(end, whole, trial["stage"], best)
        outcome.curves = curves if self.layout.keeps_curves else None
        if (greedy := trial["greedy"]) and seed not in self.diverged:
            outcome.greedy, outcome.greedy_value = greedy, best
            if not greedy["optimal"]:
                table = self.arena.table(seed, trial["stage"])
                moves = moves_in(table, greedy["policy"])
                outcome.greedy_value = policy_value(table, self.arena.gamma, moves)
            greedy["policy"] = ""

    def points(self) -> tuple[Floats, Floats]:
        """The mean and its half-width, by [measure, point]. A point that a run lost is NaN."""
        return _up_to(self._sound, *self._points.interval())

    def smoothed(self) -> tuple[Floats, Floats]:
        """For a chart. Each run is averaged over a point first, so the band is that point's."""
        ends = np.append(self.layout.edges[1:], self.layout.design.length)
        return _up_to(int((ends <= self._sound).sum()), *self._smoothed.interval())

    def scores(self, measure: str, seeds: list[int], over: str = "") -> Floats:
        """Each run's average of a measure, by default over the part that was asked for."""
        part = over or self.layout.design.over
        return np.array([getattr(self.outcomes[seed], part)[measure] for seed in seeds])

    def score(self, measure: str, over: str = "") -> tuple[float, float]:
        """Their mean and its half-width. Leaving out the runs that diverged would flatter it."""
        if self.diverged or not self.runs or measure not in self.layout.measures:
            return math.nan, math.nan
        return interval(self.scores(measure, [*self.outcomes], over))

    def typical(self) -> Outcome:
        """The run whose greedy policy has the median exact value."""
        is_one_world = len({run.optimal_value for run in self.runs}) == 1
        ranked = sorted(self.runs, key=lambda run: run.rank if is_one_world else run.greedy_value)
        return ranked[len(ranked) // 2]

    def first_optimal(self) -> int | None:
        """The median, in which a run that never got there counts as slowest."""
        middle = median_low(run.first_optimal for run in self.runs)
        return None if math.isinf(middle) else int(middle)

    def _cut_off_divergence(self, seed: int, trial: Trial, curves: Floats, best: float) -> None:
        measures = self.layout.measures
        usual = max(1, abs(self.variant.settings["q0"]), abs(best), trial["largest"] or 0)
        if "return" in measures:
            usual = np.fmax.reduce(abs(curves[measures.index("return")]), initial=usual)
        self.usual = max(self.usual, float(usual))
        names = ("value",) if trial["largest"] is None else OF_VALUES
        sound = sound_points(curves[[*map(measures.index, names)]], usual)
        if trial["diverged"] or sound < curves.shape[1]:
            sound = min(sound, curves.shape[1] - 1)
            self.diverged[seed] = trial["diverged"] or TOO_LARGE
            self._sound = min(self._sound, sound)
            curves[:, sound:] = np.nan


def _up_to(count: int, mean: Floats, half: Floats) -> tuple[Floats, Floats]:
    mean[:, count:] = half[:, count:] = np.nan
    return mean, half
