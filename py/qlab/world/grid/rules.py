"""A map's rules: where a move leads and what it pays. They make the same table as any world's."""

from functools import cached_property, lru_cache
from itertools import chain, product
from operator import itemgetter

from qlab.text.cells import cell_name
from qlab.text.directions import ARROWS, MOVES, OFFSETS, move_named, turned
from qlab.text.numbers import counted, short, signed
from qlab.world.grid.map import Map
from qlab.world.table import Choices, Outcome, Table

EXIT = ("exit",)
Landing = tuple[int, float, float, str, int]  # s2, reward, sd, ending and via, as in an Outcome


class GridTable(Table):
    has_routes = True

    def __init__(self, drawn: Map, slip: float, episodes: int = 0, steps: int = 0) -> None:
        self.drawn, self.slip = drawn, slip
        map = self.map = drawn.after(episodes, steps)  # with the changes that are due
        self.moves = MOVES[: 8 if map.king else 4]
        by_letter = {c: EXIT * map.exits if p.ends else self.moves for c, p in map.payouts.items()}
        by_letter |= {"#": (), "C": ()}
        keys, names = _cells(len(map.rows), map.columns)
        actions, start = [by_letter[letter] for letter in map.cells], map.cells.index("S")
        super().__init__(keys, names, actions, self._choices, {start: 1.0}, map.cap)
        self.shape, self.spare_width = (len(map.rows), map.columns), len(self.moves)
        self.rows, self.goals, self.ends_in_place = map.rows, map.goals, map.exits
        self.episode_changes = frozenset(c.after for c in drawn.changes if not c.in_steps)
        self.step_changes = frozenset(c.after for c in drawn.changes if c.in_steps)
        # The chance of each quarter turn: none, to the left, to the right.
        turns = [(1 - slip, 0), (slip / 2, -1), (slip / 2, 1)]
        # odds[a] lists (probability, direction taken).
        self.odds = [
            [(p, turned(a, turn)) for p, turn in turns if p > 0] for a in range(len(self.moves))
        ]
        self._chances, directions = zip(*chain.from_iterable(self.odds), strict=True)
        self._counts, self._by_outcome = (
            [len(turns) for turns in self.odds],
            itemgetter(*directions),
        )

    def _choices(self, s: int) -> Choices:
        if self.actions[s] == EXIT:
            letter = self.map.cells[s]
            pay = self.map.payouts[letter]
            return Choices([1], [1.0], [s], [pay.reward], [pay.sd], [letter], [s])
        landings = [self.land(s, moved) for moved in range(len(self.moves))]
        columns = map(self._by_outcome, zip(*landings, strict=True))
        return Choices(self._counts, self._chances, *columns)

    def land(self, s: int, moved: int) -> Landing:
        """The result of a move, after any slip."""
        map, left = self.map, self.map.payouts[self.map.cells[s]]
        via = map.state(left.jump) if left.jump else self._reached(s, moved)
        letter = map.cells[via]
        pay = map.payouts[letter]
        if left.jump:
            reward, sd = left.reward, left.sd
        elif via == s and map.bump is not None:
            reward, sd = map.bump, 0.0
        elif pay.jump or (pay.ends and map.exits):  # these cells pay when they are left
            reward, sd = map.step, 0.0
        else:
            reward, sd = pay.reward, pay.sd
        ending = letter if pay.ends and not map.exits else ""
        return self.start if letter == "C" else via, reward, sd, ending, via

    def _reached(self, s: int, moved: int) -> int:
        """Walls and edges stop a move. The updraft of the column left is added to it."""
        cells, (rows, columns) = self.map.cells, self.shape
        (row, column), (down, right) = divmod(s, columns), OFFSETS[moved]
        if self.map.updraft and (lift := self.map.updraft[column]):
            down -= lift
            parts = [(0, right)] + [(1 if down > 0 else -1, 0)] * abs(down)
        else:
            parts = [(down, right)]
        for down, right in parts:
            r, c = row + down, column + right
            if 0 <= r < rows and 0 <= c < columns and cells[r * columns + c] != "#":
                row, column = r, c
        return row * columns + column

    @cached_property
    def calm(self) -> "GridTable":
        """The same map without slips."""
        return GridTable(self.map, 0.0) if self.slip else self

    @cached_property
    def can_end(self) -> bool:
        letters = {*self.drawn.cells, *(change.letter for change in self.drawn.changes)} - {"#"}
        return any(self.map.payouts[letter].ends for letter in letters)

    def usual(self, s: int, a: int) -> Outcome:
        return self.calm.outcomes(s)[a][0]

    def at(self, episodes: int, steps: int) -> "GridTable":
        is_same = self.drawn.after(episodes, steps).rows == self.map.rows
        return self if is_same else GridTable(self.drawn, self.slip, episodes, steps)

    def state(self, typed: str) -> int:
        return self.map.state(typed)

    def action(self, s: int, typed: str) -> int:
        return super().action(s, move_named(typed))

    def action_name(self, s: int, a: int) -> str:
        return (self.actions[s] or self.moves)[a]

    def action_label(self, s: int, a: int) -> str:
        return EXIT[0] if self.actions[s] == EXIT else f"{ARROWS[a]} {MOVES[a]}"

    def description(self, s: int) -> str:
        letter = self.map.cells[s]
        if letter == "#":
            return "This is a wall. A move into it leaves the agent where it is."
        pay = self.map.payouts[letter]
        reward = f"Its reward is {signed(pay.reward)}."
        if pay.sd:
            reward = f"Its reward is {signed(pay.reward)} on average (sd {short(pay.sd)})."
        if not pay.ends:
            return f"This is a cliff, which sends the agent back to the start. {reward}"
        if letter in self.goals:
            return f"This is a goal, which ends the episode. {reward}"
        return f"This is a trap, which ends the episode. {reward}"

    def taken(self, s: int, a: int, outcome: Outcome) -> int:
        return a if self.actions[s] == EXIT else self.odds[a][outcome.branch][1]

    def events(self, s: int, a: int, outcome: Outcome) -> list[str]:
        map, events = self.map, []
        if map.payouts[map.cells[s]].jump:
            events.append(f"Every move from {self.name(s)} jumps to {self.name(outcome.via)}.")
        elif self.actions[s] != EXIT:
            if (moved := self.taken(s, a, outcome)) != a:
                events.append(f"The wind made it slip {MOVES[moved]}.")
            if map.updraft and (lift := map.updraft[s % map.columns]):
                events.append(f"The updraft added {counted(lift, 'cell')}.")
            if outcome.via == s:
                events.append("The way was blocked, so it did not move.")
        if outcome.via != outcome.s2:
            events.append(
                f"It fell off the cliff at {self.name(outcome.via)} and went back to the start."
            )
        elif outcome.done:
            events.append("It reached a goal." if self.is_goal(outcome) else "It fell into a trap.")
        return events


@lru_cache(maxsize=4)
def _cells(rows: int, columns: int) -> tuple[list[tuple[int, int]], list[str]]:
    names = [cell_name(s, columns) for s in range(rows * columns)]
    return [*product(range(rows), range(columns))], names
