"""What `compare` returns."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from qlab.analysis.compare.charting import charts
from qlab.analysis.compare.experiment import Experiment
from qlab.analysis.compare.report import Report
from qlab.analysis.compare.series import Series
from qlab.analysis.compare.verdicts import Verdicts
from qlab.library.results import Floats, Integers, check_metric
from qlab.plots.figures import axes_on_show
from qlab.text.errors import listed
from qlab.text.numbers import as_data

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Runs:
    """One variant. Each array has a row, or one number, for each run."""

    def __init__(self, series: Series, report: Report) -> None:
        variant, runs, length = series.variant, series.runs, series.layout.design.length
        stacked = np.array([run.curves for run in runs]).swapaxes(0, 1)
        for run in runs:  # so that they are not held twice
            run.curves = None
        self.curves: dict[str, Floats] = dict(zip(series.layout.measures, stacked, strict=True))
        self.label, self._sentence = series.label, report.sentence(series)
        known = variant.rival.settable(variant.world)
        self.settings = as_data(
            {n: x for n, x in variant.values.items() if n in known and n != "seed"}
        )
        self.x: Integers = np.arange(1, length + 1)
        self.y: Floats = series.points()[0][series.layout.measures.index(report.measure)]
        self.average, self.average_ci = series.score(report.measure)
        self.parameter = series.at
        self.diverged = np.array([seed in series.diverged for seed in series.outcomes])
        unplayed = np.empty((len(runs), 0))
        self.returns: Floats = self.curves.get("return", unplayed)
        self.lengths: Integers = np.nan_to_num(self.curves.get("steps", unplayed)).astype(np.int64)
        self.successes = self.curves.get("success", unplayed) == 1
        self.estimates: Floats = self.curves["value"]
        self.greedy_values: Floats = np.array([run.greedy_value for run in runs])
        self.optimal_values: Floats = np.array([run.optimal_value for run in runs])
        self.optimal = np.array([run.is_optimal for run in runs])
        self.first_optimal: Floats = np.array([run.first_optimal for run in runs], dtype=float)

    def __repr__(self) -> str:
        return f"<{self.label}: {self._sentence}>"


class Compared:
    """The variants, by label or by position: `result["sarsa"]`, `result[0]`."""

    def __init__(self, experiment: Experiment) -> None:
        report, verdicts = Report(experiment), Verdicts(experiment)
        self._variants = [Runs(series, report) for series in experiment.series]
        self._text, self._charts = report.text(verdicts), charts(experiment)
        self.labels = [variant.label for variant in self._variants]
        self.seeds: Integers = np.array(experiment.seeds)
        self.measure = report.measure
        self.winner_training = verdicts.winner(report.measure)
        self.winner_greedy = verdicts.greedy_winner
        self.verdict = verdicts.text(report.measure)

    def __getitem__(self, key: str | int) -> Runs:
        if isinstance(key, str) and key not in self.labels:
            raise KeyError(f"There is no {key!r}, only {listed(map(repr, self.labels), 'and')}.")
        return self._variants[self.labels.index(key) if isinstance(key, str) else key]

    def __contains__(self, key: object) -> bool:
        return key in self.labels or key in self._variants

    def __iter__(self) -> Iterator[Runs]:
        return iter(self._variants)

    def __len__(self) -> int:
        return len(self._variants)

    def plot(self, metric: str | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """A measure's mean with its 95% band, or "sweep" for the chart against a parameter.

        With no metric, it is the chart that `y` and `x` asked for.
        """
        metric = self._charts["metric"] if metric is None else metric
        check_metric(metric, [*self._charts["charts"]])
        ax = ax or axes_on_show()
        from qlab.plots.charts import draw_comparison

        return draw_comparison(ax, self._charts, metric)

    def __repr__(self) -> str:
        return self._text
