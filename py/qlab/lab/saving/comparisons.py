"""A finished comparison as the bench keeps it. Showing and exporting it need no NumPy."""

import math
import zlib
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, TypedDict

from qlab.course.goals import Value
from qlab.lab.saving.snapshot import DAMAGED_DATA, parsed, require
from qlab.wire.checking import checked
from qlab.wire.comparison import SWEEP, Comparison
from qlab.wire.packing import decoded, encoded, unpacked
from qlab.world.grid.reading import read_map

MAX_FIGURES = 8 * 12 * 1_000_000  # bytes, for the most measures and points that /compare takes


class Figures(TypedDict):
    label: str
    runs: int
    numbers: str  # compressed: each measure's mean and half-width, with a number for every point


class Stored(TypedDict):
    asked: str  # what followed /compare; empty if it was stopped early
    lab: dict[str, Value]  # the configuration that it ran on
    map: str  # for the paths; empty in any other world, whose code is never kept here
    view: Comparison
    unit: str  # what a point is: an episode, a step or a sweep
    measures: list[str]  # as the spreadsheet's columns name them
    figures: list[Figures]


def compressed(numbers: bytes) -> str:
    return encoded(zlib.compress(numbers, 1))


@lru_cache(maxsize=2)
def read(text: str) -> Stored:
    loose = parsed(text, dict[str, Any])
    if isinstance(loose.get("view"), dict):  # older files hold a board, in an older form
        loose["view"]["board"] = None
        if "measures" not in loose:
            _add_measures(loose)
    found = checked(loose, Stored, DAMAGED_DATA)
    view, size = found["view"], len(read_map(found["map"]).cells) if found["map"] else 0
    try:
        x = unpacked(view["x"])
        bands = [band for series in view["series"] for band in series["bands"].values()]
        lines = [unpacked(text) for band in bands for text in (band["mean"], band["half"])]
        sound = len(x) > 0 and math.isfinite(sum(x))
        sound &= all(len(line) == len(x) and not any(map(math.isinf, line)) for line in lines)
    except ValueError:
        sound = False
    for series in view["series"]:
        sound &= bool(series["label"]) and all(0 <= s < size for s in series["path"])
        sound &= len(series["point"]) <= (3 if series["sweep"] else 0)
        sound &= bool(series["sweep"]) == (SWEEP in view["charts"])
    require(sound and view["metric"] in view["charts"] and bool(found["measures"]), "comparison")
    return found


def rows(comparison: Stored) -> Iterator[tuple[object, ...]]:
    """For a spreadsheet: what the chart that is shown first draws, before any smoothing."""
    return (
        _by_parameter(comparison) if comparison["view"]["metric"] == SWEEP else _by_time(comparison)
    )


def _by_time(comparison: Stored) -> Iterator[tuple[object, ...]]:
    """Each variant's means and 95% half-widths. A lost point is left empty."""
    columns = [f"{name}_{part}" for name in comparison["measures"] for part in ("mean", "ci95")]
    yield "variant", "runs", comparison["unit"], *columns, "comparison"
    for figures in comparison["figures"]:
        try:
            data = zlib.decompressobj().decompress(decoded(figures["numbers"]), MAX_FIGURES)
            numbers = memoryview(data).cast("d")
        except (zlib.error, ValueError, TypeError):
            require(False, "comparison")
        points = len(numbers) // len(columns)
        for i in range(points):
            cells = ("" if math.isnan(x) else x for x in numbers[i::points])
            yield figures["label"], figures["runs"], i + 1, *cells, comparison["view"]["title"]


def _by_parameter(comparison: Stored) -> Iterator[tuple[object, ...]]:
    view, runs = comparison["view"], {f["label"]: f["runs"] for f in comparison["figures"]}
    name = comparison["measures"][0]
    yield "variant", "runs", "line", view["swept"], f"{name}_mean", f"{name}_ci95", "comparison"
    for series in view["series"]:
        label, point = series["label"], series["point"]
        at, score = point[0] if len(point) % 2 else "", point[-2:] if point[1:] else ("", "")
        yield label, runs.get(label, 0), series["sweep"], at, *score, view["title"]


def _add_measures(old: dict[str, Any]) -> None:
    """The first comparisons to be stored all had the same four measures, by episode."""
    from qlab.analysis.compare.measures import OF_PLAY, chart_of, described

    view = old["view"]
    try:
        width, verdict = round(2 * unpacked(view["x"])[0] - 1), view.pop("verdict")
        measures = {name: described(name, "episode", bool(old["map"])) for name in OF_PLAY}
        charts = {name: chart_of(measure, "episode", width) for name, measure in measures.items()}
        charts[view["metric"]]["verdict"] = verdict
        if swept := view["swept"]:
            charts[SWEEP] = charts[view["metric"]].copy()
            charts[SWEEP].update(
                {"button": f"By {swept}", "x_label": swept, "y_label": f"final {view['metric']}"}
            )
    except (LookupError, TypeError, ValueError, OverflowError):
        require(False, "comparison")
    view |= {"charts": charts, "measure": view["metric"], "usual": 1e300}
    old |= {"unit": "episode", "measures": [*OF_PLAY]}
