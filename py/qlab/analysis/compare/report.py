"""A comparison's results as words and as charts."""

import math

import numpy as np

from qlab.analysis.compare.experiment import Experiment, Series, last_fifth
from qlab.analysis.compare.statistics import MIN_RUNS, interval
from qlab.text.errors import listed
from qlab.text.numbers import counted, short
from qlab.wire.comparison import METRICS, Band, Comparison, SeriesView
from qlab.wire.packing import encoded

MAX_POINTS = 100
COLUMNS = ["Final return", "Final steps", "Greedy value", "Optimal", "First optimal"]
NOT_COMPARABLE = {
    "gamma": "not comparable, as γ differs",
    "world": "not comparable, as the worlds differ",
}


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
            f"{short(mean, 3)} ± {short(half, 2)}" if len(series.runs) > 1 else short(mean, 3)
            for mean, half in finals
        ),
        short(series.typical().greedy_value, 3),
        f"{optimal} of {len(series.runs)}",
        f"episode {first:,}" if first else "never",
    ]


def verdict(experiment: Experiment) -> str:
    rivals = experiment.rivals
    if len(rivals) < 2:
        return ""
    if min(len(series.runs) for series in rivals) < MIN_RUNS:
        return f"It takes at least {MIN_RUNS} runs of each to call a winner."
    training, greedy = (
        f"{label} wins" if label else "no clear winner" for label in experiment.winners()
    )
    greedy = NOT_COMPARABLE.get(experiment.difference, greedy)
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
            f"{series.label}: " + (f"failed. {series.error}" if series.error else sentence(series))
        )
    return "\n".join([*lines, *_identical(experiment), verdict(experiment)]).strip()


def _identical(experiment: Experiment) -> list[str]:
    """Such rows would otherwise look like a finding."""
    groups: dict[tuple[object, bytes], list[str]] = {}
    for series in experiment.rivals:
        key = series.variant.rival.source, series.curves().tobytes()
        groups.setdefault(key, []).append(series.label)
    return [
        f"{listed(labels, 'and')} gave exactly the same runs: the setting made no difference."
        for labels in groups.values()
        if len(labels) > 1
    ]


def sentence(series: Series) -> str:
    if not series.runs:
        return "no run finished."
    final, steps, greedy, optimal, first = cells(series)
    when = "most never get there" if first == "never" else f"typically first at {first}"
    return (
        f"final return {final} in {steps} steps; median greedy value {greedy}; "
        f"optimal in {optimal}, {when}."
    )


def charts(experiment: Experiment) -> Comparison:
    """With no paths and no board, which only a map has."""
    edges = np.arange(0, experiment.episodes, math.ceil(experiment.episodes / MAX_POINTS))
    widths = np.diff(edges, append=experiment.episodes)
    views = []
    for series in experiment.series:
        view = SeriesView(
            label=series.label,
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
            if series.sweep:
                view["sweep"], x = series.sweep
                final = list(series.final(experiment.telling_metric))
                view["point"] = final if math.isnan(x) else [x, *final]
        views.append(view)
    return Comparison(
        title=title(experiment),
        x=encoded((edges + (widths + 1) / 2).tobytes()),
        columns=COLUMNS,
        series=views,
        optimal=experiment.optimal_value,
        swept=experiment.swept,
        metric=experiment.telling_metric,
        verdict=verdict(experiment) if experiment.over else "",
        board=None,
    )
