"""A figure's panel, from what the spare lab shows or from a comparison's series."""

from typing import Any

from qlab.analysis.compare.experiment import Experiment
from qlab.analysis.compare.series import Series
from qlab.course.figures import PanelRecipe
from qlab.lab.core import Lab
from qlab.lab.state import State
from qlab.lab.views.data import by_state
from qlab.lab.views.reading import Reading
from qlab.lab.views.scale import Scale
from qlab.lab.views.stage import stage_parts
from qlab.text.numbers import counted, finite
from qlab.wire.figure import Axes, Chart, Line, Panel, StateRow, WorldPicture
from qlab.wire.packing import encoded, packed, unpacked


def of_runs(recipe: PanelRecipe, experiment: Experiment, measure: str) -> Panel:
    """A line for each variant or, in a sweep, for each that differs in more than its x."""
    is_a_sweep, groups = experiment.design.is_a_sweep, dict[str, list[Series]]()
    for series in experiment.series:
        groups.setdefault(series.line if is_a_sweep else series.label, []).append(series)
    lines = []
    for label, group in zip(recipe["key"], groups.values(), strict=True):
        if not (ran := [series for series in group if series.runs]):
            continue
        if is_a_sweep:
            x, y = [series.at or 0 for series in ran], [series.score(measure)[0] for series in ran]
        else:
            y = ran[0].points()[0][experiment.layout.measures.index(measure)].tolist()
            x = [*range(1, len(y) + 1)]
        runs = min(len(series.runs) for series in ran)
        lines.append(Line(label=label, runs=runs, x=packed(x), y=packed(y)))
    runs, chart = min(line["runs"] for line in lines), Chart(axes=recipe["axes"], lines=lines)
    note = f"mean of {counted(runs, 'run')}" if runs > 1 else "one run"
    return Panel(heading=recipe["heading"], note=note, chart=chart)


def of_values(label: str, state: State, axes: Axes) -> Line:
    """The states are numbers, unless the axes name them."""
    world, values = state.run.world, Reading(state, state.table()).values
    places = {name: place for place, name in enumerate(axes.get("x_names", []), 1)}
    points = ((places.get(world.names[s], world.keys[s]), values[s]) for s in world.states)
    x, y = zip(*sorted(points), strict=True)
    return Line(label=label, runs=0, x=packed(x), y=packed(y))


def of_world(recipe: PanelRecipe, lab: Lab) -> Panel:
    world, table = lab.state.run.world, lab.state.table()
    frame, reading = stage_parts(lab, table), Reading(lab.state, table)
    picture = frame["picture"]
    if "darkest" in recipe:
        scale = Scale(recipe["darkest"], "both")
        shown = unpacked(picture["states"], "H") if "states" in picture else range(world.size)
        picture["shades"] = encoded(scale.shades([reading.values[s] for s in shown]))
        picture["ticks"], picture["sign"] = scale.ticks(), scale.sign
    return Panel(
        heading=recipe["heading"],
        note="",
        world=WorldPicture(scene=frame["scene"], picture=picture),
        states=[
            StateRow(name=world.names[s], value=finite(reading.values[s]), best=_best(reading, s))
            for s in world.states
        ],
    )


def data_of(state: State) -> dict[str, Any]:
    """In the shape that /solve gives."""
    world, reading = state.run.world, Reading(state, state.table())
    return {
        "values": by_state(world, lambda s: finite(reading.values[s])),
        "policy": by_state(world, lambda s: _best(reading, s)),
    }


def _best(reading: Reading, s: int) -> list[str]:
    """Every action that ties for the best."""
    names = reading.world.actions[s]
    chosen = reading.right[s] if reading.view == "optimal" else reading.best(s)
    return [names[a] for a in chosen or range(len(names))] if names else []
