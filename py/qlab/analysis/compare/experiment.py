"""Several variants over the same seeds: the jobs, and what their results add up to."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import median_low
from typing import Literal

import numpy as np

from qlab.analysis.compare.statistics import (
    LEVEL,
    MIN_RUNS,
    higher_more_often,
    higher_on_average,
    interval,
)
from qlab.analysis.compare.trial import Trial
from qlab.analysis.exact.linear import Floats
from qlab.analysis.exact.solver import policy_value, solve
from qlab.analysis.jobs import Batch
from qlab.running.history import History
from qlab.wire.checking import checked
from qlab.wire.comparison import METRICS
from qlab.wire.messages import Job
from qlab.world.grid.map import Map
from qlab.world.grid.rules import GridTable


@dataclass
class Variant:
    label: str
    source: str
    settings: dict[str, float]
    sweep: tuple[str, float] | None = None  # its line in the plot against a parameter, and its x


@dataclass
class Outcome:
    """One finished run."""

    trial: Trial
    curves: Floats  # [metric, episode]
    greedy_value: float

    @property
    def rank(self) -> float:
        """Puts an optimal run first even where its lead is too small for a float to hold."""
        return math.inf if self.trial["optimal"] else self.greedy_value

    def final(self, metric: str) -> float:
        curve = self.curves[METRICS.index(metric)]
        return float(curve[-last_fifth(len(curve)) :].mean())


@dataclass
class Series:
    variant: Variant
    world: GridTable
    outcomes: dict[int, Outcome] = field(default_factory=dict)  # by seed
    error: str = ""

    @property
    def runs(self) -> list[Outcome]:
        """In the order of their seeds, so that no sum depends on which worker was quicker."""
        return [] if self.error else [self.outcomes[seed] for seed in sorted(self.outcomes)]

    @property
    def optimal_value(self) -> float:
        return solve(self.world, self.variant.settings["gamma"]).start_value

    def curves(self) -> Floats:
        """[run, metric, episode]."""
        return np.array([run.curves for run in self.runs])

    def final(self, metric: str) -> tuple[float, float]:
        """The mean over the last fifth of the episodes, and its interval's half-width."""
        mean, half = interval(np.array([run.final(metric) for run in self.runs]))
        return float(mean), float(half)

    def typical(self) -> Outcome:
        """The run whose greedy policy has the median exact value."""
        return sorted(self.runs, key=lambda run: run.rank)[len(self.runs) // 2]

    def episodes_to_optimal(self) -> int | None:
        """The median, in which a run that never got there counts as slowest."""
        middle = median_low(run.trial["first_optimal"] or math.inf for run in self.runs)
        return None if math.isinf(middle) else int(middle)


class Experiment:
    def __init__(
        self, variants: list[Variant], map: Map, seeds: range, episodes: int, swept: str, place: str
    ) -> None:
        self.map, self.seeds, self.episodes, self.swept = map, seeds, episodes, swept
        self.place = place  # the grid and the shared settings, as the report names them
        worlds = {
            slip: GridTable(map, slip, episodes) for slip in {v.settings["slip"] for v in variants}
        }
        self.series = [Series(v, worlds[v.settings["slip"]]) for v in variants]
        groups = [
            {"source": s.variant.source, "world": {"map": map.text}, "settings": s.variant.settings}
            | {"episodes": episodes}
            | vars(solve(s.world, s.variant.settings["gamma"]).optimum)
            for s in self.series
        ]
        # Seed by seed, so that the variants stay level if the run is stopped.
        jobs = [Job(kind="trial", group=g, seed=seed) for seed in seeds for g in range(len(groups))]
        self.batch = Batch(groups, jobs)
        self.folded = 0
        self.over = False
        self._failed: dict[int, int] = {}

    @property
    def stage(self) -> tuple[int, bool]:
        """Changes whenever there is something new to show."""
        return self.folded, self.over

    @property
    def has_runs(self) -> bool:
        return any(series.outcomes and not series.error for series in self.series)

    def fold_one(self) -> bool:
        """Takes in a result that has arrived, if there is one."""
        if not self.batch.results:
            return False
        number, result = self.batch.results.popitem()
        job = self.batch.jobs[number]
        series = self.series[job["group"]]
        self.folded += 1
        if "error" not in result:
            series.outcomes[job["seed"]] = self._outcome(
                series, checked(result["value"], Trial, "A run")
            )
        elif number < self._failed.get(job["group"], math.inf):
            self._failed[job["group"]] = number
            series.error = f"With seed {job['seed']}: {result['error']}"
        return True

    def _outcome(self, series: Series, trial: Trial) -> Outcome:
        history = History(0, tuple(trial["history"]))
        success = np.array([chr(code) in self.map.goals for code in range(256)])[history.endings]
        value = series.optimal_value
        if not trial["optimal"]:
            gamma = series.variant.settings["gamma"]
            value = policy_value(series.world, gamma, trial["policy"].__getitem__)
        trial["history"], trial["policy"] = [], []
        curves = np.array(
            [history.returns, history.lengths, success, history.estimates], dtype=float
        )
        return Outcome(trial, curves, value)

    @property
    def telling_metric(self) -> Literal["return", "steps"]:
        """Where steps are free and there is one ending, every return is the same."""
        endings = {pay for c, pay in self.map.payouts.items() if pay.ends and c in self.map.cells}
        return "steps" if self.map.step == 0 and len(endings) == 1 else "return"

    @property
    def contest(self) -> Literal["return", "steps"]:
        """When every run earns the same for reaching the goal, the quicker one is the better."""
        returns = {run.final("return") for series in self.series for run in series.runs}
        return self.telling_metric if len(returns) == 1 and min(returns) > 0 else "return"

    def winners(self) -> tuple[str | None, str | None]:
        """By the contest while training, and by the greedy policy's exact value."""
        metric, sign = self.contest, -1 if self.contest == "steps" else 1
        same_gamma = len({series.variant.settings["gamma"] for series in self.series}) == 1
        same_world = len({series.world for series in self.series}) == 1

        def greedy(run: Outcome) -> float:
            return run.rank if same_world else run.greedy_value

        return (
            self._winner(lambda run: sign * run.final(metric), higher_on_average),
            self._winner(greedy, higher_more_often) if same_gamma else None,
        )

    def _winner(
        self, score: Callable[[Outcome], float], beats: Callable[[Floats, Floats, float], bool]
    ) -> str | None:
        """A variant that beats every other one, seed for seed."""
        rivals = [series for series in self.series if series.runs]
        seeds = [seed for seed in self.seeds if all(seed in series.outcomes for series in rivals)]
        if len(rivals) < 2 or len(seeds) < MIN_RUNS:
            return None
        scores = [np.array([score(series.outcomes[seed]) for seed in seeds]) for series in rivals]
        level = 2 * LEVEL / len(rivals)  # any of them might be the one to win by luck
        for series, own in zip(rivals, scores, strict=True):
            if all(other is own or beats(own, other, level) for other in scores):
                return series.variant.label
        return None


def last_fifth(episodes: int) -> int:
    return max(1, episodes // 5)
