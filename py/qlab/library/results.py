"""What `train` and `solve` return. Every array is indexed by the numbers that an agent sees."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from qlab.plots.figures import axes_on_show
from qlab.running.blueprints import Blueprint
from qlab.running.episode import Run
from qlab.text.errors import listed
from qlab.text.numbers import counted, exact, short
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

    def __init__(self, world: Table, rows: Sequence[Sequence[float]]) -> None:
        self.states: list[Any] = list(world.keys)
        self.actions: list[tuple[str, ...]] = [tuple(names) for names in world.actions]
        self.q_rows = [list(row) for row in rows]

    @cached_property
    def q(self) -> Floats:
        """A row is filled up with NaN where its state has fewer actions than another."""
        shape = len(self.q_rows), max(map(len, self.q_rows))
        if shape[0] * shape[1] > MAX_ENTRIES:
            raise ValueError(f"q would have {shape[0]:,} rows of {shape[1]:,}. Use q_rows.")
        q = np.full(shape, np.nan)
        for s, row in enumerate(self.q_rows):
            q[s, : len(row)] = row
        return q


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
    """One run: what the agent learned in `q`, and each episode in `returns` and `lengths`."""

    def __init__(self, run: Run, world: Blueprint, title: str, caption: str) -> None:
        super().__init__(run.world, run.table())
        self._title, self._caption = title, caption
        self._has_goal = run.world.is_a_race
        self.agent = run.agent
        self.settings = {n: x for n, x in run.settings.items() if world.has_wind or n != "slip"}
        self.settings |= world.values
        self.values: Floats = np.array(run.state_values())
        self.policy: Integers = np.array([row.index(max(row)) for row in self.q_rows])
        self.start_value = run.start_value()
        self.returns: Floats = np.array(run.history.returns)
        self.lengths: Integers = np.array(run.history.lengths, dtype=np.int64)
        self.successes = np.isin(run.history.endings, [*map(ord, run.world.goals)])
        self.estimates: Floats = np.array(run.history.estimates)

    def plot(self, metric: str = "return", *, ax: "Axes | None" = None) -> "Axes":
        """Each episode's "return", "steps" or "value" of the start, with a running mean."""
        columns: dict[str, NDArray[Any]] = {
            "return": self.returns,
            "steps": self.lengths,
            "value": self.estimates,
        }
        check_metric(metric, list(columns))
        ax = ax or axes_on_show()
        from qlab.plots import charts

        points = columns[metric]
        sums, ends = np.cumsum([0, *points]), np.arange(1, len(points) + 1)
        starts = np.maximum(ends - max(10, len(points) // 50), 0)
        curve = Curve(
            kind=metric,
            first=1,
            width=1,
            points=packed(points),
            mean=packed((sums[ends] - sums[starts]) / (ends - starts)),
            missed=packed((~self.successes & self._has_goal).tolist()),
            line=None,
            line_label="",
            summary=counted(len(points), "episode"),
        )
        return charts.draw_curve(ax, curve, self._title, self._caption)

    def __repr__(self) -> str:
        return (
            f"<{self._title} ({self._caption}): {counted(len(self.returns), 'episode')}, "
            f"start_value {short(self.start_value)}>"
        )


def check_metric(metric: object, known: list[str]) -> None:
    if not isinstance(metric, str) or metric not in known:
        raise ValueError(f"The metric is {listed(map(repr, known))}, not {metric!r}.")
