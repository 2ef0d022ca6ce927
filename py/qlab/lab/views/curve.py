"""The episode curve, reduced to a few hundred points however long the history."""

import math
from collections.abc import Sequence
from itertools import accumulate

from qlab.lab.availability import CURVES
from qlab.lab.state import State
from qlab.running.history import History
from qlab.text.decimals import decimal
from qlab.text.numbers import counted
from qlab.wire.messages import Curve
from qlab.wire.packing import packed
from qlab.world.routes import shortest

MAX_POINTS = 500
WINDOW = 10  # points in the running mean
RECENT = 20


class Reducer:
    """Averages runs of episodes, and keeps the averages so that each is worked out once."""

    def __init__(self) -> None:
        self._of: tuple[History, str, int] | None = None
        self._points: dict[int, tuple[float, float]] = {}  # by first episode

    def curve(self, state: State) -> Curve:
        history, world = state.run.history, state.run.world
        # Only a world with routes has a goal that an episode can miss.
        has_goal = world.is_a_race and state.curve in ("steps", "return")
        is_planned = state.run.kind == "planner"
        columns: tuple[Sequence[float], ...] = (
            history.lengths,
            history.returns,
            history.estimates,
            history.errors,
        )
        column = columns[CURVES.index(state.curve)]
        width = 2 ** max(0, math.ceil(math.log2(max(history.kept, 1) / MAX_POINTS)))
        if self._of != (history, state.curve, width) or len(self._points) > 2 * MAX_POINTS:
            self._of, self._points = (history, state.curve, width), {}
        # Whole runs only, counted from episode 1, so that a point never changes once drawn.
        starts = range(-(-history.forgotten // width) * width, len(history) - width + 1, width)
        for start in starts:
            if start not in self._points:
                i = start - history.forgotten
                missed = 1 - history.count(world.goals, i, i + width) / width if has_goal else 0
                self._points[start] = sum(column[i : i + width]) / width, missed
        points = [self._points[start][0] for start in starts]
        sums = [0.0, *accumulate(points)]
        mean = [(sums[i] - sums[max(0, i - WINDOW)]) / min(i, WINDOW) for i in range(1, len(sums))]
        is_steady = state.curve == "value" and len(world.starts) == 1
        changes = _changes(history, starts) if is_planned and state.curve == "error" else []
        summary = _sweeps_summary(state) if is_planned else _summary(state)
        line, label = _target(state)
        return Curve(
            kind=state.curve,
            unit="sweep" if is_planned else "episode",
            first=starts.start + (width + 1) / 2,
            width=width,
            points=packed(points),
            mean=packed(points if is_steady or is_planned or state.curve == "error" else mean),
            missed=packed(self._points[start][1] for start in starts),
            changes=packed(changes),
            line=line,
            line_label=label,
            summary=f"{summary} · {width:,} a point" if width > 1 else summary,
        )


def _changes(history: History, starts: range) -> list[float]:
    firsts = (start - history.forgotten for start in starts)
    return [sum(history.returns[i : i + starts.step]) / starts.step for i in firsts]


def _target(state: State) -> tuple[float | None, str]:
    world = state.run.world
    if state.curve == "steps" and state.view != "hidden" and (steps := shortest(world)):
        return steps, f"shortest route: {steps}"
    if state.curve == "value":
        exact = world.from_start(state.run.exact.__getitem__)
        if math.isfinite(exact):
            return exact, f"{state.run.exact_name}: {decimal(exact)}"
    return None, ""


def _sweeps_summary(state: State) -> str:
    history = state.run.history
    if not history.kept:
        return f"{counted(len(history), 'sweep')}, not shown" if len(history) else "No sweeps yet"
    sweeps = counted(len(history), "sweep")
    if state.curve == "value":
        return f"{sweeps} · the start is valued {decimal(history.estimates[-1])}"
    error, change = decimal(sum(history.errors[-1:]), 3), decimal(history.returns[-1], 3)
    return f"{sweeps} · largest error {error}, largest change {change}"


def _summary(state: State) -> str:
    history = state.run.history
    if not history.kept:
        return (
            "No episodes yet"
            if not len(history)
            else f"{counted(len(history), 'episode')}, not shown"
        )
    recent = min(RECENT, history.kept)
    mean_return = decimal(sum(history.returns[-recent:]) / recent, 3)
    figures = {
        "steps": f"last {recent}: {sum(history.lengths[-recent:]) / recent:.1f} steps on average",
        "return": f"last {recent}: return {mean_return} on average",
        "value": f"the start is valued {decimal(history.estimates[-1])}",
        "error": f"RMS error {decimal(sum(history.errors[-1:]), 3)}",
    }
    if len(state.run.world.starts) > 1:
        figures["value"] = f"a start is valued {decimal(state.run.start_value(), 3)} on average"
    return f"{counted(len(history), 'episode')} · {figures[state.curve]}"
