"""States that are numbers: a row of bars, with the greedy action under each."""

from collections.abc import Sequence
from itertools import pairwise
from numbers import Real
from typing import Any

from qlab.drawing.axes import round_stride
from qlab.lab.views.kinds.base import MAX_LINES, Kind, action_names, aligned, size_of, text_bars
from qlab.lab.views.reading import Reading
from qlab.text.errors import clipped
from qlab.text.numbers import short
from qlab.wire.packing import packed
from qlab.wire.pictures import MAX_BARS, MAX_LANES, Bars, Picture
from qlab.wire.pulse import pulse
from qlab.world.table import Table

MAX_ENTRIES = 6000  # in one picture


def bars_for(world: Table) -> Kind | None:
    is_fit = len(world.states) > 1 and all(_is_number(world.keys[s]) for s in world.states)
    return BarsKind(world) if is_fit else None


def _is_number(key: Any) -> bool:
    is_real = isinstance(key, int | float | Real) and not isinstance(key, bool)
    return is_real and bool(abs(key) < 1e300)


def _is_amount(name: str) -> bool:
    try:
        return abs(float(name)) < 1e300
    except ValueError:
        return False


class BarsKind(Kind):
    def __init__(self, world: Table) -> None:
        order = [s for s, key in enumerate(world.keys) if _is_number(key)]
        order.sort(key=world.keys.__getitem__)
        first, last = world.name(order[0]), world.name(order[-1])
        about = f"A row of bars for {size_of(world)}, from {first} to {last}."
        super().__init__(world, "The states as bars", about)
        names = action_names(world)
        is_amount = all(map(_is_amount, names))
        names = sorted(names, key=float) if is_amount else names[::-1]
        pulse()
        count = min(len(names), MAX_LANES)
        self._lanes = {name: rank * count // len(names) for rank, name in enumerate(names)}
        lanes = {lane: name for name, lane in self._lanes.items()}
        self._known: dict[int, list[int]] = {}
        self._order = order
        self.scene["bars"] = Bars(
            order=packed(order, "H"),
            names=[
                world.names[s] if len(world.names[s]) < 7 else short(float(world.keys[s]))
                for s in order
            ],
            endings=[position for position, s in enumerate(order) if not world.actions[s]],
            lanes=[clipped(name, 20) for name in lanes.values()],
            is_amount=is_amount,
        )

    def _codes(self, s: int) -> Sequence[int]:
        actions = self.world.actions[s]
        if id(actions) not in self._known:
            self._known[id(actions)] = [*map(self._lanes.__getitem__, actions)]
        return self._known[id(actions)]

    def _shown(self, reading: Reading, columns: int) -> list[int]:
        """Of the neighbours that share a column, the one furthest from 0. No ending is shown."""
        order, values, actions = self._order, reading.values, self.world.actions
        sizes = [abs(values[s]) if actions[s] else -1 for s in order]
        edges = pairwise(-(-i * len(order) // columns) for i in range(columns + 1))
        largest = (order[sizes.index(max(sizes[first:last]), first)] for first, last in edges)
        return [s for s in largest if actions[s]]

    def _admit_ties(self, reading: Reading) -> None:
        """Of amounts, the exact answer shows all that tie, so that the least of them is seen."""
        if reading.policy and self.scene["bars"]["is_amount"]:
            reading.policy = reading.right

    def picture(self, reading: Reading) -> Picture:
        self._admit_ties(reading)
        every, lanes = reading.is_by_action, len(self.scene["bars"]["lanes"])
        columns = min(len(self._order), MAX_BARS)
        if every:
            columns = min(columns, max(MAX_ENTRIES // lanes, 120))
        most = MAX_LANES if every else min(MAX_LANES, MAX_ENTRIES // columns)
        shown = self._shown(reading, columns)
        picture = self._picture(reading, shown, every=every, numbered=every, most=most)
        picture["columns"], picture["axis"] = columns, reading.words.legend
        return picture

    def _lines(self, reading: Reading) -> list[str]:
        self._admit_ties(reading)
        order = [s for s in self._order if self.world.actions[s]]
        stride = round_stride(len(order) / MAX_LINES)
        chosen = {*order[stride - 1 :: stride], reading.agent}
        shown = [s for s in order if s in chosen]
        values = [reading.values[s] for s in shown]
        names = [self._name(reading, s) for s in shown]
        actions = [self._actions(reading, s) for s in shown]
        heads = "state", reading.words.legend, "", "action"
        rows = zip(names, reading.labels(values), text_bars(values), actions, strict=True)
        lines = aligned([heads, *rows], right=(0, 1))
        if stride > 1:
            lines.append(
                f"These are {len(shown)} of the {len(order):,} states. /inspect shows any state."
            )
        return lines
