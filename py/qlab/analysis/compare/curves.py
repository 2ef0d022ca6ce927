"""From what a run recorded to a row of numbers for each measure."""

import numpy as np

from qlab.analysis.compare.design import Design
from qlab.analysis.compare.measures import ACTION
from qlab.analysis.compare.recording import APART
from qlab.analysis.compare.trial import Trial
from qlab.wire.packing import decoded
from qlab.world.exact.linear import Floats


def curves_of(trial: Trial, design: Design, measures: list[str]) -> Floats:
    """[measure, point]. A point is NaN if the run never got there, or had no move to count."""
    found = {
        name: np.frombuffer(decoded(text[1:]), text[0]) for name, text in trial["columns"].items()
    }
    if design.unit == "step":
        found |= _by_step(found["steps"], found["success"], len(found["return"]))
    if trial["largest"] is None:  # no state has a finite exact value
        found["rms"] = found["rms"][:0]
    if "total" in measures:
        found["total"] = found["return"].cumsum()
    if len(shares := found["share"]):
        found["optimal"] = found[ACTION] = np.where(shares == APART, np.nan, shares)
    curves = np.full((len(measures), design.length), np.nan)
    for row, name in zip(curves, measures, strict=True):
        points = found.get(name, shares)[: design.length]
        row[: len(points)] = points
    return curves


def points_below(values: Floats, size: float) -> int:
    """How many points come before one that is as large as that, or is no number."""
    is_below = abs(values).max(axis=0) < size
    return len(is_below) if is_below.all() else int(is_below.argmin())


def _by_step(lengths: Floats, successes: Floats, steps: int) -> dict[str, Floats]:
    """Those of the latest finished episode. Until there is one, the first counts as it stands."""
    times = np.arange(1, steps + 1)
    finished = lengths.cumsum().searchsorted(times, "right")
    return {
        "episodes": finished.astype(float),
        "steps": np.where(finished, np.concatenate([[0], lengths])[finished], times),
        "success": np.concatenate([[0], successes])[finished],
    }
