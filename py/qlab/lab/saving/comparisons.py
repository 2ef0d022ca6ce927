"""A finished comparison as the bench keeps it. Showing and exporting it need no NumPy."""

import math
import zlib
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, TypedDict

from qlab.course.goals import Value
from qlab.lab.saving.snapshot import DAMAGED_DATA, parsed, require
from qlab.wire.checking import checked
from qlab.wire.comparison import METRICS, Comparison
from qlab.wire.packing import decoded, encoded, unpacked
from qlab.world.grid.reading import read_map

COLUMNS = [f"{metric}_{part}" for metric in METRICS for part in ("mean", "ci95")]
MAX_FIGURES = 8 * len(COLUMNS) * 1_000_000  # bytes, for the most episodes that /compare takes


class Figures(TypedDict):
    label: str
    runs: int
    numbers: str  # compressed: one of COLUMNS after another, each with a number for every episode


class Stored(TypedDict):
    asked: str  # what followed /compare; empty if it was stopped early
    lab: dict[str, Value]  # the configuration that it ran on
    map: str  # for the paths; empty in any other world, whose code is never kept here
    view: Comparison
    figures: list[Figures]


def compressed(numbers: bytes) -> str:
    return encoded(zlib.compress(numbers, 1))


@lru_cache(maxsize=2)
def read(text: str) -> Stored:
    loose = parsed(text, dict[str, Any])
    if isinstance(loose.get("view"), dict):  # older files hold a board, in the form of their day
        loose["view"]["board"] = None
    found = checked(loose, Stored, DAMAGED_DATA)
    view, size = found["view"], len(read_map(found["map"]).cells) if found["map"] else 0
    try:
        points = len(unpacked(view["x"]))
        lines = [
            view["x"],
            *(
                t
                for s in view["series"]
                for b in s["bands"].values()
                for t in (b["mean"], b["half"])
            ),
        ]
        sound = all(sum(map(math.isfinite, unpacked(line))) == points > 0 for line in lines)
    except ValueError:
        sound = False
    for series in view["series"]:
        sound &= bool(series["label"]) and all(0 <= s < size for s in series["path"])
        sound &= len(series["point"]) in ((2, 3) if series["sweep"] else (0,))
    require(sound, "comparison")
    return found


def rows(comparison: Stored) -> Iterator[tuple[object, ...]]:
    """For a spreadsheet: each variant's mean and 95% half-width, episode by episode."""
    yield "variant", "runs", "episode", *COLUMNS, "comparison"
    for figures in comparison["figures"]:
        try:
            data = zlib.decompressobj().decompress(decoded(figures["numbers"]), MAX_FIGURES)
            numbers = memoryview(data).cast("d")
        except (zlib.error, ValueError, TypeError):
            require(False, "comparison")
        episodes = len(numbers) // len(COLUMNS)
        for i in range(episodes):
            yield (
                figures["label"],
                figures["runs"],
                i + 1,
                *numbers[i::episodes],
                comparison["view"]["title"],
            )
