"""Several variants over the same seeds: the jobs, and what their results add up to."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from statistics import mean, median_low
from typing import Any, Literal

import numpy as np

from qlab.analysis.compare.arenas import Arena
from qlab.analysis.compare.judging import moves_in
from qlab.analysis.compare.statistics import (
    LEVEL,
    MIN_RUNS,
    higher_more_often,
    higher_on_average,
    interval,
)
from qlab.analysis.compare.trial import Trial
from qlab.analysis.compare.variants import Variant
from qlab.analysis.jobs import Batch
from qlab.running.history import History
from qlab.wire.checking import checked
from qlab.wire.comparison import METRICS
from qlab.wire.messages import Job
from qlab.world.exact.linear import Floats
from qlab.world.exact.solver import policy_value


@dataclass
class Outcome:
    """One finished run."""

    trial: Trial
    curves: Floats  # [metric, episode]
    greedy_value: float
    optimal_value: float  # V* from the start, in the world as this run left it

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
    label: str
    arena: Arena
    sweep: tuple[str, float] | None = None  # its line in the plot against a parameter, and its x
    outcomes: dict[int, Outcome] = field(default_factory=dict)  # by seed
    error: str = ""

    @property
    def runs(self) -> list[Outcome]:
        """In the order of their seeds, so that no sum depends on which worker was quicker."""
        return [] if self.error else [self.outcomes[seed] for seed in sorted(self.outcomes)]

    def curves(self) -> Floats:
        """[run, metric, episode]."""
        return np.array([run.curves for run in self.runs])

    def final(self, metric: str) -> tuple[float, float]:
        """The mean over the last fifth of the episodes, and its interval's half-width."""
        middle, half = interval(np.array([run.final(metric) for run in self.runs]))
        return float(middle), float(half)

    def typical(self) -> Outcome:
        """The run whose greedy policy has the median exact value."""
        is_one_world = len({run.optimal_value for run in self.runs}) == 1
        ranked = sorted(self.runs, key=lambda run: run.rank if is_one_world else run.greedy_value)
        return ranked[len(ranked) // 2]

    def episodes_to_optimal(self) -> int | None:
        """The median, in which a run that never got there counts as slowest."""
        middle = median_low(run.trial["first_optimal"] or math.inf for run in self.runs)
        return None if math.isinf(middle) else int(middle)


class Experiment:
    def __init__(
        self, series: list[Series], seeds: range, episodes: int, swept: str, place: str
    ) -> None:
        self.series, self.seeds, self.episodes, self.swept = series, seeds, episodes, swept
        self.place = place  # the world and the shared settings, as the report names them
        groups: list[dict[str, Any]] = [
            {"source": v.rival.source, "world": v.world.stored, "settings": v.settings}
            | {"episodes": episodes}
            for v in (one.variant for one in series)
        ]
        self.batch = Batch(groups, [])
        self.folded = 0
        self.over = False
        self._failed: dict[int, int] = {}

    def make_jobs(self) -> Iterator[int]:
        """Fills the batch. It yields each seed for which it has had to draw and solve a world."""
        for seed in self.seeds:  # seed by seed, so that the variants stay level if it is stopped
            for number, series in enumerate(self.series):
                job = Job(kind="trial", group=number, seed=seed)
                self.batch.jobs.append(job)
                answers = {"answers": [solved.answer for solved in series.arena.solved(seed)]}
                if series.arena.usual.is_drawn:
                    job["extra"] = answers
                    yield seed
                else:
                    self.batch.groups[number] |= answers

    @property
    def stage(self) -> tuple[int, bool]:
        """Changes whenever there is something new to show."""
        return self.folded, self.over

    @property
    def has_runs(self) -> bool:
        return bool(self.rivals)

    def fold_one(self) -> bool:
        """Takes in a result that has arrived, if there is one."""
        if not self.batch.results:
            return False
        number, result = self.batch.results.popitem()
        job = self.batch.jobs[number]
        series = self.series[job["group"]]
        self.folded += 1
        if "error" not in result:
            series.outcomes[job["seed"]] = _outcome(
                series.arena, job["seed"], checked(result["value"], Trial, "A run")
            )
        elif number < self._failed.get(job["group"], math.inf):
            self._failed[job["group"]] = number
            series.error = f"With seed {job['seed']}: {result['error']}"
        return True

    @property
    def rivals(self) -> list[Series]:
        """Those that have a finished run."""
        return [series for series in self.series if series.outcomes and not series.error]

    @property
    def common_seeds(self) -> list[int]:
        rivals = self.rivals
        return [seed for seed in self.seeds if all(seed in series.outcomes for series in rivals)]

    @property
    def optimal_value(self) -> float | None:
        """The mean of V* over the runs, if it is finite and the same for every variant."""
        seeds = self.common_seeds
        found = {tuple(s.outcomes[seed].optimal_value for seed in seeds) for s in self.rivals}
        if not seeds or len(found) != 1 or not all(map(math.isfinite, values := found.pop())):
            return None
        return mean(values)

    @property
    def telling_metric(self) -> Literal["return", "steps"]:
        is_a_race = all(series.arena.pays_only_for_finishing for series in self.series)
        return "steps" if is_a_race else "return"

    @property
    def difference(self) -> Literal["gamma", "world", ""]:
        """What keeps the variants' greedy values from being compared. They ignore the cap."""
        rivals = self.rivals
        if len({series.arena.gamma for series in rivals}) > 1:
            return "gamma"
        rules = {tuple((s.variant.world.values | {"cap": 0}).values()) for s in rivals}
        stages = {tuple(s.outcomes[n].trial["stage"] for n in self.common_seeds) for s in rivals}
        return "world" if len(rules) > 1 or len(stages) > 1 else ""

    @property
    def contest(self) -> Literal["return", "steps"]:
        """When every run earns the same for reaching the goal, the quicker one is the better."""
        returns = {run.final("return") for series in self.series for run in series.runs}
        return self.telling_metric if len(returns) == 1 and min(returns) > 0 else "return"

    def winners(self) -> tuple[str | None, str | None]:
        """By the contest while training, and by the greedy policy's exact value."""
        metric, sign = self.contest, -1 if self.contest == "steps" else 1
        same_wind = len({series.arena.slip for series in self.series}) == 1

        def greedy(run: Outcome) -> float:
            return run.rank if same_wind else run.greedy_value

        return (
            self._winner(lambda run: sign * run.final(metric), higher_on_average),
            None if self.difference else self._winner(greedy, higher_more_often),
        )

    def _winner(
        self, score: Callable[[Outcome], float], beats: Callable[[Floats, Floats, float], bool]
    ) -> str | None:
        """A variant that beats every other one, seed for seed."""
        rivals, seeds = self.rivals, self.common_seeds
        if len(rivals) < 2 or len(seeds) < MIN_RUNS:
            return None
        scores = [np.array([score(series.outcomes[seed]) for seed in seeds]) for series in rivals]
        level = 2 * LEVEL / len(rivals)  # any of them might be the one to win by luck
        for series, own in zip(rivals, scores, strict=True):
            if all(other is own or beats(own, other, level) for other in scores):
                return series.label
        return None


def _outcome(arena: Arena, seed: int, trial: Trial) -> Outcome:
    history = History(0, tuple(trial["history"]))
    success = np.isin(history.endings, [*map(ord, arena.usual.goals)])
    value = best = arena.solved(seed)[trial["stage"]].start_value
    if not trial["optimal"]:
        table = arena.table(seed, trial["stage"])
        value = policy_value(table, arena.gamma, moves_in(table, trial["policy"]))
    trial["history"], trial["policy"] = [], ""
    curves = np.array([history.returns, history.lengths, success, history.estimates], dtype=float)
    return Outcome(trial, curves, value, best)


def last_fifth(episodes: int) -> int:
    return max(1, episodes // 5)
