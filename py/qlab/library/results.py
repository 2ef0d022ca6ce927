"""What `train` and `solve` return. Every array is indexed by the numbers that an agent sees."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from qlab.plots.figures import axes_on_show
from qlab.running.blueprints import Blueprint
from qlab.running.episode import Run
from qlab.running.state_runs import Predicting
from qlab.text.errors import listed
from qlab.text.numbers import as_data, counted, exact, short
from qlab.wire.messages import Curve
from qlab.wire.packing import packed
from qlab.world.exact.solver import Solution
from qlab.world.table import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
MAX_ENTRIES = 100_000_000  # of an array that has a row for each state


class Values:
    """A row for each state, and a column for each of its actions."""

    def __init__(self, world: Table, rows: Sequence[Sequence[float]] | None) -> None:
        self.states: list[Any] = list(world.keys)
        self.actions: list[tuple[str, ...]] = [tuple(names) for names in world.actions]
        self._rows = None if rows is None else [list(row) for row in rows]

    @property
    def q_rows(self) -> list[list[float]]:
        if self._rows is None:
            raise AttributeError("This agent has no Q values. Use values for V, or chances.")
        return self._rows

    @cached_property
    def q(self) -> Floats:
        return _filled(self.q_rows, "q")


def _filled(rows: Sequence[Sequence[float]], name: str) -> Floats:
    """A row is filled up with NaN where its state has fewer actions than another."""
    shape = len(rows), max(map(len, rows))
    if shape[0] * shape[1] > MAX_ENTRIES:
        raise ValueError(f"{name} would have {shape[0]:,} rows of {shape[1]:,}. Use {name}_rows.")
    filled = np.full(shape, np.nan)
    for s, row in enumerate(rows):
        filled[s, : len(row)] = row
    return filled


class Solved(Values):
    """The exact answer: V* in `values`, Q* in `q`, and an optimal action in `policy`."""

    def __init__(self, world: Table, solution: Solution, name: str, gamma: float) -> None:
        super().__init__(world, solution.q)
        self._name, self.gamma = name, gamma
        self.values: Floats = np.array(solution.values)
        self.start_value = float(solution.start_value)
        self.policy: Integers = np.array([min(moves, default=0) for moves in solution.policy])
        self.optimal_actions = [list(moves) for moves in solution.optimum.moves]

    def __repr__(self) -> str:
        return (
            f"<{self._name} at γ {exact(self.gamma)}, solved: "
            f"{counted(len(self.states), 'state')}, start_value {short(self.start_value, 6)}>"
        )


class Trained(Values):
    """One run: what the agent learned in `q` or `values`, and its record by episode or sweep."""

    def __init__(self, run: Run, world: Blueprint, title: str, caption: str) -> None:
        table, history, self._run = run.table(), run.history, run
        super().__init__(run.world, table if run.has_q else None)
        self._title, self._caption, self._is_planned = title, caption, run.kind == "planner"
        self.agent = run.agent
        settings = {n: x for n, x in run.settings.items() if world.has_wind or n != "slip"}
        self.settings = as_data({**settings, **world.values})
        self.values: Floats = np.array(run.state_values()[: run.world.size])
        self.policy: Integers = np.array([row.index(max(row)) for row in table])
        self.start_value = run.start_value()
        self.estimates: Floats = np.array(history.estimates)
        self.errors: Floats = np.array(history.errors)
        played = 0 if self._is_planned else history.kept  # a planner's history holds its sweeps
        self.returns: Floats = np.array(history.returns[:played])
        self.lengths: Integers = np.array(history.lengths[:played], dtype=np.int64)
        self.successes = np.isin(history.endings[:played], [*map(ord, run.world.goals)])
        self.changes: Floats = np.array(history.returns[played:])

    @property
    def chances_rows(self) -> list[list[float]]:
        run = self._run
        if not run.has_chances:
            raise AttributeError("This agent's policy has no chances of its own. Use q or policy.")
        return [*map(list, run.policy.rows)] if isinstance(run, Predicting) else run.table()

    @cached_property
    def chances(self) -> Floats:
        """Of each action, under the policy that it has learned or was given."""
        return _filled(self.chances_rows, "chances")

    @cached_property
    def exact(self) -> Floats:
        """What `values` should become: V*, or the value of the policy that it was given."""
        return np.array(self._run.exact)

    def plot(self, metric: str | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """The "return", "steps", "value" of the start or "error", by episode or sweep."""
        columns: dict[str, NDArray[Any]] = {
            "error": self.errors,
            "return": self.returns,
            "steps": self.lengths,
            "value": self.estimates,
        }
        known = [name for name, column in columns.items() if len(column)]
        check_metric(metric := known[0] if metric is None else metric, known)
        ax = ax or axes_on_show()
        from qlab.plots import charts

        points = columns[metric]
        sums, ends = np.cumsum([0, *points]), np.arange(1, len(points) + 1)
        starts = np.maximum(ends - max(10, len(points) // 50), 0)
        is_steady = self._is_planned or metric == "error"
        curve = Curve(
            kind=metric,
            unit="sweep" if self._is_planned else "episode",
            first=1,
            width=1,
            points=packed(points),
            mean=packed(points if is_steady else (sums[ends] - sums[starts]) / (ends - starts)),
            missed=packed((~self.successes & self._run.world.is_a_race).tolist()),
            changes=packed(self.changes),
            line=None,
            line_label="",
            summary=self._length,
        )
        return charts.draw_curve(ax, curve, self._title, self._caption)

    @property
    def _length(self) -> str:
        return counted(len(self.estimates), "sweep" if self._is_planned else "episode")

    def __repr__(self) -> str:
        return (
            f"<{self._title} ({self._caption}): {self._length}, "
            f"start_value {short(self.start_value)}>"
        )


def check_metric(metric: object, known: list[str]) -> None:
    if not isinstance(metric, str) or metric not in known:
        raise ValueError(f"The metric is {listed(map(repr, known))}, not {metric!r}.")
