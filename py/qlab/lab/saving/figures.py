"""A figure as the bench keeps it, in the place of the latest comparison."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from typing import Any

from qlab.lab.saving.snapshot import DAMAGED_DATA, parsed, require
from qlab.text.errors import LabError
from qlab.wire.checking import checked
from qlab.wire.figure import FAR, MAX_LINES, MAX_PANELS, Chart, Figure, WorldPicture, name_of
from qlab.wire.packing import unpacked

OPENING = '{"figure": '
MAX_SMOOTH = 100
UNREADABLE = "This picture cannot be read. Make the figure again."


def stored(figure: Figure) -> str:
    return json.dumps({"figure": figure})


def figure_in(text: str) -> Figure | None:
    """There is none if the text is empty, or is a comparison's."""
    return _read(text) if text.startswith(OPENING) else None


@lru_cache(maxsize=2)
def _read(text: str) -> Figure:
    loose = parsed(text, dict[str, dict[str, Any]])["figure"]
    for panel in checked(loose.get("panels"), list[dict[str, Any]], DAMAGED_DATA):
        _drop_unreadable_picture(panel)
    figure = checked(loose, Figure, DAMAGED_DATA)
    panels = figure["panels"]
    require(
        bool(re.fullmatch(r"(example )?\d\d?\.\d\d?", figure["name"], re.ASCII))
        and 1 <= figure["across"] <= len(panels) <= MAX_PANELS
        and not figure["is_running"]
        and all(line.isprintable() for line in figure["commands"])
        and all(_is_sound(panel["chart"]) for panel in panels if "chart" in panel),
        "figure",
    )
    return figure


def _drop_unreadable_picture(panel: dict[str, Any]) -> None:
    """Another release may send pictures in another form, and its labs must still open."""
    from qlab.drawing.figure.trying import can_be_drawn  # late, to keep start-up quick

    with suppress(LabError):
        if "world" not in panel or can_be_drawn(checked(panel["world"], WorldPicture, "It")):
            return
    del panel["world"]
    panel["note"] = UNREADABLE


def _is_sound(chart: Chart) -> bool:
    axes = chart["axes"]
    ranges = axes.get("x_range", [0, 1]), axes.get("y_range", [0, 1])
    levels = [[level.get("x", 0), level.get("y", 0)] for level in axes.get("levels", [])]
    try:
        pairs = [(unpacked(line["x"]), unpacked(line["y"])) for line in chart["lines"]]
    except ValueError:
        return False
    return (
        len(pairs) <= MAX_LINES
        and all(len(x) == len(y) > 0 for x, y in pairs)
        and all(len(ends) == 2 and ends[1] - ends[0] > 1 / FAR for ends in ranges)
        and all(abs(n) < FAR for n in chain(*ranges, *levels, *(x for x, _ in pairs)))
        and 1 <= axes.get("smooth", 1) <= MAX_SMOOTH
    )


def rows(figure: Figure) -> Iterator[tuple[object, ...]]:
    """For a spreadsheet: each point of each line before any smoothing, and each state's value."""
    yield "figure", "panel", "series", "runs", "x_axis", "x", "y_axis", "y", "best_actions"
    for panel in figure["panels"]:
        place = figure["title"], panel["heading"]
        for row in panel.get("states", []):
            best = " ".join(row["best"])
            yield *place, "", "", "state", row["name"], "value", row["value"], best
        if chart := panel.get("chart"):
            axes = chart["axes"]
            for line in chart["lines"]:
                series = line["label"], line["runs"] or ""
                for x, y in zip(unpacked(line["x"]), unpacked(line["y"]), strict=True):
                    at = name_of(x, axes) or (int(x) if x.is_integer() else x)
                    yield *place, *series, axes["x"], at, axes["y"], "" if math.isnan(y) else y, ""
