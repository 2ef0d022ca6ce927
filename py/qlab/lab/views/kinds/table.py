"""Any other world: a table with a row for each state, which the page sorts."""

from collections.abc import Sequence
from typing import Any

from qlab.lab.views.kinds.base import MAX_LINES, Kind, aligned, size_of
from qlab.lab.views.reading import Reading
from qlab.wire.pictures import Column, Listing, Picture, Sheet
from qlab.world.table import Table

ALL_ROWS, SOME_ROWS = 200, 50  # up to the first, every state is shown; past it, only some


class TableKind(Kind):
    def __init__(self, world: Table) -> None:
        super().__init__(world, "A table of states", f"A table of {size_of(world)}.")
        self.scene["table"] = Listing(states=len(world.states))
        self._names = [*map(world.name, range(world.size))]

    def picture(self, reading: Reading) -> Picture:
        """It sends the rows that come first in each order, so the page can sort all by itself."""
        world, states = self.world, self.world.states
        actions = self._first_actions(reading)
        visits = [*map(sum, reading.tries)]
        keys: list[Sequence[Any]] = [range(world.size), reading.values, actions, visits]
        titles = ["State", reading.words.legend, _title_of_actions(reading), "Visits"]
        if reading.agent is None:
            del keys[-1], titles[-1]
        orders = [sorted(states, key=key.__getitem__) for key in keys]
        count = len(states) if len(states) <= ALL_ROWS else SOME_ROWS
        shown = sorted({s for order in orders for s in (*order[:count], *order[-count:])})
        ranks = [
            {s: rank for rank, s in enumerate(sorted(shown, key=key.__getitem__))} for key in keys
        ]
        texts = (
            [self._names[s] for s in shown],
            reading.labels(reading.values[s] for s in shown),
            [self._actions(reading, s) for s in shown],
            [f"{visits[s]:,}" for s in shown],
        )
        columns = [
            Column(title=title, texts=column, ranks=[rank[s] for s in shown])
            for title, column, rank in zip(titles, texts, ranks, strict=False)
        ]
        picture = self._picture(reading, shown, every=False, numbered=False, most=0)
        picture["legend"] = titles[1]
        agent = "" if reading.agent is None else f"The agent is in {self._names[reading.agent]}."
        picture["sheet"] = Sheet(columns=columns, shown=count, agent=agent)
        return picture

    def _first_actions(self, reading: Reading) -> list[str]:
        """Each state's first best action, or nothing if all tie. It is quicker than `best`."""
        if reading.policy:
            pairs = zip(self.world.actions, reading.policy, strict=True)
            return [names[best[0]] if names else "" for names, best in pairs]
        rows = zip(
            self.world.actions, reading.q, map(max, reading.q), map(min, reading.q), strict=True
        )
        return [
            names[q.index(high)] if names and (low < high or len(q) == 1) else ""
            for names, q, high, low in rows
        ]

    def _lines(self, reading: Reading) -> list[str]:
        """Of many states, the agent's and those that it has visited most."""
        states, visits = self.world.states, [*map(sum, reading.tries)]
        shown = sorted(sorted(states, key=lambda s: (s != reading.agent, -visits[s]))[:MAX_LINES])
        labels = reading.labels(reading.values[s] for s in shown)
        rows = [
            (self._name(reading, s), label, f"{visits[s]:,}", self._actions(reading, s))
            for s, label in zip(shown, labels, strict=True)
        ]
        rows.insert(0, ("state", reading.words.legend, "visits", "action"))
        if reading.agent is None:
            lines = aligned([(name, label, best) for name, label, _, best in rows], right=(1,))
            extent = f"These are the first {len(shown)} of the {len(states):,} states."
        else:
            lines = aligned(rows, right=(1, 2))
            extent = f"These are the {len(shown)} most visited of the {len(states):,} states."
        if len(shown) < len(states):
            lines.append(f"{extent} /inspect shows any state.")
        return lines


def _title_of_actions(reading: Reading) -> str:
    if reading.is_by_action:
        return reading.row_legend.capitalize()
    return "Likeliest action" if reading.ranks_by_chance else "Best action"
