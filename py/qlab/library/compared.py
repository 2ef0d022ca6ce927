"""What `compare` returns."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from qlab.analysis.compare import report
from qlab.analysis.compare.experiment import Experiment, Series
from qlab.library.results import Floats, Integers, check_metric
from qlab.plots.figures import axes_on_show
from qlab.text.errors import listed
from qlab.wire.comparison import METRICS

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Runs:
    """One variant. Each array has a row, or one number, for each run."""

    def __init__(self, series: Series) -> None:
        variant, runs = series.variant, series.runs
        curves = dict(zip(METRICS, series.curves().swapaxes(0, 1), strict=True))
        self.label, self._sentence = series.label, report.sentence(series)
        known = variant.rival.settable(variant.world)
        self.settings = {n: x for n, x in variant.values.items() if n in known and n != "seed"}
        self.returns: Floats = curves["return"]
        self.lengths: Integers = curves["steps"].astype(np.int64)
        self.successes = curves["success"].astype(bool)
        self.estimates: Floats = curves["value"]
        self.greedy_values: Floats = np.array([run.greedy_value for run in runs])
        self.optimal_values: Floats = np.array([run.optimal_value for run in runs])
        self.optimal = np.array([run.trial["optimal"] for run in runs])
        self.first_optimal: Floats = np.array(
            [run.trial["first_optimal"] or np.inf for run in runs], dtype=float
        )

    def __repr__(self) -> str:
        return f"<{self.label}: {self._sentence}>"


class Compared:
    """The variants, by label or by position: `result["sarsa"]`, `result[0]`."""

    def __init__(self, experiment: Experiment) -> None:
        self._variants = [Runs(series) for series in experiment.series]
        self._text, self._charts = report.text(experiment), report.charts(experiment)
        self.labels = [variant.label for variant in self._variants]
        self.seeds: Integers = np.array(experiment.seeds)
        self.winner_training, self.winner_greedy = experiment.winners()
        self.verdict = report.verdict(experiment)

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
        """The mean "return", "steps", "success" or "value" by episode, with 95% bands.

        If one setting had a list of values, "sweep" plots the final figure against it.
        """
        metric = self._charts["metric"] if metric is None else metric
        check_metric(metric, [*METRICS, "sweep"] if self._charts["swept"] else [*METRICS])
        ax = ax or axes_on_show()
        from qlab.plots import charts

        return charts.draw_comparison(ax, self._charts, metric)

    def __repr__(self) -> str:
        return self._text
