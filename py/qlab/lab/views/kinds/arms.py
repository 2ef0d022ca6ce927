"""One state: a bar for each action, against its true mean."""

import math

from qlab.lab.views.kinds.base import Kind, aligned, text_bars
from qlab.lab.views.reading import Reading
from qlab.text.decimals import in_a_cell
from qlab.text.errors import clipped
from qlab.text.numbers import counted
from qlab.wire.packing import packed
from qlab.wire.pictures import MAX_ARMS, Arms, Picture
from qlab.world.table import Table

LEGENDS = {
    "optimal": "Q*(a)",
    "error": "|Q − Q*|",
    "visits": "tries",
    "sweeps": "Q, sweep {sweeps}",
    "traces": "trace",
}


def arms_for(world: Table) -> Kind | None:
    is_fit = len(world.states) == 1 and world.widths[world.start] <= MAX_ARMS
    return ArmsKind(world) if is_fit else None


class ArmsKind(Kind):
    def __init__(self, world: Table) -> None:
        s, outcomes = world.start, world.outcomes(world.start)
        about = f"One state with {counted(len(outcomes), 'action')}, each shown as a bar."
        super().__init__(world, "The actions as bars", about)
        self._means = [math.fsum(o.chance * o.reward for o in found) for found in outcomes]
        self._stays = [math.fsum(o.chance for o in found if not o.done) for found in outcomes]
        spreads = [
            math.sqrt(sum(o.chance * (o.sd**2 + (o.reward - mean) ** 2) for o in found))
            for mean, found in zip(self._means, outcomes, strict=True)
        ]
        self.scene["arms"] = Arms(
            s=s,
            names=[world.action_name(s, a) for a in range(len(outcomes))],
            spreads=spreads,
            truth="true value" if any(self._stays) else "true mean",
        )

    def _truths(self, gamma: float) -> list[float]:
        """Q*. It is the mean reward, plus what comes later if the episode goes on."""

        def repeated(mean: float, kept: float) -> float:
            return mean / (1 - kept) if kept < 1 else math.copysign(math.inf, mean) if mean else 0

        pairs = [(mean, gamma * stay) for mean, stay in zip(self._means, self._stays, strict=True)]
        best = max(repeated(*pair) for pair in pairs)
        return [mean + kept * best if kept else mean for mean, kept in pairs]

    def picture(self, reading: Reading) -> Picture:
        """Where an action has no number, the state's number is a level across the picture."""
        picture = self._picture(
            reading, self.world.states, every=True, numbered=_has_bars(reading), most=MAX_ARMS
        )
        picture["truths"] = packed(
            self._truths(reading.gamma) if self._suits_truths(reading) else ()
        )
        picture["legend"] = self._legend(reading)
        return picture

    def _suits_truths(self, reading: Reading) -> bool:
        """They are values, and count on the best actions if the episode goes on."""
        if reading.view in ("error", "visits", "traces") or reading.shows_chances:
            return False
        is_of_a_policy = reading.view == "evaluated" or reading.run.follows
        return reading.view in ("optimal", "sweeps") or not (is_of_a_policy and any(self._stays))

    def _legend(self, reading: Reading) -> str:
        if not reading.has_rows:
            return "chance" if reading.shows_chances else reading.words.legend
        return LEGENDS.get(reading.view, "Q(a)").format(sweeps=reading.sweeps)

    def _caption(self, reading: Reading) -> str:
        return reading.words.on_arms if _has_bars(reading) else reading.words.caption

    def _lines(self, reading: Reading) -> list[str]:
        s, arms = self.world.start, self.scene["arms"]
        row, best = reading.row(s), reading.best(s)
        marks = {a: "!" if reading.is_wrong(s, a) else "*" for a in best}
        names = [clipped(name, 30) + marks.get(a, "") for a, name in enumerate(arms["names"])]
        columns = [
            ["action", *names],
            [arms["truth"], *map(in_a_cell, self._truths(reading.gamma))],
        ]
        if not _has_bars(reading):
            [label] = reading.labels([reading.values[s]])
            return [
                f"{reading.words.legend}: {label}",
                *aligned([*zip(*columns, strict=True)], right=(1,)),
            ]
        columns += [self._legend(reading), *reading.row_labels(row)], ["", *text_bars(row)]
        return aligned([*zip(*columns, strict=True)], right=(1, 2))


def _has_bars(reading: Reading) -> bool:
    return reading.has_rows or reading.shows_chances
