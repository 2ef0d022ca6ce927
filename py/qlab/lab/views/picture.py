"""What each view shows in each cell. The page paints this, and the terminal prints it."""

import math
from itertools import chain
from typing import Literal

from qlab.lab.state import State
from qlab.running.mistakes import QTable
from qlab.text.numbers import brief, counted, short, signed
from qlab.wire.packing import encoded
from qlab.wire.pictures import HIDDEN, ZERO, Board, Picture, Special
from qlab.world.grid.map import Map
from qlab.world.grid.rules import GridTable
from qlab.world.routes import greedy_path

MAX_LABELLED = 26  # cells a side
LEGENDS = {"q": "Q(s,a)", "optimal": "V*(s)", "error": "|Q − Q*|", "visits": "visits"}


def grid_of(state: State) -> GridTable:
    assert isinstance(state.run.world, GridTable)
    return state.run.world


def _bits(moves: list[list[int]]) -> bytes:
    return bytes(sum(1 << a for a in chosen) & 15 for chosen in moves)


def board_of(map: Map) -> Board:
    specials = {}
    for letter, pay in map.payouts.items():
        if letter not in ".S":
            ending: Literal["goal", "trap"] = "goal" if letter in map.goals else "trap"
            specials[letter] = Special(
                kind=ending if pay.ends else "cliff" if letter == "C" else "pay",
                label=signed(pay.reward) + (f"±{short(pay.sd, 2)}" if pay.sd else ""),
            )
    return Board(
        title=map.title,
        rows=list(map.rows),
        look=map.look,
        updraft=list(map.updraft),
        specials=specials,
    )


def picture_of(state: State, table: QTable, max_labelled: int = MAX_LABELLED) -> Picture:
    run, view = state.run, state.view
    world = grid_of(state)
    numbers, arrows = _numbers_and_arrows(state, table)
    per_cell = 4 if view == "q" else 1
    shown = [numbers[per_cell * s + i] for s in world.states for i in range(per_cell)]
    rewards = [world.map.payouts[letter] for letter in set(world.map.cells) - {"#"}]
    least = (
        0.0
        if view in ("visits", "error")
        else max((abs(p.reward) for p in rewards if p.ends), default=0)
    )
    scale = Scale(shown, least)
    sign: Literal["both", "positive", "negative"] = "both"
    if view in ("visits", "error"):
        sign = "positive" if view == "visits" else "negative"
    shades = scale.shades(numbers, flip=sign == "negative")

    labels = []
    if (
        view not in ("arrows", "path")
        and max(len(world.map.rows), world.map.columns) <= max_labelled
    ):
        labels = list(map(_count if view == "visits" else brief, numbers))
    if view == "hidden":
        for s, seen in enumerate(run.seen):
            if not seen and s not in (world.start, run.s):
                shades[s] = HIDDEN
    path, outcome = [], ""
    if view == "path":
        found = greedy_path(world, table.__getitem__, run.tries)
        blank = found.unlearned(table, run.tries)
        path = found.states[: found.states.index(blank[0]) + 1] if blank else found.states
        outcome = "unknown" if blank else found.outcome
    return Picture(
        view=view,
        legend=f"V, sweep {state.sweeps}" if view == "sweeps" else LEGENDS.get(view, "V(s)"),
        ticks=scale.ticks(sign),
        sign=sign,
        shades=encoded(shades),
        labels=labels,
        arrows=encoded(arrows),
        path=path,
        outcome=outcome,
        summary=_summary(state, table),
    )


def _numbers_and_arrows(state: State, table: QTable) -> tuple[list[float], bytes]:
    run, view = state.run, state.view
    if view in ("optimal", "error", "sweeps"):
        return _exact(state, table)
    if view == "visits":
        return list(map(sum, run.tries)), b""
    numbers = [*chain.from_iterable(table)] if view == "q" else list(map(max, table))
    return numbers, _greedy_arrows(table) if view in ("arrows", "q") else b""


def _exact(state: State, table: QTable) -> tuple[list[float], bytes]:
    from qlab.analysis.exact.solver import solve, sweeps

    world, gamma = state.run.world, state.run.settings["gamma"]
    if state.view == "sweeps":
        q, _ = sweeps(world, gamma, state.sweeps)
        return list(map(max, q)), _greedy_arrows(q)
    solution = solve(world, gamma)
    if state.view == "optimal":
        return solution.values, _bits(solution.policy)
    errors = [
        max(abs(a - w), abs(b - x), abs(c - y), abs(d - z))
        for (a, b, c, d), (w, x, y, z) in zip(table, solution.q, strict=True)
    ]
    pairs = zip(_greedy_arrows(table), _bits(solution.optimum.moves), strict=True)
    return errors, bytes(own | (own & ~right) << 4 for own, right in pairs)


def _greedy_arrows(table: QTable) -> bytes:
    return bytes(
        (up == best) | (right == best) << 1 | (down == best) << 2 | (left == best) << 3
        for (up, right, down, left), best in zip(table, map(max, table), strict=True)
    )


def _count(visits: float) -> str:
    if visits < 10_000:
        return f"{visits:.0f}"
    return f"{visits / 1e3:.0f}k" if visits < 999_500 else f"{short(visits / 1e6, 2)}M"


def _summary(state: State, table: QTable) -> str:
    run, world = state.run, grid_of(state)
    name, cells = world.map.name, world.map.cells
    parts = [
        f"{len(world.map.rows)} rows by {world.map.columns} columns, {state.view} view",
        f"The start is {name(world.start)}, valued {brief(max(table[world.start]))}",
    ]
    if state.view != "hidden":
        for noun, letters in (
            ("goal", world.map.goals),
            ("trap", "X"),
            ("cliff", "C"),
            ("wall", "#"),
        ):
            if count := sum(map(cells.count, letters)):
                places = (
                    [name(s) for s, c in enumerate(cells) if c in letters] if count < 13 else []
                )
                parts.append(counted(count, noun) + (f" at {', '.join(places)}" if places else ""))
    return ". ".join([*parts, f"The agent is on {name(run.s)}."])


class Scale:
    """Linear while the values are of one size; bent when most are tiny, so that those show."""

    def __init__(self, numbers: list[float], least: float) -> None:
        sizes = sorted(filter(math.isfinite, filter(None, map(abs, numbers))))
        self.limit = max([least, *sizes[-1:]]) or 1.0
        typical = sizes[len(sizes) // 2] / sizes[-1] if sizes else 1
        self.power = math.log(0.22) / math.log(max(typical, 1e-300)) if typical < 0.22 else 1.0

    def shades(self, numbers: list[float], flip: bool) -> bytearray:
        limit, power, way = self.limit, self.power, -1 if flip else 1
        by_value = {
            x: ZERO + round(math.copysign(min(abs(x) / limit, 1) ** power, way * x) * ZERO)
            for x in set(numbers)
        }
        return bytearray(map(by_value.__getitem__, numbers))

    def ticks(self, sign: str) -> list[str]:
        top, middle = self.limit, self.limit * 0.5 ** (1 / self.power)
        if sign != "both":
            return [short(top, 3), short(middle, 2), "0"]
        top_text, middle_text = short(top, 2), short(middle, 1 if self.power < 1 else 2)
        return [f"+{top_text}", f"+{middle_text}", "0", f"-{middle_text}", f"-{top_text}"]
