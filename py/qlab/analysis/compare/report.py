"""A comparison's results in words, and as a table."""

import math
from functools import cached_property

from qlab.analysis.compare.experiment import Experiment
from qlab.analysis.compare.measures import OF_VALUES
from qlab.analysis.compare.series import Series
from qlab.analysis.compare.verdicts import Verdicts
from qlab.text.errors import some_of
from qlab.text.numbers import counted, exact, short

GREEDY_COLUMNS = ["Greedy value", "Optimal", "First optimal"]
NOTHING = "–"
MAX_LINES = 12  # with more variants, a sweep is also described by the lines of its chart
MAX_TROUBLES = 2  # failures that a summary describes in full


def title(experiment: Experiment) -> str:
    finished = [len(series.outcomes) for series in experiment.series if not series.error] or [0]
    runs, planned, design = min(finished), len(experiment.seeds), experiment.design
    count = counted(runs, "run") if runs == planned else f"{runs} of {counted(planned, 'run')}"
    length = counted(design.length, design.unit)
    return f"{count} of {length} each on {experiment.place}, seeds from {experiment.seeds[0]}"


def averaged(experiment: Experiment, measure: str) -> str:
    """Names a measure's average over the part of the run that was asked for."""
    noun = experiment.described(measure).noun
    return f"mean {noun}" if experiment.design.over == "all" else f"final {noun}"


class Report:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.measure = experiment, experiment.measure
        self._has_greedy = not experiment.follows
        is_about_values = experiment.follows or experiment.design.unit == "sweep"
        usual = OF_VALUES if is_about_values else ("return", "steps")
        self._shown = usual if self.measure in usual else (self.measure, usual[0])

    @property
    def columns(self) -> list[str]:
        names = (averaged(self.experiment, measure) for measure in self._shown)
        columns = [name[0].upper() + name[1:] for name in names]
        return columns + GREEDY_COLUMNS if self._has_greedy else columns

    def cells(self, series: Series) -> list[str]:
        """One row of the table."""
        cells = [self._score(series, measure) for measure in self._shown]
        if series.is_judged:
            optimal, first = sum(run.is_optimal for run in series.runs), series.first_optimal()
            cells += [
                short(series.typical().greedy_value, 3),
                f"{optimal:,} of {len(series.runs):,}",
                f"{self.experiment.design.unit} {first:,}" if first else "never",
            ]
        elif self._has_greedy:
            cells += [NOTHING] * len(GREEDY_COLUMNS)
        return cells

    def sentence(self, series: Series) -> str:
        if series.error:
            return f"failed. {series.error}"
        if not series.runs:
            return "no run finished."
        if series.has_lost_points:
            return divergence(series)
        if series.diverged:
            return f"{self._figures(series)}\n{series.label}: {divergence(series)}"
        return self._figures(series)

    def _figures(self, series: Series) -> str:
        one, other, *greedy = self.cells(series)
        first, second = (averaged(self.experiment, measure) for measure in self._shown)
        is_usual = self._shown[1] == "steps" and self.experiment.design.unit == "episode"
        scores = (
            f"{first} {one} in {other} steps" if is_usual else f"{first} {one}; {second} {other}"
        )
        if not series.is_judged:
            return f"{scores}."
        value, optimal, at = greedy
        if not self.experiment.has_luck:
            when = f"first optimal at {at}" if series.first_optimal() else "never optimal"
            return f"{scores}; greedy value {value}; {when}."
        when = f"typically first at {at}" if series.first_optimal() else "most never get there"
        return f"{scores}; median greedy value {value}; optimal in {optimal}, {when}."

    def text(self, verdicts: Verdicts) -> str:
        """The figures and the verdict, for a reader who has no table."""
        lines = self._each_line() if self._is_long else self._each(self.experiment.series)
        return self._around(lines, verdicts)

    def summary(self, verdicts: Verdicts) -> str:
        """What was run, what went wrong, and the verdict."""
        lines, others = self._each(self._noted), self._troubled[len(self._noted) :]
        if others:
            lines.append(f"These also failed or diverged: {some_of([s.label for s in others])}.")
        return self._around(lines, verdicts)

    def details(self) -> str:
        """The figures that the summary leaves out."""
        rest = [series for series in self.experiment.series if series not in self._noted]
        return "\n".join([*(self._each_line() if self._is_long else []), *self._each(rest)])

    @property
    def _is_long(self) -> bool:
        return self.experiment.design.is_a_sweep and len(self.experiment.series) > MAX_LINES

    @cached_property
    def _troubled(self) -> list[Series]:
        return [series for series in self.experiment.series if series.error or series.diverged]

    @cached_property
    def _noted(self) -> list[Series]:
        """The variants that the summary describes. A single variant has no verdict."""
        every = self.experiment.series
        return self._troubled[:MAX_TROUBLES] if every[1:] else every

    def _each(self, variants: list[Series]) -> list[str]:
        return [f"{series.label}: {self.sentence(series)}" for series in variants]

    def _around(self, lines: list[str], verdicts: Verdicts) -> str:
        ending = [*self._identical(), verdicts.text(self.measure)]
        return "\n".join([f"{title(self.experiment)}.", *lines, *ending]).strip()

    def _each_line(self) -> list[str]:
        """Each line of a sweep's chart by its extreme point, and the points that it lacks."""
        experiment, lines = self.experiment, dict[str, list[Series]]()
        for series in experiment.series:
            lines.setdefault(series.line, []).append(series)
        sign, name = experiment.described(self.measure).sign, averaged(experiment, self.measure)
        extreme, x, found = "highest" if sign > 0 else "lowest", experiment.design.x, []
        for line, members in lines.items():
            if members[0].at is None:
                found.append(f"{line}: {self.sentence(members[0])}")
                continue
            means = {one: sign * one.score(self.measure)[0] for one in members}
            parts = [f"{line}:"]
            if scored := [one for one in members if not math.isnan(means[one])]:
                best = max(scored, key=means.__getitem__)
                score = self._score(best, self.measure)
                parts.append(f"the {extreme} {name} is {score}, at {x}={_places([best])}.")
            if diverged := [one for one in members if one.diverged and not one.error]:
                parts.append(f"It diverged at {x}={_places(diverged)}.")
            if failed := [one for one in members if one.error]:
                parts.append(f"It failed at {x}={_places(failed)}. {failed[0].error}")
            found.append(" ".join(parts if parts[1:] else [*parts, "no run finished."]))
        return found

    def _identical(self) -> list[str]:
        """Such rows would otherwise look like a finding."""
        groups: dict[tuple[object, int], list[str]] = {}
        for series in self.experiment.rivals:
            if not series.has_lost_points:
                key = series.variant.rival.source, hash(series.points()[0].tobytes())
                groups.setdefault(key, []).append(series.label)
        same = [labels for labels in groups.values() if labels[1:]]
        return [
            f"{some_of(labels)} gave exactly the same runs: the setting made no difference."
            for labels in same[:MAX_LINES]
        ]

    def _score(self, series: Series, measure: str) -> str:
        mean, half = series.score(measure)
        if math.isnan(mean):
            return NOTHING
        scale, unit = (100, "%") if self.experiment.described(measure).is_share else (1, "")
        text = short(scale * mean, 3) + unit
        has_interval = len(series.outcomes) > 1 and self.experiment.has_luck
        return f"{text} ± {short(scale * half, 2)}{unit}" if has_interval else text


def divergence(series: Series) -> str:
    seed, runs = min(series.diverged), counted(len(series.outcomes), "run")
    return (
        f"diverged in {len(series.diverged):,} of {runs}. With seed {seed}: {series.diverged[seed]}"
    )


def _places(members: list[Series]) -> str:
    return ", ".join(exact(series.at or 0) for series in members)
