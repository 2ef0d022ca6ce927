"""What a view shows of any world: a number for each state and action, and the best actions."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from operator import sub

from qlab.lab.state import State
from qlab.lab.traces import Traces
from qlab.lab.views.scale import Scale, scale_of_sizes, scale_of_traces, scale_of_values
from qlab.lab.views.wording import words_of
from qlab.running.episode import Run
from qlab.running.mistakes import QTable
from qlab.running.state_runs import Predicting
from qlab.text.decimals import beside_larger, in_a_cell
from qlab.text.numbers import short
from qlab.wire.packing import encoded
from qlab.wire.pictures import Picture, Signs
from qlab.world.policy import Values, best_moves
from qlab.world.routes import Path, greedy_path

SURE = 0.995  # a chance that reads as 1


class Reading:
    """It begins as the values view. Each other view replaces the parts in which it differs."""

    def __init__(self, state: State, table: QTable) -> None:
        run, self.view, self.words = state.run, state.view, words_of(state)
        self.run, self.world, self.tries, self.sweeps = run, run.world, run.tries, state.sweeps
        self.gamma = run.settings["gamma"]
        self.agent = None if run.kind == "planner" else run.s
        self.q: Sequence[Sequence[float]] = table  # the numbers that rank the actions
        self.ranks_by_chance = not run.has_q
        self.row: Values = table.__getitem__  # the number of each action
        self.has_rows = run.has_q  # an action has a number of the same kind as a state's
        self.is_by_action = self.view in ("q", "chances")  # the view is about those numbers
        self.policy: list[list[int]] = []  # the best actions, if the solver has chosen them
        self.right: list[list[int]] = []  # every action that is worth V*, if the view needs it
        self._table = table
        readers: dict[str, Callable[[State], None]] = {
            "optimal": self._read_optimal,
            "error": self._read_error,
            "visits": self._read_visits,
            "sweeps": self._read_sweeps,
            "evaluated": self._read_evaluated,
            "chances": self._read_chances,
            "traces": self._read_traces,
        }
        if self.view in readers:
            readers[self.view](state)

    @cached_property
    def values(self) -> list[float]:
        """The number of each state."""
        return self.run.state_values(self._table)

    def _rank_by(self, rows: Sequence[Sequence[float]], *, are_chances: bool) -> None:
        self.q, self.row = rows, rows.__getitem__
        self.ranks_by_chance, self.has_rows = are_chances, not are_chances

    def _read_optimal(self, state: State) -> None:
        from qlab.world.exact.solver import solve

        solution = solve(self.world, self.gamma)
        self._rank_by(solution.q, are_chances=False)
        self.values, self.policy = solution.values, solution.policy
        self.right = solution.optimum.moves

    def _read_error(self, state: State) -> None:
        from qlab.world.exact.solver import solve

        if not self.run.follows:
            self.right = solve(self.world, self.gamma).optimum.moves
        if self.run.has_v:
            self.values, self.has_rows = [*map(abs, map(sub, self.values, self.run.exact))], False
            return
        own, exact = self.q, solve(self.world, self.gamma).q
        self.values = [max(map(abs, map(sub, *pair))) for pair in zip(own, exact, strict=True)]
        self.row = lambda s: [*map(abs, map(sub, own[s], exact[s]))]

    def _read_visits(self, state: State) -> None:
        self.values, self.row, self.has_rows = [*map(sum, self.tries)], self.tries.__getitem__, True

    def _read_sweeps(self, state: State) -> None:
        from qlab.world.exact.solver import sweeps

        self._rank_by(sweeps(self.world, self.gamma, self.sweeps)[0], are_chances=False)
        self.values = [*map(max, self.q)]

    def _read_evaluated(self, state: State) -> None:
        from qlab.world.exact.solver import policy_values

        policy = state.policy(state.policies.evaluated)
        self._rank_by(policy.rows, are_chances=True)
        self.values = policy_values(self.world, self.gamma, policy)

    def _read_chances(self, state: State) -> None:
        self._rank_by(chances_of(self.run, self._table), are_chances=True)

    def _read_traces(self, state: State) -> None:
        traces = Traces(self.run)
        self.values, self.row = traces.values, traces.row
        self.has_rows = self.is_by_action = traces.is_by_action

    def best(self, s: int) -> list[int]:
        """If the values of several actions all tie, none is the best."""
        if self.policy:
            return self.policy[s]
        best = best_moves(self.q[s])
        if self.view == "sweeps":  # rounding must not break an exact tie
            best = [
                a
                for a, q in enumerate(self.q[s])
                if math.isclose(q, self.q[s][best[0]], rel_tol=1e-12)
            ]
        return [] if len(best) == len(self.q[s]) > 1 else best

    @property
    def is_about_a_policy(self) -> bool:
        return self.ranks_by_chance and self.view in ("arrows", "chances", "evaluated")

    @property
    def shows_chances(self) -> bool:
        """Where there is room for a number with each action."""
        return self.ranks_by_chance and self.view in ("arrows", "chances")

    def is_wrong(self, s: int, a: int) -> bool:
        return bool(self.right) and a not in self.right[s]

    def is_unsure(self, s: int, a: int) -> bool:
        return self.ranks_by_chance and self.q[s][a] < SURE

    def labels(self, numbers: Iterable[float]) -> list[str]:
        """Of states."""
        return [*map(self._label, numbers)]

    @cached_property
    def _label(self) -> Callable[[float], str]:
        usual = beside_larger if max(map(abs, self.values)) >= 0.001 else in_a_cell
        return {"visits": _count, "traces": share}.get(self.view, usual)

    def row_labels(self, numbers: Iterable[float]) -> list[str]:
        return self.labels(numbers) if self.has_rows else [*map(share, numbers)]

    @property
    def row_legend(self) -> str:
        """Of a view that is by action."""
        return {"q": "Q(s,a)", "chances": "chance"}.get(self.view, self.words.legend)

    def scale(
        self, values: Sequence[float], actions: Sequence[float], endings: Sequence[float] = ()
    ) -> Scale:
        """For the numbers of the states and the actions on show, and the rewards of endings."""
        if self.view == "traces":
            return scale_of_traces([*values, *actions])
        if self.view in ("visits", "error"):
            sign: Signs = "positive" if self.view == "visits" else "negative"
            return scale_of_sizes([*values, *actions], sign)
        return scale_of_values(values, actions, endings)

    def picture(self, scale: Scale, shades: bytearray, labels: list[str], summary: str) -> Picture:
        is_exact = self.view in ("optimal", "sweeps")
        return Picture(
            view=self.view,
            is_by_action=self.is_by_action,
            legend=self.row_legend if self.view == "q" else self.words.legend,
            best="likeliest" if self.ranks_by_chance else "best" if is_exact else "greedy",
            ticks=scale.ticks(),
            sign=scale.sign,
            tint=scale.tint,
            summary=summary,
            shades=encoded(shades),
            labels=labels,
        )


def path_of(run: Run, table: QTable) -> tuple[Path, list[int]]:
    """The path of its best moves, and the states on it in which all its moves tie."""
    known = run.trusted(table)
    path = greedy_path(run.world, table.__getitem__, known)
    return path, path.unlearned(table, known)


def chances_of(run: Run, table: QTable) -> Sequence[Sequence[float]]:
    """Of a run that has them. A planner's table holds values, and not its policy."""
    return run.policy.rows if isinstance(run, Predicting) else table


def share(number: float) -> str:
    """A chance or a trace."""
    if SURE <= number <= 1:
        return "1"
    return f"{number:z.2f}" if 0 < abs(number) < 1 else in_a_cell(number)


def _count(visits: float) -> str:
    if visits < 10_000:
        return f"{visits:.0f}"
    return f"{visits / 1e3:.0f}k" if visits < 999_500 else f"{short(visits / 1e6, 2)}M"
