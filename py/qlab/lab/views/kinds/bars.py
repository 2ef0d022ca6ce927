"""States that are numbers: a row of bars, with the greedy action under each."""

from collections.abc import Sequence
from itertools import pairwise
from numbers import Real
from typing import Any

from qlab.lab.views.kinds.base import MAX_LINES, Kind, action_names, aligned, size_of, text_bars
from qlab.lab.views.reading import Reading
from qlab.text.errors import clipped
from qlab.text.numbers import short
from qlab.wire.packing import packed
from qlab.wire.pictures import MAX_BARS, MAX_LANES, Bars, Picture
from qlab.world.table import Table

MAX_ENTRIES = 6000  # in one picture


def bars_for(world: Table) -> Kind | None:
    is_fit = len(world.states) > 1 and all(_is_number(world.keys[s]) for s in world.states)
    return BarsKind(world) if is_fit else None


def _is_number(key: Any) -> bool:
    is_real = isinstance(key, int | float | Real) and not isinstance(key, bool)
    return is_real and bool(abs(key) < 1e300)


def _amount(name: str) -> float | None:
    try:
        return float(name) if abs(float(name)) < 1e300 else None
    except ValueError:
        return None


class BarsKind(Kind):
    def __init__(self, world: Table) -> None:
        order = sorted(
            (s for s, key in enumerate(world.keys) if _is_number(key)), key=world.keys.__getitem__
        )
        ends = f"{world.name(order[0])} to {world.name(order[-1])}"
        super().__init__(
            world, "The states as bars", f"A row of bars for {size_of(world)}, from {ends}."
        )
        names = action_names(world)
        amounts = {name: amount for name in names if (amount := _amount(name)) is not None}
        is_amount = len(amounts) == len(names)
        names = sorted(names, key=amounts.__getitem__) if is_amount else names[::-1]
        count = min(len(names), MAX_LANES)
        self._lanes = {name: rank * count // len(names) for rank, name in enumerate(names)}
        lanes = {lane: clipped(name, 20) for name, lane in self._lanes.items()}
        self._known: dict[int, list[int]] = {}
        self._order = [s for s in order if world.actions[s]]
        self.scene["bars"] = Bars(
            order=packed(order, "H"),
            names=[
                world.names[s] if len(world.names[s]) < 7 else short(float(world.keys[s]))
                for s in order
            ],
            endings=[position for position, s in enumerate(order) if not world.actions[s]],
            lanes=[*lanes.values()],
            is_amount=is_amount,
        )

    def _codes(self, s: int) -> Sequence[int]:
        actions = self.world.actions[s]
        if id(actions) not in self._known:
            self._known[id(actions)] = [*map(self._lanes.__getitem__, actions)]
        return self._known[id(actions)]

    def _shown(self, reading: Reading, most: int) -> list[int]:
        """If there are too many, each group of neighbours shows the one furthest from 0."""
        order = self._order
        if len(order) <= most:
            return order
        sizes = [*map(abs, map(reading.values.__getitem__, order))]
        edges = pairwise(i * len(order) // most for i in range(most + 1))
        return [order[sizes.index(max(sizes[first:last]), first)] for first, last in edges]

    def _admit_ties(self, reading: Reading) -> None:
        """Of amounts, the exact answer shows all that tie, so that the least of them is seen."""
        if reading.policy and self.scene["bars"]["is_amount"]:
            reading.policy = reading.right

    def picture(self, reading: Reading) -> Picture:
        self._admit_ties(reading)
        is_q, lanes = reading.view == "q", len(self.scene["bars"]["lanes"])
        shown = self._shown(
            reading, min(MAX_BARS, max(MAX_ENTRIES // lanes, 120)) if is_q else MAX_BARS
        )
        most = MAX_LANES if is_q else min(MAX_LANES, MAX_ENTRIES // len(shown))
        return self._picture(reading, shown, every=is_q, numbered=is_q, most=most)

    def _lines(self, reading: Reading) -> list[str]:
        self._admit_ties(reading)
        order = self._order
        stride = next(
            m * 10**e for e in range(4) for m in (1, 2, 5) if len(order) <= MAX_LINES * m * 10**e
        )
        chosen = {*order[stride - 1 :: stride], reading.agent}
        shown = [s for s in order if s in chosen]
        values = [reading.values[s] for s in shown]
        names, actions = (
            [self._name(reading, s) for s in shown],
            [self._actions(reading, s) for s in shown],
        )
        rows = zip(names, reading.labels(values), text_bars(values), actions, strict=True)
        lines = aligned(
            [("state", "V(s)" if reading.view == "q" else reading.legend, "", "action"), *rows],
            right=(0, 1),
        )
        if stride > 1:
            lines.append(
                f"These are {len(shown)} of the {len(order):,} states. /inspect shows any state."
            )
        return lines
