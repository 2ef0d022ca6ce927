"""A comparison's results as a reply's data, as the Compare tab shows them and as they are kept."""

import json
import math
from typing import Any

import numpy as np

from qlab.analysis.compare.experiment import Experiment, Series
from qlab.analysis.compare.judging import stages_of
from qlab.analysis.compare.report import charts
from qlab.analysis.compare.statistics import interval
from qlab.course.goals import Value
from qlab.lab.saving.comparisons import Figures, Stored, compressed
from qlab.lab.views.picture import board_of
from qlab.text.numbers import counted
from qlab.wire.comparison import Comparison
from qlab.world.grid.map import Map
from qlab.world.grid.rules import GridTable


def data(experiment: Experiment) -> dict[str, Any]:
    training, greedy = experiment.winners()
    return {
        "series": [_series_data(series) for series in experiment.series],
        "winner_training": training,
        "winner_greedy": greedy,
    }


def _series_data(series: Series) -> dict[str, Any]:
    found = {"label": series.label, "runs": len(series.runs), "error": series.error or None}
    names = ("mean_return", "mean_length", "mean_success", "mean_value")
    if not series.runs:
        return found | {name: [] for name in names}
    typical, (mean, half) = series.typical(), series.final("return")
    return (
        found
        | dict(zip(names, series.curves().mean(axis=0).tolist(), strict=True))
        | {
            "final_return": mean,
            "final_return_ci": half,
            "greedy_value": typical.greedy_value if math.isfinite(typical.greedy_value) else None,
            "optimal_share": sum(run.trial["optimal"] for run in series.runs) / len(series.runs),
            "episodes_to_optimal": series.episodes_to_optimal(),
            "path": [series.arena.usual.name(s) for s in typical.trial["path"]],
        }
    )


def stored(experiment: Experiment, asked: str, lab: dict[str, Value]) -> str:
    figures = [
        Figures(
            label=series.label,
            runs=len(series.runs),
            numbers=compressed(np.stack(interval(series.curves()), axis=1).tobytes()),
        )
        for series in experiment.series
        if series.runs
    ]
    view, map = _with_paths(experiment)
    text = map.text if map else ""
    return json.dumps(Stored(asked=asked, lab=lab, map=text, view=view, figures=figures))


def comparison_of(experiment: Experiment) -> Comparison:
    view, map = _with_paths(experiment)
    view["board"] = board_of(map) if map else None
    return view


def _with_paths(experiment: Experiment) -> tuple[Comparison, Map | None]:
    """There is one board, so a run that ended before the map's last change shows no path."""
    view, table = charts(experiment), experiment.series[0].arena.usual
    stage = max((series.typical().trial["stage"] for series in experiment.rivals), default=0)
    if not isinstance(table, GridTable):
        return view, None
    for series, shown in zip(experiment.series, view["series"], strict=True):
        if series.runs and (trial := series.typical().trial)["stage"] == stage:
            steps, outcome = counted(len(trial["path"]) - 1, "step"), trial["outcome"]
            shown["path"] = trial["path"]
            shown["caption"] = "loops" if outcome == "loop" else f"{steps} to the {outcome}"
    return view, table.drawn.after(experiment.episodes, stages_of(table)[stage])
