"""Runs a world's code once for each state, to make a table. The code never runs again."""

import math
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from itertools import accumulate, chain, islice, pairwise, repeat
from operator import itemgetter, sub, truediv
from typing import Any, NamedTuple, NoReturn

from qlab.text.errors import LabError, WorldError
from qlab.wire.pulse import pulse
from qlab.world import faults
from qlab.world.base import Normal, World
from qlab.world.faults import shown
from qlab.world.look import look_of
from qlab.world.states import order_of
from qlab.world.table import GOAL, MAX_OUTCOMES, MAX_STATES, TRAP, Choices, Table


def table_of_world(world: World, cap: int, draws: Callable[[], object]) -> Table:
    """`draws` gives something that changes whenever the world's code draws a random number."""
    builder = TableBuilder(world)
    if not isinstance(world.states, Iterable):
        raise WorldError(f"states is {shown(world.states)}. It must list the states.")
    listed = builder.add(_listed(world.states, MAX_STATES))
    starts = builder.starts()
    before = draws()
    for state in builder.found:  # the list grows as states are found
        builder.visit(state)
        pulse()
    if draws() != before:
        builder.refuse_luck(draws)
    # A set of names comes in another order in each run, so the order of finding cannot be used.
    rest = range(len(set(listed)), len(builder.found))
    order = [*dict.fromkeys(listed), *sorted(rest, key=lambda n: order_of(builder.found[n]))]
    numbers = sorted(range(len(order)), key=order.__getitem__)
    states, actions = [builder.found[n] for n in order], [builder.actions[n] for n in order]
    if ended := [n for n in starts if not builder.actions[n]]:
        raise WorldError.at(
            world.actions,
            f"The start {shown(builder.found[ended[0]])} has no actions, so the episode would be "
            "over before it began.",
        )
    starts = dict(sorted((numbers[n], chance) for n, chance in starts.items()))
    names, columns = _names(states, "states", world.outcomes), [builder.columns[n] for n in order]
    table = BuiltTable(states, names, actions, columns, numbers, starts, cap)
    table.look = look_of(world, states)
    return table


class Columns(NamedTuple):
    """One state's outcomes. Arrays, because there may be a million."""

    counts: Sequence[int] = ()
    chances: Sequence[float] = ()
    nexts: Sequence[int] = ()
    rewards: Sequence[float] = ()
    sds: Sequence[float] = ()  # empty if no reward is drawn


class BuiltTable(Table):
    """Its columns number the states as they were found. `places` gives the table's numbers."""

    def __init__(
        self,
        keys: Sequence[Any],
        names: Sequence[str],
        actions: Sequence[Sequence[str]],
        columns: list[Columns],
        places: list[int],
        starts: dict[int, float],
        cap: int,
    ) -> None:
        ends = {s for s, own in enumerate(actions) if not own}

        def choices(s: int) -> Choices:
            counts, chances, found, rewards, sds = columns[s]
            nexts, endings = [places[n] for n in found], [""] * len(found)
            if ends and not ends.isdisjoint(nexts):
                endings = [
                    (GOAL if reward > 0 else TRAP) if s2 in ends else ""
                    for s2, reward in zip(nexts, rewards, strict=True)
                ]
            sds = sds or [0.0] * len(nexts)
            return Choices(counts, chances, nexts, rewards, sds, endings, nexts)

        super().__init__(keys, names, actions, choices, starts, cap)
        self.columns, self.places = columns, places


class TableBuilder(dict[Any, int]):
    """Numbers each state as it is found."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.found: list[Any] = []
        self.actions: list[Sequence[str]] = []
        self.columns: list[Columns] = []
        self._room = MAX_OUTCOMES
        self._names: dict[tuple[str, ...], Sequence[str]] = {}  # states share equal lists

    def __missing__(self, state: Any) -> int:
        self[state] = len(self.found)
        self.found.append(state)
        return self[state]

    def add(self, states: Sequence[Any]) -> list[int]:
        if fault := next(filter(None, map(faults.of_state, states)), ""):
            raise WorldError(fault)
        numbers = [self[state] for state in states]
        if len(self) > MAX_STATES:
            raise WorldError(f"This world has over {MAX_STATES:,} states, which is the limit.")
        return numbers

    def starts(self) -> dict[int, float]:
        if not hasattr(self.world, "start"):
            raise WorldError("The world has no start. Write start = and a state, in the class.")
        start = self.world.start
        if not isinstance(start, Mapping):
            return {self.add([start])[0]: 1.0}
        if fault := faults.of_chances([*start.values()]):
            raise WorldError(f"In start: {fault}")
        chances = {state: float(chance) for state, chance in start.items() if chance}
        total = sum(chances.values())
        return {n: chances[self.found[n]] / total for n in self.add([*chances])}

    def visit(self, state: Any) -> None:
        actions, rows, ends = self._ask(state, self._room)
        self._room -= len(rows)
        names = tuple(map(str, actions))
        if names not in self._names:
            self._names[names] = _names(actions, f"actions in {shown(state)}", self.world.actions)
        self.actions.append(self._names[names])
        try:
            columns = self._columns(rows, ends) if actions else Columns()
        except (TypeError, ValueError, LookupError, OverflowError):
            for action, (first, last) in zip(actions, pairwise(ends), strict=True):
                if fault := faults.of_outcomes(rows[first:last]):
                    self._refuse(state, action, fault)
            raise
        self.columns.append(columns)
        if len(self) > MAX_STATES:
            beyond = columns.nexts.index(MAX_STATES)
            self._refuse(
                state,
                [*chain.from_iterable(map(repeat, actions, columns.counts))][beyond],
                f"It leads to {shown(self.found[MAX_STATES])}, and the world then has over "
                f"{MAX_STATES:,} states, which is the limit. Perhaps each state leads to a new "
                "one for ever. Give the states a limit, or an ending.",
            )

    def refuse_luck(self, draws: Callable[[], object]) -> None:
        """One random result would be stored as what always happens. This finds where it was."""
        for state in self.found:
            pulse()
            before = draws()
            actions = self._ask(state, MAX_OUTCOMES)[0]
            if draws() != before:
                self._refuse(state, self._first_to_draw(state, actions, draws), faults.LUCK)

    def _first_to_draw(self, state: Any, actions: list[Any], draws: Callable[[], object]) -> Any:
        for action in actions:
            before = draws()
            _listed(self.world.outcomes(state, action), MAX_OUTCOMES)
            if draws() != before:
                return action
        raise WorldError.at(self.world.actions, f"In the state {shown(state)}: {faults.LUCK}")

    def _ask(self, state: Any, room: int) -> tuple[list[Any], list[Any], list[int]]:
        """The actions, all their outcomes, and the position at which each action's end."""
        outcomes, given = self.world.outcomes, None
        actions, rows, ends = [], list[Any](), [0]
        try:
            given = self.world.actions(state)
            if not isinstance(given, Iterable | None):
                fault = f"In the state {shown(state)}, actions gave {shown(given)}, and not a list."
                raise WorldError.at(self.world.actions, fault)
            actions = _listed(given, room)
            for action in actions:
                found = outcomes(state, action)
                if hasattr(found, "__iter__"):
                    rows += islice(found, room + 1)
                elif found is not None:
                    rows.append(found)  # to be named as an outcome of the wrong shape
                ends.append(len(rows))
                if ends[-1] > room or len(actions) > room:
                    self._refuse(state, action, faults.TOO_MANY.format(limit=MAX_OUTCOMES))
        except LabError:
            raise
        except Exception as error:
            if actions:
                action = actions[len(ends) - 1]
                error.add_note(f"This was in the state {shown(state)}, action {shown(action)}.")
            else:
                error.add_note(f"This was in the state {shown(state)}.")
            raise
        # Text can be meant as one action a letter, but not a word whose letters all do the same.
        if isinstance(given, str) and given[3:] and rows == rows[: ends[1]] * len(given):
            raise WorldError.at(
                self.world.actions,
                f"In the state {shown(state)}, actions gave the text {shown(given)}, and not a "
                f"list. Write [{shown(given)}].",
            )
        return actions, rows, ends

    def _columns(self, rows: list[Any], ends: list[int]) -> Columns:
        """Checks a whole state at once, for speed. `faults` finds out what was wrong."""
        if set(map(len, rows)) != {3}:
            raise ValueError("an outcome has the wrong shape")
        given, nexts, rewards = ([*map(itemgetter(part), rows)] for part in range(3))
        chances, sds = array("d", given), array("d")
        totals = [sum(chances[first:last]) for first, last in pairwise(ends)]
        if any(issubclass(kind, Normal) for kind in set(map(type, rewards))):
            sds = array("d", [r.sd if isinstance(r, Normal) else 0 for r in rewards])
            rewards = [r.mean if isinstance(r, Normal) else r for r in rewards]
        means, miss = array("d", rewards), max(1 - min(totals), max(totals) - 1)
        is_finite = math.isfinite(sum(means) + sum(sds) + sum(totals))
        largest = max(max(means), -min(means), max(sds, default=0))
        is_negative = min(chances) < 0 or min(sds, default=0) < 0
        if not is_finite or is_negative or miss > faults.SLACK or largest > faults.MAX_REWARD:
            raise ValueError("an outcome is wrong")
        if 0 in chances:  # what cannot happen leads to no state
            spans = pairwise(ends)
            kept = [[row for row in rows[first:last] if float(row[0])] for first, last in spans]
            return self._columns([*chain.from_iterable(kept)], [0, *accumulate(map(len, kept))])
        counts = array("i", map(sub, ends[1:], ends))
        if miss > 1e-14:
            each = chain.from_iterable(map(repeat, totals, counts))
            chances = array("d", map(truediv, chances, each))
        return Columns(counts, chances, array("i", map(self.__getitem__, nexts)), means, sds)

    def _refuse(self, state: Any, action: Any, fault: str) -> NoReturn:
        place = f"In the state {shown(state)}, action {shown(action)}"
        raise WorldError.at(self.world.outcomes, f"{place}: {fault}") from None


def _listed(values: Iterable[Any] | None, limit: int) -> list[Any]:
    """One more than the limit at most, since there may be no end to them."""
    if isinstance(values, Set) and not isinstance(values, type({}.keys())):
        return sorted(islice(values, limit + 1), key=order_of)
    return [] if values is None else [*islice(values, limit + 1)]


def _names(values: Sequence[Any], kind: str, method: object) -> Sequence[str]:
    names = tuple(map(str, values))
    if len(set(names)) < len(names):
        [(name, _)] = Counter(names).most_common(1)
        first, second, *_ = (v for v, text in zip(values, names, strict=True) if text == name)
        raise WorldError.at(
            method,
            f"Two {kind} have the same name: {shown(first)} and {shown(second)}. "
            "Each needs a name of its own.",
        )
    return names
