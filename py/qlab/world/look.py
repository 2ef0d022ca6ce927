"""Where a world's file puts its states in the picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from qlab.text.errors import WorldError, clipped
from qlab.world.base import World


@dataclass(frozen=True)
class Look:
    places: list[tuple[Any, ...] | None]  # by state: a row, a column and perhaps a panel


def look_of(world: World, states: Sequence[Any]) -> Look | None:
    places = [world.place(state) for state in states]
    for state, place in zip(states, places, strict=True):
        if place is not None and not (isinstance(place, tuple) and len(place) in (2, 3)):
            raise WorldError.at(
                world.place,
                f"The place of the state {clipped(repr(state))} is {clipped(repr(place))}. "
                "place must return (row, column) or (row, column, panel).",
            )
    return Look(places) if any(places) else None
