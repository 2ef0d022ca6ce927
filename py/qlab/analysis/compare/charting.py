"""A comparison's results as charts."""

import math

import numpy as np

from qlab.analysis.compare.experiment import Experiment
from qlab.analysis.compare.measures import chart_of
from qlab.analysis.compare.report import Report, averaged, divergence, title
from qlab.analysis.compare.series import Series
from qlab.analysis.compare.verdicts import Verdicts
from qlab.wire.comparison import SWEEP, Band, ChartView, Comparison, SeriesView
from qlab.wire.packing import encoded

MAX_LIVE = 20  # with more variants, only the chart on show is drawn until the runs are over


def charts(experiment: Experiment) -> Comparison:
    """It leaves out the paths and the board, which only a map has."""
    design, edges, report = experiment.design, experiment.layout.edges, Report(experiment)
    widths = np.diff(edges, append=design.length)
    verdicts = Verdicts(experiment) if experiment.over else None
    is_whole = experiment.over or len(experiment.series) <= MAX_LIVE
    measures = experiment.layout.measures
    if not is_whole:
        measures = [] if design.is_a_sweep else [report.measure]
    found = {
        name: chart_of(experiment.described(name), design.unit, int(widths[0])) for name in measures
    }
    if design.x:
        found[SWEEP] = _against_a_parameter(experiment, report.measure)
    for name, chart in found.items():
        chart["verdict"] = (
            verdicts.text(report.measure if name == SWEEP else name) if verdicts else ""
        )
    has_target = not any(series.variant.policy for series in experiment.series)
    return Comparison(
        title=title(experiment),
        x=encoded((edges + (widths + 1) / 2).tobytes()),
        columns=report.columns if is_whole else [],
        series=[_view(series, report, measures, is_whole) for series in experiment.series],
        charts=found,
        optimal=experiment.optimal_value if has_target and "value" in found else None,
        usual=min(max(series.usual for series in experiment.series), 1e300),
        swept=design.x,
        measure=report.measure,
        metric=SWEEP if design.is_a_sweep else report.measure,
        board=None,
    )


def _against_a_parameter(experiment: Experiment, measure: str) -> ChartView:
    return ChartView(
        button=f"By {experiment.design.x}",
        x_label=experiment.design.x,
        y_label=averaged(experiment, measure),
        is_share=experiment.described(measure).is_share,
        verdict="",
    )


def _view(series: Series, report: Report, measures: list[str], has_cells: bool) -> SeriesView:
    view = SeriesView(
        label=series.label,
        error=series.error or (divergence(series) if series.has_lost_points else ""),
        cells=report.cells(series) if has_cells else [],
        bands={},
        path=[],
        caption="",
        sweep=series.line,
        point=[],
    )
    if series.runs and measures:
        for name, mean, half in zip(series.layout.measures, *series.smoothed(), strict=True):
            if name in measures:
                view["bands"][name] = Band(
                    mean=encoded(mean.tobytes()), half=encoded(half.tobytes())
                )
    if series.line and not math.isnan((score := series.score(report.measure))[0]):
        view["point"] = [*score] if series.at is None else [series.at, *score]
    elif series.at is not None:
        view["point"] = [series.at]
    return view
