"""Reads and checks what a world's file says about its picture."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from qlab.text.errors import WorldError, clipped, listed
from qlab.wire.pictures import MAX_PLACES
from qlab.wire.pulse import pulse
from qlab.world.base import World
from qlab.world.faults import shown
from qlab.world.states import order_of

AGENTS = ("ball", "car", "mouse")
MAX_WALLS, MAX_SIGNS, MAX_ORDER = 20_000, 5_000, 10_000
Cell = tuple[int, int]  # a row and a column, counted from 0


class Axis(NamedTuple):
    title: str
    positions: dict[Any, int]  # of each row, or of each column, as the file calls it


@dataclass
class Look:
    agent: str
    axes: list[Axis] = field(default_factory=list)  # the rows and the columns, if there are places
    panels: list[str] = field(default_factory=list)  # their titles
    places: dict[int, tuple[int, Cell]] = field(default_factory=dict)  # a state's panel and cell
    walls: list[tuple[Cell, Cell]] = field(default_factory=list)
    signs: list[tuple[int, Cell | None, str]] = field(default_factory=list)  # with their panels


def look_of(world: World, states: Sequence[Any]) -> Look:
    if not (isinstance(world.picture_agent, str) and world.picture_agent in AGENTS):
        known = listed(f'"{agent}"' for agent in AGENTS)
        raise WorldError(f"picture_agent can be {known}, but not {shown(world.picture_agent)}.")
    look = Look(world.picture_agent)
    places = {s: place for s, state in enumerate(states) if (place := _place(world, state))}
    if not places:
        return look
    look.axes = _axes(world, [*places.values()])
    firsts: dict[Any, int] = {}  # each panel's first state
    for s, place in places.items():
        firsts.setdefault(place[2], s)
    numbers = {panel: number for number, panel in enumerate(firsts)}
    look.panels = [clipped(str(panel), 60) for panel in firsts]
    taken: dict[tuple[int, Cell], int] = {}
    for s, (row, column, panel) in places.items():
        spot = look.places[s] = numbers[panel], _cell(look, (row, column), "place", world.place)
        if (other := taken.setdefault(spot, s)) != s:
            raise WorldError.at(
                world.place,
                f"The states {shown(states[other])} and {shown(states[s])} have the same place. "
                "Put them in different panels, with (row, column, panel), or return None for one.",
            )
    look.walls = [
        _wall(look, wall) for wall in _some(world.picture_walls, MAX_WALLS, "picture_walls")
    ]
    for panel, s in enumerate(firsts.values()):
        for sign in _some(
            world.picture_signs(states[s]), MAX_SIGNS - len(look.signs), "picture_signs"
        ):
            look.signs.append((panel, *_sign(world, look, sign)))
    return look


def _place(world: World, state: Any) -> tuple[Any, Any, Any] | None:
    pulse()
    try:
        place = world.place(state)
    except Exception as error:
        error.add_note(f"This was in the state {shown(state)}.")
        raise
    if place is None:
        return None
    if not (isinstance(place, tuple) and len(place) in (2, 3) and _is_hashable(place)):
        raise WorldError.at(
            world.place,
            f"The place of the state {shown(state)} is {shown(place)}. place must return "
            "(row, column) or (row, column, panel), each of them a number or a text.",
        )
    return place[0], place[1], place[2] if place[2:] else ""


def _axes(world: World, places: list[tuple[Any, ...]]) -> list[Axis]:
    given = world.picture_axes or {"": (), " ": ()}
    if not (isinstance(given, Mapping) and len(given) == 2):
        raise WorldError(
            "picture_axes needs two titles, each with its values in order, as in "
            '{"Floor": [3, 2, 1], "Room": ["a", "b"]}. An empty list keeps the usual order.'
        )
    axes = []
    for number, (title, order) in enumerate(given.items()):
        values = _some(order, MAX_ORDER, "picture_axes") or _in_order([p[number] for p in places])
        if not _is_hashable(tuple(values)):
            raise WorldError("Each value in picture_axes must be a number or a text.")
        positions = {value: position for position, value in enumerate(dict.fromkeys(values))}
        axes.append(Axis(clipped(str(title)).strip(), positions))
    return axes


def _in_order(values: list[Any]) -> list[Any]:
    """Numbers rise, and a whole number that no state has is left as a gap. Text keeps its order."""
    values = [*dict.fromkeys(values)]
    if all(type(value) is int for value in values) and max(values) - min(values) < min(
        2 * len(values), MAX_PLACES
    ):
        return [*range(min(values), max(values) + 1)]
    return values if all(isinstance(v, str) for v in values) else sorted(values, key=order_of)


def _cell(look: Look, place: Any, name: str, method: object = None) -> Cell:
    if not (isinstance(place, tuple) and len(place) == 2 and _is_hashable(place)):
        raise WorldError.at(method, f"{name} gives {shown(place)}, which is not (row, column).")
    rows, columns = (axis.positions for axis in look.axes)
    if place[0] not in rows or place[1] not in columns:
        raise WorldError.at(
            method,
            f"{name} gives {shown(place)}, but the picture has no such row or column. "
            "List all the rows and columns in picture_axes.",
        )
    return rows[place[0]], columns[place[1]]


def _wall(look: Look, wall: Any) -> tuple[Cell, Cell]:
    if isinstance(wall, tuple | list) and len(wall) == 2:
        first, second = (_cell(look, side, "picture_walls") for side in wall)
        if abs(first[0] - second[0]) + abs(first[1] - second[1]) == 1:
            return first, second
    raise WorldError(
        f"picture_walls gives {shown(wall)}. A wall is a pair of places that are side by side, "
        "as in ((0, 1), (0, 2))."
    )


def _sign(world: World, look: Look, sign: Any) -> tuple[Cell | None, str]:
    if not (isinstance(sign, tuple) and len(sign) == 2 and isinstance(sign[1], str)):
        raise WorldError.at(
            world.picture_signs,
            f"picture_signs gives {shown(sign)}. A sign is a place and a text, "
            'as in ((0, 1), "A").',
        )
    place, text = sign
    cell = None if place is None else _cell(look, place, "picture_signs", world.picture_signs)
    return cell, text if text == "person" else clipped(text, 4)


def _some(values: Any, limit: int, name: str) -> list[Any]:
    if values is not None and not isinstance(values, Iterable):
        raise WorldError(f"{name} gives {shown(values)}, but it should give a list.")
    found = [] if values is None else [*islice(values, limit + 1)]
    if len(found) > limit:
        raise WorldError(f"{name} gives more than one picture can hold.")
    return found


def _is_hashable(value: Any) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True
