"""What a view shows of any world: a number for each state and action, and the best actions."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from operator import sub
from typing import Literal

from qlab.lab.state import State
from qlab.running.mistakes import QTable
from qlab.text.numbers import brief, short
from qlab.wire.packing import encoded
from qlab.wire.pictures import ZERO, Picture
from qlab.world.policy import best_moves

LEGENDS = {"q": "Q(s,a)", "optimal": "V*(s)", "error": "|Q − Q*|", "visits": "visits"}
Sign = Literal["both", "positive", "negative"]
SIGNS: dict[str, Sign] = {"visits": "positive", "error": "negative"}


class Reading:
    def __init__(self, state: State, table: QTable) -> None:
        run, self.view = state.run, state.view
        self.world, self.agent, self.tries, self.sweeps = run.world, run.s, run.tries, state.sweeps
        self.gamma = run.settings["gamma"]
        self.q = table  # the values that rank the actions
        self.policy: list[list[int]] = []  # the best actions, if the solver has chosen them
        self.right: list[list[int]] = []  # every action that is worth V*, if the view needs it
        self._exact: QTable = []
        if self.view in ("optimal", "error", "sweeps"):
            self._solve()

    def _solve(self) -> None:
        from qlab.world.exact.solver import solve, sweeps

        if self.view == "sweeps":
            self.q, _ = sweeps(self.world, self.gamma, self.sweeps)
            return
        solution = solve(self.world, self.gamma)
        self.right = solution.optimum.moves
        if self.view == "optimal":
            self.q, self.policy, self.values = solution.q, solution.policy, solution.values
        else:
            self._exact = solution.q

    @cached_property
    def values(self) -> list[float]:
        """The number of each state."""
        if self.view == "visits":
            return [*map(sum, self.tries)]
        if self.view == "error":
            pairs = zip(self.q, self._exact, strict=True)
            return [max(map(abs, map(sub, own, exact))) for own, exact in pairs]
        return [*map(max, self.q)]

    def row(self, s: int) -> Sequence[float]:
        """The number of each action."""
        if self.view == "error":
            return [*map(abs, map(sub, self.q[s], self._exact[s]))]
        return self.tries[s] if self.view == "visits" else self.q[s]

    def best(self, s: int) -> list[int]:
        """If all of several actions tie, nothing has been learned, and none is the best."""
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

    def is_wrong(self, s: int, a: int) -> bool:
        return bool(self.right) and a not in self.right[s]

    def labels(self, numbers: Iterable[float]) -> list[str]:
        return [*map(_count if self.view == "visits" else brief, numbers)]

    @property
    def legend(self) -> str:
        return (
            f"V, sweep {self.sweeps}" if self.view == "sweeps" else LEGENDS.get(self.view, "V(s)")
        )

    def scale(self, numbers: Iterable[float], least: float = 0) -> "Scale":
        """`least` is a value that is to be inside the scale."""
        return Scale(numbers, 0 if self.view in SIGNS else least, SIGNS.get(self.view, "both"))

    def picture(
        self, scale: "Scale", shades: bytearray, labels: list[str], summary: str
    ) -> Picture:
        return Picture(
            view=self.view,
            legend=self.legend,
            ticks=scale.ticks(),
            sign=scale.sign,
            summary=summary,
            shades=encoded(shades),
            labels=labels,
        )


def _count(visits: float) -> str:
    if visits < 10_000:
        return f"{visits:.0f}"
    return f"{visits / 1e3:.0f}k" if visits < 999_500 else f"{short(visits / 1e6, 2)}M"


class Scale:
    """Linear while the values are of one size; bent when most are tiny, so that those show."""

    def __init__(self, numbers: Iterable[float], least: float, sign: Sign) -> None:
        sizes = sorted(filter(math.isfinite, filter(None, map(abs, numbers))))
        self.sign, self.limit = sign, max([least, *sizes[-1:]]) or 1.0
        typical = sizes[len(sizes) // 2] / sizes[-1] if sizes else 1
        self.power = math.log(0.22) / math.log(max(typical, 1e-300)) if typical < 0.22 else 1.0

    def shades(self, numbers: Sequence[float]) -> bytearray:
        limit, power, way = self.limit, self.power, -1 if self.sign == "negative" else 1
        by_value = {
            x: ZERO + round(math.copysign(min(abs(x) / limit, 1) ** power, way * x) * ZERO)
            for x in set(numbers)
        }
        return bytearray(map(by_value.__getitem__, numbers))

    def ticks(self) -> list[str]:
        top, middle = self.limit, self.limit * 0.5 ** (1 / self.power)
        if self.sign != "both":
            return [short(top, 3), short(middle, 2), "0"]
        top_text, middle_text = short(top, 2), short(middle, 1 if self.power < 1 else 2)
        return [f"+{top_text}", f"+{middle_text}", "0", f"-{middle_text}", f"-{top_text}"]
