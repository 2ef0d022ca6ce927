"""A figure's panel, from what the spare lab shows or from a comparison's series."""

import math
from typing import Any

from qlab.course.figures import PanelRecipe
from qlab.lab.core import Lab
from qlab.lab.state import State
from qlab.lab.views.data import by_state, finite
from qlab.lab.views.reading import Reading
from qlab.lab.views.scale import Scale
from qlab.lab.views.stage import stage_parts
from qlab.text.numbers import counted
from qlab.wire.figure import Chart, Line, Panel, StateRow, WorldPicture
from qlab.wire.packing import encoded, packed, unpacked


def of_series(recipe: PanelRecipe, found: list[dict[str, Any]]) -> Panel:
    labels = recipe.get("key") or [series["label"] for series in found]
    lines = [
        Line(
            label=label,
            runs=series["runs"],
            x=packed(series["x"]),
            y=packed(math.nan if y is None else y for y in series["y"]),
        )
        for label, series in zip(labels, found, strict=True)
        if series["x"]
    ]
    runs = min(line["runs"] for line in lines)
    note = f"mean of {counted(runs, 'run')}" if runs > 1 else "one run"
    return Panel(
        heading=recipe["heading"], note=note, chart=Chart(axes=recipe["axes"], lines=lines)
    )


def of_values(label: str, state: State) -> Line:
    """For a world whose states are numbers."""
    world, values = state.run.world, Reading(state, state.table()).values
    x, y = zip(*sorted((world.keys[s], values[s]) for s in world.states), strict=True)
    return Line(label=label, runs=0, x=packed(x), y=packed(y))


def of_world(recipe: PanelRecipe, lab: Lab) -> Panel:
    world, table = lab.state.run.world, lab.state.table()
    frame, reading = stage_parts(lab, table), Reading(lab.state, table)
    picture = frame["picture"]
    if "darkest" in recipe:
        scale = Scale((), recipe["darkest"], "both")
        shown = unpacked(picture["states"], "H") if "states" in picture else range(world.size)
        picture["shades"] = encoded(scale.shades([reading.values[s] for s in shown]))
        picture["ticks"] = scale.ticks()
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
