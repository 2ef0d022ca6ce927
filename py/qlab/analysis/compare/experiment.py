"""Several variants over the same seeds: the jobs, and what their results add up to."""

import math
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean
from typing import Any

from qlab.analysis.compare.measures import Measure, described
from qlab.analysis.compare.recording import Wanted
from qlab.analysis.compare.series import Series
from qlab.analysis.compare.trial import Trial
from qlab.analysis.jobs import Batch
from qlab.running.following import Following
from qlab.wire.checking import checked
from qlab.wire.messages import Job


class Experiment:
    def __init__(
        self, series: list[Series], seeds: range, place: str, following: Following
    ) -> None:
        self.series, self.seeds, self.layout = series, seeds, series[0].layout
        self.design = design = self.layout.design
        self.place = place  # the world and the shared settings, as the report names them
        wanted = Wanted(
            length=design.length,
            unit=design.unit,
            measures=self.layout.measures,
            action=design.action,
        )
        groups: list[dict[str, Any]] = [
            one.variant.group(following) | {"wanted": wanted} for one in series
        ]
        programs = (one.variant.rival.program(one.variant.world) for one in series)
        self.batch = Batch(groups, [], is_built_in=all(p.is_builtin for p in programs))
        self.head = Batch(groups, [], finished=True)  # the jobs that run before `batch` is full
        self.folded = 0
        self.over = False
        self._failed: dict[int, int] = {}  # by group: the lowest seed that has
        self._early: list[dict[int, Trial]] = [{} for _ in series]  # waiting for a lower seed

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

    def start_early(self) -> Batch:
        """Moves the jobs so far into `head`, which a host must finish before it starts `batch`."""
        self.head, self.batch = self.batch, replace(self.batch, jobs=[], results={})
        return self.head

    @property
    def size(self) -> int:
        """The number of runs in all."""
        return len(self.seeds) * len(self.series)

    @property
    def stage(self) -> tuple[int, bool]:
        """Changes whenever there is something new to show."""
        return self.folded, self.over

    @property
    def has_runs(self) -> bool:
        return bool(self.rivals)

    def fold_one(self) -> bool:
        """Takes in a result that has arrived, if there is one."""
        batch = self.head if self.head.results else self.batch
        if not batch.results:
            return False
        number = next(iter(batch.results))
        job, result = batch.jobs[number], batch.results.pop(number)
        series, early = self.series[job["group"]], self._early[job["group"]]
        self.folded += 1
        if "error" in result and job["seed"] < self._failed.get(job["group"], math.inf):
            self._failed[job["group"]] = job["seed"]
            series.error = f"With seed {job['seed']}: {result['error']}"
        elif not series.error:
            early[job["seed"]] = checked(result["value"], Trial, "A run")
            while (seed := self.seeds[0] + len(series.outcomes)) in early:
                series.add(seed, early.pop(seed))
        return True

    def finish(self) -> None:
        """If it was stopped, this takes in the runs that were still waiting for an earlier one."""
        for series, early in zip(self.series, self._early, strict=True):
            for seed in sorted(early):
                series.add(seed, early.pop(seed))
        self.over = True

    @property
    def rivals(self) -> list[Series]:
        """Those that have a finished run."""
        return [series for series in self.series if series.outcomes and not series.error]

    @property
    def common_seeds(self) -> list[int]:
        return sorted(set(self.seeds).intersection(*(series.outcomes for series in self.rivals)))

    @property
    def follows(self) -> bool:
        """Every variant is given its policy."""
        return all(series.variant.policy for series in self.series)

    @property
    def has_luck(self) -> bool:
        return any(s.variant.has_luck or s.arena.usual.is_drawn for s in self.series)

    @property
    def optimal_value(self) -> float | None:
        """The mean of V* over the runs, if it is finite and the same for every variant."""
        seeds = self.common_seeds
        found = {tuple(s.outcomes[seed].optimal_value for seed in seeds) for s in self.rivals}
        if not seeds or len(found) != 1 or not all(map(math.isfinite, values := found.pop())):
            return None
        return values[0] if len(set(values)) == 1 else fmean(values)

    @property
    def measure(self) -> str:
        """The one on show. When every run earns the same for reaching the goal, it is steps."""
        if self.design.y:
            return self.design.y
        if self.follows or self.design.unit == "sweep":
            return "rms"
        if self.design.unit == "episode" and all(
            series.arena.pays_only_for_finishing for series in self.series
        ):
            returns = {run.end["return"] for series in self.series for run in series.runs}
            if len(returns) == 1 and min(returns) > 0:
                return "steps"
        return "return"

    def described(self, measure: str) -> Measure:
        on_a_map = bool(self.series[0].arena.usual.rows)
        return described(measure, self.design.unit, on_a_map, self.design.action)
