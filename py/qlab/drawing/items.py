"""Unpacks a picture into the states on show, each with some of its actions."""

from itertools import chain, islice, repeat
from typing import NamedTuple

from qlab.drawing.palette import Theme
from qlab.wire.packing import decoded, unpacked
from qlab.wire.pictures import BEST, UNSURE, WRONG, ZERO, Picture


class Entry(NamedTuple):
    code: int
    flags: int
    number: float
    shade: int
    label: str

    @property
    def is_best(self) -> bool:
        return bool(self.flags & BEST)

    @property
    def is_wrong(self) -> bool:
        return bool(self.flags & WRONG)

    @property
    def is_unsure(self) -> bool:
        return bool(self.flags & UNSURE)

    def ink(self, theme: Theme) -> str:
        """The colour of a best action's mark."""
        return theme.bad if self.is_wrong else theme.pale if self.is_unsure else theme.ink


class Item(NamedTuple):
    s: int
    number: float
    shade: int
    label: str
    entries: list[Entry]

    @property
    def best(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.flags & BEST]


def tight(shown: Item | Entry) -> str:
    """Its number in about three characters, for a small space."""
    size, is_pale = abs(shown.number), abs(shown.shade - ZERO) < 12
    if "." not in shown.label and not (is_pale and "×" in shown.label):
        return shown.label
    if size >= 0.995:
        return (
            f"{shown.number:.2g}"
            if size < 99.5
            else f"{shown.number:.0f}"
            if size < 1e3
            else shown.label
        )
    return (f"{shown.number:z.2f}" if is_pale else shown.label).replace("0.", ".", 1)


def items_of(picture: Picture) -> list[Item]:
    given = picture["entries"]
    entries = map(
        Entry,
        unpacked(given["codes"], "H"),
        decoded(given["flags"]),
        chain(unpacked(given["numbers"]), repeat(0.0)),
        chain(decoded(given["shades"]), repeat(ZERO)),
        chain(given["labels"], repeat("")),
    )
    found = map(
        Item,
        unpacked(picture["states"], "H"),
        unpacked(picture["numbers"]),
        decoded(picture["shades"]),
        chain(picture["labels"], repeat("")),
        ([*islice(entries, count)] for count in unpacked(given["counts"], "H")),
    )
    return [*found]
