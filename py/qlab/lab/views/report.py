"""A comparison's results as a reply's data, as the page shows them and as they are kept."""

import json
from typing import Any

import numpy as np

from qlab.analysis.compare.charting import charts
from qlab.analysis.compare.experiment import Experiment
from qlab.analysis.compare.measures import ACTION
from qlab.analysis.compare.series import Series
from qlab.analysis.compare.verdicts import Verdicts
from qlab.course.goals import Value
from qlab.lab.saving.comparisons import Figures, Stored, compressed
from qlab.lab.views.picture import board_of
from qlab.text.numbers import counted, finite
from qlab.wire.comparison import Comparison
from qlab.world.exact.linear import Floats
from qlab.world.grid.map import Map
from qlab.world.grid.rules import GridTable

MAX_PATHS = 12
# The keys of a reply's data that every comparison has, and the measure in each.
MEANS = {
    "mean_return": "return",
    "mean_length": "steps",
    "mean_success": "success",
    "mean_value": "value",
}


def data(experiment: Experiment, verdicts: Verdicts) -> dict[str, Any]:
    design, measure = experiment.design, experiment.measure
    return {
        "series": [series_data(series, measure) for series in experiment.series],
        "winner_training": verdicts.winner(measure),
        "winner_greedy": verdicts.greedy_winner,
        "measure": design.action or measure,
        "unit": design.unit,
        "swept": design.x or None,
    }


def series_data(series: Series, measure: str) -> dict[str, Any]:
    means = (
        dict(zip(series.layout.measures, series.points()[0], strict=True)) if series.runs else {}
    )
    lists = {name: _listed(points) for name, points in means.items()}
    found: dict[str, Any] = {
        "label": series.label,
        "runs": len(series.runs),
        "error": series.error or None,
        "diverged": len(series.diverged),
        **{key: lists.get(name, []) for key, name in MEANS.items()},
        "x": [*range(1, len(lists.get(measure, [])) + 1)],
        "y": lists.get(measure, []),
    }
    if series.line:
        found |= {"line": series.line, "parameter": series.at}
    if not series.runs:
        return found
    found["average"], found["average_ci"] = map(finite, series.score(measure))
    found["final_return"], found["final_return_ci"] = map(finite, series.score("return", "end"))
    found |= {"greedy_value": None, "optimal_share": None, "episodes_to_optimal": None, "path": []}
    if series.is_judged and (greedy := (typical := series.typical()).greedy):
        found |= {
            "greedy_value": finite(typical.greedy_value),
            "optimal_share": sum(run.is_optimal for run in series.runs) / len(series.runs),
            "episodes_to_optimal": series.first_optimal(),
            "path": [series.arena.usual.name(s) for s in greedy["path"]],
        }
    return found


def _listed(points: Floats) -> list[float | None]:
    found: list[float | None] = points.tolist()
    for lost in np.flatnonzero(np.isnan(points)):
        found[lost] = None
    return found


def stored(experiment: Experiment, asked: str, lab: dict[str, Value]) -> str:
    """A sweep's spreadsheet has a row for each variant, so its curves need not be kept."""
    design = experiment.design
    figures = [
        Figures(
            label=series.label,
            runs=len(series.runs),
            numbers="" if design.is_a_sweep else compressed(np.stack(series.points(), 1).tobytes()),
        )
        for series in experiment.rivals
    ]
    view, map = _with_paths(experiment)
    measures = [experiment.measure] if design.is_a_sweep else experiment.layout.measures
    return json.dumps(
        Stored(
            asked=asked,
            lab=lab,
            map=map.text if map else "",
            view=view,
            unit=design.unit,
            measures=[f"{design.action}_share" if name == ACTION else name for name in measures],
            figures=figures,
        )
    )


def comparison_of(experiment: Experiment) -> Comparison:
    view, map = _with_paths(experiment)
    view["board"] = board_of(map) if map else None
    return view


def _with_paths(experiment: Experiment) -> tuple[Comparison, Map | None]:
    """There is one board, so a run that ended before the map's last change shows no path."""
    view, arena = charts(experiment), experiment.series[0].arena
    if not isinstance(arena.usual, GridTable):
        return view, None
    shown = experiment.series if len(experiment.series) <= MAX_PATHS else []
    typical = {series.label: series.typical() for series in shown if series.is_judged}
    stage = max((run.stage for run in typical.values()), default=0)
    for series in view["series"]:
        if (run := typical.get(series["label"])) and run.greedy and run.stage == stage:
            steps, outcome = counted(len(run.greedy["path"]) - 1, "step"), run.greedy["outcome"]
            series["path"] = run.greedy["path"]
            series["caption"] = "loops" if outcome == "loop" else f"{steps} to the {outcome}"
    return view, arena.usual.drawn.after(*arena.stages[stage])
