"""A comparison's results as words, as data and as the Compare tab's charts."""

import json
import math
from typing import Any

import numpy as np

from qlab.analysis.compare.experiment import Experiment, Series, last_fifth
from qlab.analysis.compare.statistics import MIN_RUNS, interval
from qlab.lab.comparisons import Figures, Stored, compressed
from qlab.lab.lessons.facts import Configuration
from qlab.lab.views.picture import board_of
from qlab.text.errors import listed
from qlab.text.numbers import counted, short
from qlab.wire.comparison import METRICS, Band, Comparison, SeriesView
from qlab.wire.packing import encoded

MAX_POINTS = 100
COLUMNS = ["Final return", "Final steps", "Greedy value", "Optimal", "First optimal"]


def title(experiment: Experiment) -> str:
    finished = [len(series.runs) for series in experiment.series if not series.error] or [0]
    runs, planned = min(finished), len(experiment.seeds)
    count = counted(runs, "run") if runs == planned else f"{runs} of {counted(planned, 'run')}"
    seeds = f"seeds from {experiment.seeds[0]}"
    return (
        f"{count} of {counted(experiment.episodes, 'episode')} each on {experiment.place}, {seeds}"
    )


def cells(series: Series) -> list[str]:
    """One row of the table."""
    if not series.runs:
        return [""] * len(COLUMNS)
    finals = map(series.final, ("return", "steps"))
    optimal = sum(run.trial["optimal"] for run in series.runs)
    first = series.episodes_to_optimal()
    return [
        *(
            short(mean, 3) + f" ± {short(half, 2)}" * (len(series.runs) > 1)
            for mean, half in finals
        ),
        short(series.typical().greedy_value, 3),
        f"{optimal} of {len(series.runs)}",
        f"episode {first:,}" if first else "never",
    ]


def verdict(experiment: Experiment) -> str:
    rivals = [series for series in experiment.series if series.runs]
    if len(rivals) < 2:
        return ""
    if min(len(series.runs) for series in rivals) < MIN_RUNS:
        return f"It takes at least {MIN_RUNS} runs of each to call a winner."
    training, greedy = (
        f"{label} wins" if label else "no clear winner" for label in experiment.winners()
    )
    if len({series.variant.settings["gamma"] for series in rivals}) > 1:
        greedy = "not comparable, as γ differs"
    first = experiment.episodes - last_fifth(experiment.episodes) + 1
    contest = "Fewest steps" if experiment.contest == "steps" else "Return"
    return (
        f"{contest} while training (episodes {first:,}–{experiment.episodes:,}): {training}.\n"
        f"Exact value of the greedy policy: {greedy}."
    )


def text(experiment: Experiment) -> str:
    lines = [f"{title(experiment)}."]
    for series in experiment.series:
        lines.append(
            f"{series.variant.label}: "
            + (f"failed. {series.error}" if series.error else _sentence(series))
        )
    return "\n".join([*lines, *_identical(experiment), verdict(experiment)]).strip()


def _identical(experiment: Experiment) -> list[str]:
    """Such rows would otherwise look like a finding."""
    groups: dict[tuple[str, bytes], list[str]] = {}
    for series in (series for series in experiment.series if series.runs):
        key = series.variant.source, series.curves().tobytes()
        groups.setdefault(key, []).append(series.variant.label)
    return [
        f"{listed(labels, 'and')} gave exactly the same runs: the setting made no difference."
        for labels in groups.values()
        if len(labels) > 1
    ]


def _sentence(series: Series) -> str:
    if not series.runs:
        return "no run finished."
    final, steps, greedy, optimal, first = cells(series)
    when = "most never get there" if first == "never" else f"typically first at {first}"
    return (
        f"final return {final} in {steps} steps; median greedy value {greedy}; "
        f"optimal in {optimal}, {when}."
    )


def data(experiment: Experiment) -> dict[str, Any]:
    training, greedy = experiment.winners()
    return {
        "series": [_series_data(experiment, series) for series in experiment.series],
        "winner_training": training,
        "winner_greedy": greedy,
    }


def _series_data(experiment: Experiment, series: Series) -> dict[str, Any]:
    found = {"label": series.variant.label, "runs": len(series.runs), "error": series.error or None}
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
            "path": [experiment.map.name(s) for s in typical.trial["path"]],
        }
    )


def stored(experiment: Experiment, asked: str, lab: Configuration) -> str:
    figures = [
        Figures(
            label=series.variant.label,
            runs=len(series.runs),
            numbers=compressed(np.stack(interval(series.curves()), axis=1).tobytes()),
        )
        for series in experiment.series
        if series.runs
    ]
    map, view = experiment.series[0].world.map.text, comparison_of(experiment)
    return json.dumps(Stored(asked=asked, lab=lab, map=map, view=view, figures=figures))


def comparison_of(experiment: Experiment) -> Comparison:
    edges = np.arange(0, experiment.episodes, math.ceil(experiment.episodes / MAX_POINTS))
    widths = np.diff(edges, append=experiment.episodes)
    views = []
    for series in experiment.series:
        view = SeriesView(
            label=series.variant.label,
            error=series.error,
            cells=cells(series),
            bands={},
            path=[],
            caption="",
            sweep="",
            point=[],
        )
        if series.runs:
            # Each run is averaged over a point's episodes first, so the band is that point's own.
            mean, half = interval(np.add.reduceat(series.curves(), edges, axis=2) / widths)
            for i, metric in enumerate(METRICS):
                view["bands"][metric] = Band(
                    mean=encoded(mean[i].tobytes()), half=encoded(half[i].tobytes())
                )
            trial = series.typical().trial
            steps = counted(len(trial["path"]) - 1, "step")
            view["path"] = trial["path"]
            view["caption"] = (
                "loops" if trial["outcome"] == "loop" else f"{steps} to the {trial['outcome']}"
            )
            if series.variant.sweep:
                view["sweep"], x = series.variant.sweep
                final = list(series.final(experiment.telling_metric))
                view["point"] = final if math.isnan(x) else [x, *final]
        views.append(view)
    best = {series.optimal_value for series in experiment.series}
    return Comparison(
        title=title(experiment),
        x=encoded((edges + (widths + 1) / 2).tobytes()),
        columns=COLUMNS,
        series=views,
        optimal=min(best) if len(best) == 1 and math.isfinite(min(best)) else None,
        swept=experiment.swept,
        metric=experiment.telling_metric,
        verdict=verdict(experiment) if experiment.over else "",
        board=board_of(experiment.series[0].world.map),
    )
